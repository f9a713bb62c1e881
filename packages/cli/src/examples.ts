/** The example payments of `legato up` and `legato demo`. Each is judged on the sandbox's books. */
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type Client, connect, type Part, type PayRequest, type Session } from '@legato/client';
import { sum } from '@legato/money';
import type { Entry } from '@legato/sandbox';
import type { Endpoints } from './endpoints.ts';
import { type IssuedCard, type SandboxControl, sandboxControl } from './sandbox-control.ts';

interface Books {
  /** What each of the example's gift cards holds afterwards. */
  readonly balances: readonly number[];
  /** What the PSP keeps or holds of the buyer's money. */
  readonly charged: number;
  readonly status: string;
}

export interface ExampleResult {
  readonly title: string;
  readonly session: Session;
  readonly expected: Books;
  readonly found: Books;
  readonly ok: boolean;
}

interface Shop {
  readonly client: Client;
  readonly sandbox: SandboxControl;
  /** Each of these waits until the providers have answered. */
  readonly pay: (request: Part<PayRequest>) => Promise<Session>;
  readonly settled: (reply: Promise<{ session: Session | undefined }>) => Promise<Session>;
}

interface Example {
  readonly title: string;
  readonly cards: readonly (readonly [issuer: string, balance: number])[];
  readonly run: (shop: Shop, giftCards: readonly IssuedCard[]) => Promise<Session>;
  readonly expected: Books;
}

const VISA = { provider: 'stripe', paymentMethod: 'pm_card_visa' };
const DECLINED = { provider: 'stripe', paymentMethod: 'pm_card_chargeDeclined' };
const about = ({ id }: Session): { idempotencyKey: string; sessionId: string } => ({
  idempotencyKey: randomUUID(),
  sessionId: id,
});

const EXAMPLES: readonly Example[] = [
  {
    title: 'Two gift cards and a card',
    cards: [
      ['square', 2550],
      ['square', 1450],
    ],
    run: ({ pay }, giftCards) => pay({ giftCards, psp: VISA }),
    expected: { balances: [0, 0], charged: 6000, status: 'SESSION_STATUS_COMPLETED' },
  },
  {
    title: 'The first card is declined; the gift card stays, and a second card completes the order',
    cards: [['square', 4000]],
    async run({ client, pay, settled }, giftCards) {
      const session = await pay({ giftCards, psp: DECLINED });
      await client.setPspLeg({ ...about(session), psp: VISA });
      return settled(client.submitSession(about(session)));
    },
    expected: { balances: [0], charged: 6000, status: 'SESSION_STATUS_COMPLETED' },
  },
  {
    title: 'The card is declined and the order is cancelled; the gift card gets its money back',
    cards: [['square', 4000]],
    run: async ({ client, pay, settled }, giftCards) =>
      settled(client.cancelSession(about(await pay({ giftCards, psp: DECLINED })))),
    expected: { balances: [4000], charged: 0, status: 'SESSION_STATUS_FAILED' },
  },
  {
    title: 'The same, but the gift card expires in between: the money is owed, and waits for an operator',
    cards: [['titreo', 4000]],
    async run({ client, sandbox, pay, settled }, giftCards) {
      const session = await pay({ giftCards, psp: DECLINED });
      await Promise.all(giftCards.map(sandbox.expire));
      return settled(client.cancelSession(about(session)));
    },
    expected: { balances: [0], charged: 0, status: 'SESSION_STATUS_FAILED' },
  },
];

export async function* runExamples(endpoints: Endpoints): AsyncIterable<ExampleResult> {
  const client = connect({ address: endpoints.grpc, apiKey: endpoints.merchantKey });
  const sandbox = sandboxControl(endpoints.sandbox);

  async function settled(reply: Promise<{ session: Session | undefined }>): Promise<Session> {
    const { session } = await client.awaitSession({ sessionId: (await reply).session?.id });
    if (!session) throw new Error('The reply has no session');
    return session;
  }

  try {
    for (const [index, { title, cards, run, expected }] of EXAMPLES.entries()) {
      const order = { orderReference: `example-${index + 1}`, amount: { minorUnits: 10_000n, currency: 'EUR' } };
      const pay: Shop['pay'] = (request) => settled(client.pay({ idempotencyKey: randomUUID(), ...order, ...request }));
      const giftCards = await Promise.all(cards.map(([issuer, balance]) => sandbox.issue(issuer, balance)));
      const session = await run({ client, sandbox, pay, settled }, giftCards);
      const balances = await Promise.all(giftCards.map(sandbox.balance));
      const found = { balances, charged: await chargedFor(sandbox, session), status: session.status };
      yield { title, session, expected, found, ok: isDeepStrictEqual(found, expected) };
    }
  } finally {
    client.close();
  }
}

/** By the order's own entries, since the stack may be taking other payments at the same time. */
async function chargedFor(sandbox: SandboxControl, { id }: Session): Promise<number> {
  const entries = await sandbox.entries('stripe');
  const total = (kind: Entry['kind']): number =>
    sum(entries, (entry) => (entry.kind === kind && entry.metadata?.legato_session_id === id ? entry.amount : 0));
  return total('hold') - total('release') - total('refund');
}
