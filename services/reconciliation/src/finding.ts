import type { ViewServiceService } from '@legato/contracts/audit-service';
import type { Database } from '@legato/machine/postgres';
import type { Handlers } from '@legato/platform/grpc/server';

const SESSIONS = `
  select distinct l.session_id as id from expectation m join leg l on l.id = m.leg_id where m.reference = ? limit 20`;

export function finder({ query }: Database): Handlers<ViewServiceService> {
  return {
    findSessions: {
      access: ['session'],
      handle: async ({ reference }) => ({
        sessionIds: (await query<{ id: string }>(SESSIONS, [reference])).map(({ id }) => id),
      }),
    },
  };
}
