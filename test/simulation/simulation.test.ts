import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { PLANTED } from './planted.ts';

async function run(script: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)('npm', ['run', '-s', script, '--', ...args]).catch((error) => error);
  return stdout;
}
const simulate = async (seed: number, runs: number) =>
  JSON.parse(await run('simulate', '--seed', `${seed}`, '--runs', `${runs}`, '--json'));

describe('the simulation', () => {
  it('keeps the promise over a fixed set of seeds, which reach every transition', { timeout: 400_000 }, async () => {
    const summary = await simulate(1, 300);
    expect(summary.failure).toBeUndefined();
    expect(summary).toMatchObject({ runs: 300, violations: 0, transitionsMissed: [] });
    expect(summary.faults).toBeGreaterThan(summary.sessions);
  });

  it('lets an operator settle a refund at the issuer that is larger than the card shows', async () => {
    expect(await simulate(513_991, 1)).toMatchObject({ runs: 1, violations: 0 });
  });

  it('pays a moved debt once when the other leg has a refund in doubt, and a report of it', async () => {
    expect(await simulate(725_332, 1)).toMatchObject({ runs: 1, violations: 0 });
  });

  it('gives one digest for one seed, and another for another', async () => {
    const [first, again, other] = await Promise.all([simulate(7, 5), simulate(7, 5), simulate(8, 5)]);
    expect(again.digest).toBe(first.digest);
    expect(other.digest).not.toBe(first.digest);
  });

  it('catches every planted fault', { timeout: 400_000 }, async () => {
    const lines = (await run('mutants')).trim().split('\n');
    expect(lines.map((line) => line.replace(/: seed.*/, ''))).toEqual(
      Object.keys(PLANTED).map((name) => `caught  ${name}`),
    );
  });
});
