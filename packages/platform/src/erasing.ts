/** Takes personal data out of what every service stores: journals and letters. */
import type { Note } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { Failure } from './failure.ts';
import { DEAD_TAG, DISMISSED_TAG } from './letters/letter.ts';

export const ERASED = '[erased]';

export function notAtRest(why: string): Failure {
  return new Failure('FAILED_PRECONDITION', 'NOT_AT_REST', `The session cannot be erased yet: ${why}.`);
}

/** For a line that is stored as prose, and ends in a person's words after `lead`. */
export function redactProse(note: Note, lead: RegExp): Note {
  const [kept] = ('text' in note && lead.exec(note.text)) || [];
  return 'text' in note && kept ? { ...note, text: kept + ERASED } : note;
}

/** The one line that a pruned journal keeps. */
export const PRUNED: Note = { kind: 'transition', text: 'The history up to here was pruned' };

/** A processed letter has no body left, so only the others can be about a buyer. */
const LETTERS = `
  select id, status from (
    select id, status, state from tag join instance on id = instance_id where name in ('${DEAD_TAG}', '${DISMISSED_TAG}')
    union all select id, status, state from instance where kind = 'letter' and wake_at is not null
  ) letters where exists (select from unnest(?::text[]) wanted where strpos(state::text, '\\"' || wanted || '\\"') > 0)`;

const DELETE_LETTERS = `
  with gone as (delete from instance where id = any(?::text[]) and status = 'DISMISSED' returning id),
  journals as (delete from journal where instance_id in (select id from gone))
  delete from tag where name = '${DISMISSED_TAG}' and instance_id in (select id from gone)`;

/**
 * Returns a function that deletes the dismissed letters which have one of these ids. Throws if such a letter is still
 * to be processed, as it may be the only word of some money.
 */
export async function lettersAbout({ query }: Database, ids: readonly string[]): Promise<() => Promise<void>> {
  const letters = await query<{ id: string; status: string }>(LETTERS, [ids]);
  const open = letters.find(({ status }) => status !== 'DISMISSED');
  if (open) {
    throw new Failure(
      'FAILED_PRECONDITION',
      'LETTER_UNPROCESSED',
      `The session cannot be erased yet: ${open.id} is about it, and has not been processed. Replay or dismiss it.`,
    );
  }
  return async () => {
    if (letters.length > 0) await query(DELETE_LETTERS, [letters.map(({ id }) => id)]);
  };
}
