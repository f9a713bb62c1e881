/** Legato beside DBOS and bare SQL. They take turns in short rounds, since a shared machine's speed drifts. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SERVICE_NAMES } from '@legato/cli/services';
import type { Measure } from './arena.ts';
import type { ContenderName } from './driver.ts';
import { bytesPerPayment, inArena, median, type Row, spreadOf, warmUp } from './measuring.ts';

type Rival = Exclude<ContenderName, 'flood'>;
type Round = Record<Rival, { crowd: Measure; alone: Measure }>;

export const rivals: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const { callers, seconds, runs } = sizes;
    // Each is one process with little code, and is warm much sooner.
    await arena.measure('dbos', warmUp({ ...sizes, warmUp: sizes.warmUp / 3 }));
    await arena.measure('raw', { callers, seconds });
    const turn = async (name: Rival, share = 1): Promise<Round['raw']> => ({
      crowd: await arena.measure(name, { callers, seconds: seconds * share }),
      alone: await arena.measure(name, { callers: 1, seconds: (seconds * share) / 4 }),
    });
    const rounds: Round[] = [];
    while (rounds.length < runs)
      rounds.push({ legato: await turn('legato'), dbos: await turn('dbos'), raw: await turn('raw', 0.25) });

    function figuresOf(name: Rival): object {
      const { perSecond, p50, p99, cpuMs, rssMb, cpuMsBy } = median(rounds.map((round) => round[name].crowd));
      return {
        perSecond,
        p50,
        p99,
        aloneP50: median(rounds.map((round) => round[name].alone)).p50,
        cpuMs,
        rssMb,
        cpuMsBy,
      };
    }
    const ratioOf = (figure: (turn: Round['raw']) => number): object =>
      spreadOf(rounds.map(({ legato, dbos }) => figure(legato) / figure(dbos)));
    const toDbos = {
      perSecond: ratioOf(({ crowd }) => crowd.perSecond),
      p99: ratioOf(({ crowd }) => crowd.p99),
      aloneP50: ratioOf(({ alone }) => alone.p50),
    };
    const peakRssMb = arena.peakRssMb();
    // Otherwise the room of the rows that this short run has replaced would count, though later payments reuse it.
    for (const service of SERVICE_NAMES) await arena.query(service, 'vacuum full');
    const legato = { ...figuresOf('legato'), storedBytes: await bytesPerPayment(arena), peakRssMb, toDbos };
    return { legato, dbos: figuresOf('dbos'), raw: figuresOf('raw') };
  });

/** The same, with every span of Legato's sent to a collector that drops it. */
export const traced: Row = async (sizes) => {
  let exportedBytes = 0;
  const collector = createServer((request, response) =>
    request.on('data', (chunk: Buffer) => (exportedBytes += chunk.length)).on('end', () => response.end()),
  );
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT = `http://127.0.0.1:${(collector.address() as AddressInfo).port}`;
  const figures = await rivals(sizes).finally(() => collector.close());
  if (exportedBytes === 0) throw new Error('No span was exported');
  return { ...figures, exportedBytes };
};
