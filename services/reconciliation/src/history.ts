/** Keeps a week of every service's indicators. */
import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import type { GetIndicatorsResponse, Reading } from '@legato/contracts/reconciliation';
import { fromMs } from '@legato/contracts/time';
import { DAY, HOUR, MINUTE, SECOND } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import type { Gauges } from '@legato/platform/gauges';
import type { Peer } from '@legato/platform/grpc/peer';
import { combine } from './indicators.ts';
import { SampleEntity } from './schema.ts';

const HISTORY_MS = 7 * DAY;
const MAX_SAMPLES = 200;

export interface History {
  readonly record: () => Promise<void>;
  readonly since: (hours: number) => Promise<GetIndicatorsResponse>;
}

export function keepHistory({ em, query }: Database, gauges: Gauges, peers: readonly Peer[]): History {
  async function everyService(): Promise<{ readings: Reading[]; missing: string[] }> {
    const call = { timeoutMs: 2 * SECOND, parent: undefined };
    const others = await Promise.allSettled(peers.map((peer) => peer.call(AdminServiceService.getReadings, {}, call)));
    const theirs = others.flatMap((reply) => (reply.status === 'fulfilled' ? reply.value.readings : []));
    return {
      readings: combine([...(await gauges.read()), ...theirs]),
      missing: peers.filter((_, index) => others[index]?.status === 'rejected').map(({ name }) => name),
    };
  }

  return {
    async record() {
      const at = new Date(Math.floor(Date.now() / MINUTE) * MINUTE);
      const { readings } = await everyService();
      await em().upsert(SampleEntity, { at, readings }, { onConflictAction: 'ignore' });
      await em().nativeDelete(SampleEntity, { at: { $lt: new Date(Date.now() - HISTORY_MS) } });
    },
    async since(hours) {
      const sql = `
        select extract(epoch from at)::float8 * 1000 as at, readings from (
          select *, row_number() over (order by at) as n, count(*) over () as total from sample where at > ?
        ) s where n % ceil(total / ${MAX_SAMPLES}.0) = 0 order by at`;
      const past = await query<{ at: number; readings: Reading[] }>(sql, [new Date(Date.now() - hours * HOUR)]);
      const { missing, ...now } = await everyService();
      return {
        samples: [...past, { at: Date.now(), ...now }].map(({ at, readings }) => ({ at: fromMs(at), readings })),
        missing,
      };
    },
  };
}
