/** Records the fixture of the version in package.json. */
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOUR } from '@legato/machine';
import { startHarness } from '../e2e/harness.ts';
import { saveFixture } from './fixture.ts';
import { leaveInFlight } from './in-flight.ts';

const { version } = JSON.parse(await readFile(join(import.meta.dirname, '../../package.json'), 'utf8')) as {
  version: string;
};
const folder = join(import.meta.dirname, version);
if (existsSync(folder)) throw new Error(`Version ${version} has a fixture already, and a released one never changes.`);

const dir = await mkdtemp(join(tmpdir(), 'legato-record-'));
try {
  // Few polls keep the journals short.
  const shop = await startHarness({ dir, timing: { pollMs: 20_000, slowPollMs: HOUR, lagMs: 1 } });
  const inFlight = await leaveInFlight(shop).finally(shop.stop);
  const published = Object.fromEntries(
    (await shop.events()).map(({ session, sequence }) => [session.id, Number(sequence)]),
  );
  await saveFixture(dir, folder, { stoppedAt: new Date().toISOString(), ...inFlight, published });
} finally {
  await rm(dir, { recursive: true });
}
