/** ErasureService. Lines and the view hold nothing personal, but an operator's note on a case may. */
import type { ErasureServiceService } from '@legato/contracts/erasure-service';
import type { Database } from '@legato/machine/postgres';
import { ERASED, lettersAbout, redactProse } from '@legato/platform/erasing';
import type { Handlers } from '@legato/platform/grpc/serving';
import type { Cases } from './cases.ts';
import { sessionTag } from './rules/case.ts';

export function erasureHandlers(database: Database, cases: Cases): Handlers<ErasureServiceService> {
  return {
    erase: {
      access: ['session'],
      async handle({ sessionId, checkOnly }) {
        const deleteLetters = await lettersAbout(database, [sessionId]);
        if (checkOnly) return {};
        const tagged = await database.query<{ id: string }>('select instance_id as id from tag where name = ?', [
          sessionTag(sessionId),
        ]);
        for (const { id } of tagged) {
          await cases.act(id, { type: 'redact', resolution: ERASED }, '');
          await cases.redactJournal(id, (note) => redactProse(note, /^Resolved: /));
        }
        await deleteLetters();
        return {};
      },
    },
  };
}
