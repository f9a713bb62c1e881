/** The operator's side of one service's dead letters. */
import {
  type Letter as WireLetter,
  LetterStatus,
  type ListDeadLettersRequest,
} from '@legato/contracts/admin/admin_service';
import { fromMs, toMs } from '@legato/contracts/time';
import { type Instance, SECOND, toProse } from '@legato/machine';
import type { Database, PostgresStore } from '@legato/machine/postgres';
import { Failure } from '../failure.ts';
import { reading, type Source } from '../gauges.ts';
import type { Inbox } from './inbox.ts';
import { DEAD_TAG, DISMISSED_TAG, type Letter, type LetterInput } from './letter.ts';

export interface DeadLetters {
  readonly readings: Source;
  /** Whether a letter that has this text is dead, dismissed or still being tried. */
  readonly mentions: (text: string) => Promise<boolean>;
  /** One more than a page, if there is more. */
  readonly list: (request: ListDeadLettersRequest) => Promise<WireLetter[]>;
  readonly assign: (id: string, operator: string, owner: string) => Promise<WireLetter>;
  readonly replay: (id: string, operator: string) => Promise<WireLetter>;
  readonly dismiss: (id: string, operator: string, note: string) => Promise<WireLetter>;
}

export const LETTERS_PER_PAGE = 200;
const MAX_BODY_SHOWN = 16_000;
const REPLAY_WAIT_MS = 3 * SECOND;

const COUNT = `
  select count(*)::int as count, min((state ->> 'receivedAt')::float8) as oldest
  from tag join instance on id = instance_id where name = '${DEAD_TAG}'`;

const MENTIONS = `
  select from (
    select state from tag join instance on id = instance_id where name in ('${DEAD_TAG}', '${DISMISSED_TAG}')
    union all select state from instance where kind = 'letter' and wake_at is not null
  ) letters where strpos(state::text, '\\"' || ? || '\\"') > 0 limit 1`;

const PAGE = `
  select id, state from tag join instance on id = instance_id
  where name = ? and (state ->> 'receivedAt') || '_' || id < ? collate "C"
  order by (state ->> 'receivedAt')::float8 desc, id desc limit ${LETTERS_PER_PAGE + 1}`;

/** Sorts as the lists do, and so serves as their page token. */
export const placeOf = ({ id, receivedAt }: WireLetter): string => `${receivedAt ? toMs(receivedAt) : 0}_${id}`;

export function noSuchLetter(): Failure {
  return new Failure('NOT_FOUND', 'LETTER_NOT_FOUND', 'There is no such letter.');
}

export function deadLetters(
  service: string,
  { query }: Database,
  store: PostgresStore<Letter>,
  { runtime }: Inbox,
): DeadLetters {
  function toWire({ id, state }: Pick<Instance<Letter>, 'id' | 'state'>): WireLetter {
    const { source, status, error, body, receivedAt, owner = '' } = state;
    // A link may let whoever has it act as the buyer.
    const shown = body.slice(0, MAX_BODY_SHOWN).replace(/https?:\/\/[^\s"]+/g, '[link]');
    // A record's key is its session's id, and some webhooks echo it.
    const [sessionId = ''] = /\bses_[\da-f]{32}\b/.exec(body) ?? [];
    const about = { owner, sessionId, merchantId: '', history: [] };
    return {
      id,
      service,
      source,
      status: LetterStatus[status],
      error,
      body: shown,
      receivedAt: fromMs(receivedAt),
      ...about,
    };
  }

  async function withHistory(letter: WireLetter): Promise<WireLetter> {
    const history = (await store.journal(letter.id)).flatMap(({ at, actor = '', notes }) =>
      notes.map((note) => ({ at: fromMs(at), actor, text: toProse(note).text })),
    );
    return { ...letter, history };
  }

  function tooLate({ status }: WireLetter): Failure {
    const what = status === LetterStatus.DISMISSED ? 'dismissed' : 'replayed';
    return new Failure(
      'FAILED_PRECONDITION',
      'LETTER_NOT_DEAD',
      `The letter has been ${what}, so this was not recorded.`,
    );
  }

  async function act(id: string, input: LetterInput, actor: string): Promise<WireLetter> {
    const result = await runtime.apply(id, input, { origin: 'OPERATOR', actor });
    const instance = 'instance' in result ? result.instance : undefined;
    if (!instance) throw noSuchLetter();
    return toWire(await runtime.watch(instance, ({ status }) => status !== 'WAITING', REPLAY_WAIT_MS));
  }

  return {
    async readings() {
      const [dead] = await query<{ count: number; oldest: number | null }>(COUNT, []);
      const { count, oldest } = dead ?? { count: 0, oldest: null };
      return [
        reading('legato.dead_letters.count', count, { service }),
        reading('legato.dead_letters.oldest_age', oldest === null ? 0 : (Date.now() - oldest) / SECOND, { service }),
      ];
    },
    mentions: async (text) => (await query(MENTIONS, [text])).length > 0,
    async list({ letterId, dismissed, pageToken }) {
      if (letterId) {
        const one = await runtime.read(letterId);
        return one ? [await withHistory(toWire(one))] : [];
      }
      const tag = dismissed ? DISMISSED_TAG : DEAD_TAG;
      const letters = (await query<Instance<Letter>>(PAGE, [tag, pageToken || '~'])).map(toWire);
      return dismissed ? Promise.all(letters.map(withHistory)) : letters;
    },
    async assign(id, operator, owner) {
      const letter = await act(id, { type: 'assign', owner }, operator);
      if (letter.status !== LetterStatus.DEAD) throw tooLate(letter);
      return letter;
    },
    replay: (id, operator) => act(id, { type: 'replay' }, operator),
    async dismiss(id, operator, note) {
      const letter = await withHistory(await act(id, { type: 'dismiss', note }, operator));
      if (letter.status !== LetterStatus.DISMISSED || !letter.history.at(-1)?.text.endsWith(`: ${note}`))
        throw tooLate(letter);
      return letter;
    },
  };
}
