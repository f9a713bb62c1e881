/** The operator's side of one service's dead letters. */
import { type Letter as WireLetter, LetterStatus } from '@legato/contracts/admin/admin_service';
import { fromMs } from '@legato/contracts/time';
import { type Instance, SECOND } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import { Failure } from '../failure.ts';
import type { Inbox } from './inbox.ts';
import { DEAD_TAG, type Letter, type LetterInput } from './letter.ts';

export interface DeadLetters {
  readonly list: () => Promise<WireLetter[]>;
  readonly replay: (id: string, operator: string) => Promise<WireLetter>;
  readonly dismiss: (id: string, operator: string, note: string) => Promise<WireLetter>;
}

const MAX_LISTED = 200;
const MAX_BODY_SHOWN = 16_000;
const REPLAY_WAIT_MS = 3 * SECOND;

export function noSuchLetter(): Failure {
  return new Failure('NOT_FOUND', 'LETTER_NOT_FOUND', 'There is no such letter.');
}

export function deadLetters(service: string, store: PostgresStore<Letter>, { runtime }: Inbox): DeadLetters {
  function toWire({ id, state: { source, status, error, body, receivedAt } }: Instance<Letter>): WireLetter {
    const shown = body.slice(0, MAX_BODY_SHOWN);
    return { id, service, source, status: LetterStatus[status], error, body: shown, receivedAt: fromMs(receivedAt) };
  }

  async function act(id: string, input: LetterInput, actor: string): Promise<WireLetter> {
    const result = await runtime.apply(id, input, { origin: 'OPERATOR', actor });
    const instance = 'instance' in result ? result.instance : undefined;
    if (!instance) throw noSuchLetter();
    return toWire(await runtime.watch(instance, ({ status }) => status !== 'WAITING', REPLAY_WAIT_MS));
  }

  return {
    list: async () => (await store.page({ tags: [DEAD_TAG], limit: MAX_LISTED })).map(toWire),
    replay: (id, operator) => act(id, { type: 'replay' }, operator),
    dismiss: (id, operator, note) => act(id, { type: 'dismiss', note }, operator),
  };
}
