/** The race for one of the merchant's own cards, and the rules that all of those cards must keep. */
import { totalsOf } from '@legato/gift-card/issuers/house/rules/totals';
import { MINUTE } from '@legato/machine';
import { sum } from '@legato/money';
import type { Order } from '@legato/session/rules/session';
import { Caller } from './caller.ts';
import type { Finding } from './run.ts';
import type { Stage } from './stage.ts';
import { CURRENCY, Wallet } from './wallet.ts';

const RACERS = 40;

/** Forty checkouts have all read one card's balance, and pay with it at the same moment. It covers some of them. */
export function race(stage: Stage): { readonly caller: Caller; readonly checkOut: () => Promise<void> }[] {
  const { world, cluster, cardOwners } = stage;
  const { random, scheduler } = world;
  const card = new Wallet(stage, '').giftCard(random.int(2000, 30_000), 'house');
  // Its entries belong to whichever order sent their key.
  cardOwners.delete(cluster.vault.get(card.card.token)?.reference ?? '');
  const startMs = random.ms(1, MINUTE);

  return Array.from({ length: RACERS }, (_, index) => {
    const caller = new Caller(world, cluster, `racer-${index + 1}`);
    const amount = { minorUnits: random.int(200, 2000), currency: CURRENCY };
    const order: Order = {
      orderReference: caller.order,
      amount,
      captureMode: 'AUTOMATIC',
      ttlMs: 30 * MINUTE,
      metadata: {},
    };
    async function checkOut(): Promise<void> {
      await scheduler.sleep(startMs);
      const id = await caller.open(amount.minorUnits, { type: 'pay', order, cards: [card], psp: undefined });
      if (id === undefined || random.chance(0.7)) return;
      // Money that comes back races with the debits that are still on their way.
      const { status } = await stage.quiet(id);
      await caller.change(
        id,
        status === 'COMPLETED' ? { type: 'refund', size: { by: 'all' }, reason: '' } : { type: 'cancel' },
      );
    }
    return { caller, checkOut };
  });
}

export function checkOwnCards({ providers: { house }, cluster }: Stage): Finding[] {
  const faults: string[] = [];
  const balances = new Map<string, number>();
  for (const { cardId, number, amount } of house.history) {
    const balance = (balances.get(cardId) ?? 0) + amount;
    balances.set(cardId, balance);
    if (balance < 0) faults.push(`entry ${number} overdraws ${cardId} by ${-balance}`);
  }

  const named = [...cluster.sessionStore.instances.values()].flatMap(({ state }) => state.replacements ?? []);
  const made = house.history.filter(({ kind }) => kind === 'ISSUED_FOR_LEG');
  const orphan = made.find(({ cardId }) => !named.some((replacement) => replacement.cardId === cardId));
  if (orphan || made.length !== named.length) {
    faults.push(`${made.length} cards were issued for ${named.length} replacements`);
  }

  // Each term has a source of its own: the entries, the legs' movements, and the cards.
  const { issued, expired } = totalsOf(house.history.map(({ kind, amount }) => ({ kind, amount: BigInt(amount) })));
  const legs = [...cluster.view.values()].filter(({ account }) => account === 'house');
  const spent = sum(
    legs.flatMap(({ movements }) => movements),
    ({ from, to, amount }) => amount * (Number(to === 'MERCHANT') - Number(from === 'MERCHANT')),
  );
  const outstanding = sum([...house.cards.values()], ({ balance }) => balance);
  if (Number(issued) !== spent + outstanding + Number(expired)) {
    faults.push(`${issued} was issued, but ${spent} is spent, ${outstanding} outstanding and ${expired} expired`);
  }
  return faults.map((detail) => ({ order: '', rule: 'own cards add up', detail }));
}
