/** ViewService: what `explain` looks up here. */
import type { FoundLine, ViewServiceService } from '@legato/contracts/audit-service';
import { DAY } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import type { Handlers } from '@legato/platform/grpc/serving';

const SESSIONS = `
  select distinct session_id as id from leg where id in (
    select leg_id from expectation where reference = ? or id = ? union all select leg_id from alias where digest = md5(?)::uuid
  ) limit 20`;

const LINES = `
  select id, kind, reference, movement, booked_at::float8 as "bookedAt" from line l
  where account = ? and expectation_id is null and booked_at >= ? and kind ~ '^(capture|refund)'
    and abs(paid) = ? and paid_currency = ?
    and not exists (
      select from expectation e where e.reference in (l.reference, l.movement) and e.account = l.account and e.leg_id <> ?
    )
  order by booked_at, id limit 10`;

/** A file may give only the day, and in a time zone of its own. */
const EARLINESS_MS = 1.5 * DAY;

const access = ['session'] as const;

export function finder({ query }: Database): Handlers<ViewServiceService> {
  return {
    findSessions: {
      access,
      handle: async ({ reference }) => ({
        sessionIds: (await query<{ id: string }>(SESSIONS, [reference, reference, reference])).map(({ id }) => id),
      }),
    },
    findLines: {
      access,
      handle: async ({ account, legId, amount, currency, since }) => ({
        lines: await query<FoundLine>(LINES, [account, since - EARLINESS_MS, amount, currency, legId]),
      }),
    },
  };
}
