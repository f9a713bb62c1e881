/** The operator's side of one service's dead letters. */
import { type Letter as WireLetter, LetterStatus } from '@legato/contracts/admin/admin_service';
import { fromMs } from '@legato/contracts/time';
import { type Instance, SECOND } from '@legato/machine';
import type { Database, PostgresStore } from '@legato/machine/postgres';
import { Failure } from '../failure.ts';
import { reading, type Source } from '../gauges.ts';
import type { Inbox } from './inbox.ts';
import { DEAD_TAG, DISMISSED_TAG, type Letter, type LetterInput } from './letter.ts';

export interface DeadLetters {
  readonly readings: Source;
  /** Whether a letter that has this text is dead, dismissed or still being tried. */
  readonly mentions: (text: string) => Promise<boolean>;
  readonly list: () => Promise<WireLetter[]>;
  readonly replay: (id: string, operator: string) => Promise<WireLetter>;
  readonly dismiss: (id: string, operator: string, note: string) => Promise<WireLetter>;
}

const MAX_LISTED = 200;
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

export function noSuchLetter(): Failure {
  return new Failure('NOT_FOUND', 'LETTER_NOT_FOUND', 'There is no such letter.');
}

export function deadLetters(
  service: string,
  { query }: Database,
  store: PostgresStore<Letter>,
  { runtime }: Inbox,
): DeadLetters {
  function toWire({ id, state: { source, status, error, body, receivedAt } }: Instance<Letter>): WireLetter {
    // A link may let whoever has it act as the buyer.
    const shown = body.slice(0, MAX_BODY_SHOWN).replace(/https?:\/\/[^\s"]+/g, '[link]');
    return { id, service, source, status: LetterStatus[status], error, body: shown, receivedAt: fromMs(receivedAt) };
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
    list: async () => (await store.page({ tags: [DEAD_TAG], limit: MAX_LISTED })).map(toWire),
    replay: (id, operator) => act(id, { type: 'replay' }, operator),
    dismiss: (id, operator, note) => act(id, { type: 'dismiss', note }, operator),
  };
}
