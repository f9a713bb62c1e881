import { type Clock, type Runtime, startRuntime, type Store } from '@legato/machine';
import { type Delivery, type Letter, letterMachine, type LetterShape } from './letter.ts';

export interface InboxOptions {
  readonly store: Store<Letter, never>;
  readonly clock: Clock;
  /** Turns any text into a short id. */
  readonly digest: (text: string) => string;
  /** May be called again for one letter. If it throws, the letter is tried again later. */
  readonly deliver: (letter: Letter) => Promise<Delivery>;
  readonly onError: (error: unknown, id?: string) => void;
  readonly pollMs?: number;
  readonly cacheSize?: number;
}

export interface Inbox {
  /** Resolves once the letter is durably stored. A repeat of `key` has no effect. */
  readonly receive: (source: string, key: string, body: string) => Promise<void>;
  readonly runtime: Runtime<LetterShape>;
}

const MAX_ERROR_LENGTH = 500;

/** Fit to store and to show, whatever the error quotes. */
export function errorText(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return Buffer.from(message.slice(0, MAX_ERROR_LENGTH).replace(/\p{Cc}+/gu, ' ')).toString();
}

export function startInbox({ digest, deliver, ...options }: InboxOptions): Inbox {
  const runtime = startRuntime<LetterShape, never>({
    ...options,
    machine: letterMachine,
    newId: () => '',
    toMessages: () => [],
    async perform(_, { state }) {
      const delivery = await deliver(state).catch((error): Delivery => ({ result: 'failed', error: errorText(error) }));
      return { origin: 'WEBHOOK', input: { type: 'delivered', attempt: state.attempts, delivery } };
    },
  });

  async function receive(source: string, key: string, body: string): Promise<void> {
    const cause = { origin: 'WEBHOOK', probablyNew: true, monotonic: true } as const;
    const id = `ltr_${digest(`${source}\n${key}`)}`;
    const result = await runtime.apply(id, { type: 'receive', source, body }, cause);
    if (result.type !== 'refusal') return;
    const deadBecause = `It has the same event id as ${id}, but says something else.`;
    await runtime.apply(`ltr_${digest(`${id}\n${body}`)}`, { type: 'receive', source, body, deadBecause }, cause);
  }

  return { receive, runtime };
}
