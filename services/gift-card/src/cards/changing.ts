/** The RPCs that change a card, and the one that shows its number. */
import type { Card as WireCard, CardServiceService } from '@legato/contracts/cards';
import { sha256 } from '@legato/platform/access';
import { Failure, invalid, parse } from '@legato/platform/failure';
import type { CallContext, Handlers } from '@legato/platform/grpc/serving';
import { z } from 'zod';
import { type Cause, enter, type HouseCard, open } from '../issuers/house/rules/card.ts';
import { type Refusal, REFUSALS, replace, setBlocked, topUp, type Writes } from '../issuers/house/rules/changes.ts';
import { type Cards, FIELDS, keyReused, requireAccount, toWire, usualExpiry, visibleCard } from './context.ts';
import { CardEntity } from './schema.ts';

type Changes = 'issueCard' | 'topUpCard' | 'setCardBlocked' | 'replaceCard' | 'revealCard';
type Reply = Promise<{ card: WireCard }>;

const { merchantId, owner, idempotencyKey, cardId, note, amount, time } = FIELDS;
const issuing = z.object({ merchantId: owner, idempotencyKey, note, amount, expiresAt: time.optional() });
const revealing = z.object({ merchantId, cardId, note });
const changing = revealing.extend({ idempotencyKey });
const toppingUp = changing.extend({ amount });
const blocking = changing.extend({ blocked: z.boolean() });

const access = ['session'] as const;

export function changingHandlers(cards: Cards): Pick<Handlers<CardServiceService>, Changes> {
  const { ledger, database, secrets } = cards;
  const { now, blank } = ledger;

  /** Makes the change once for its key, and replies with the card that it was about. */
  async function once(
    verb: string,
    request: { merchantId: string; idempotencyKey: string; note: string; cardId?: string },
    { principal, sendHeader }: CallContext,
    decide: (cause: Cause) => Promise<Writes | Refusal>,
  ): Reply {
    const key = `request ${request.merchantId} ${request.idempotencyKey}`;
    const fingerprint = sha256(JSON.stringify([verb, request])).toString('base64url', 0, 18);
    const cause = { key, fingerprint, actor: principal.name, note: request.note || undefined };
    const made = await ledger.make({ cardId: request.cardId, key }, () => decide(cause));
    if (typeof made === 'string') throw new Failure('FAILED_PRECONDITION', made, REFUSALS[made]);
    if (made.entry.fingerprint !== fingerprint) throw keyReused();
    if (made.repeated) sendHeader('idempotent-replayed', 'true');
    return { card: toWire(cards, await ledger.card(made.entry.cardId)) };
  }

  async function change(
    verb: string,
    request: z.output<typeof changing>,
    call: CallContext,
    decide: (card: HouseCard, cause: Cause) => Writes | Refusal,
  ): Reply {
    const { id, merchantId: owned } = await visibleCard(cards, request.merchantId, request.cardId);
    return once(verb, { ...request, merchantId: owned }, call, async (cause) => decide(await ledger.card(id), cause));
  }

  return {
    issueCard: {
      access,
      async handle(wire, call) {
        const request = parse(issuing, wire);
        const account = requireAccount(cards, request.merchantId);
        const { expiresAt = usualExpiry(account) } = request;
        return once('issue', request, call, async (cause) => {
          // A repeat is answered even once its date has passed.
          if (expiresAt !== undefined && expiresAt <= now() && !(await ledger.store.entry(cause.key ?? ''))) {
            throw invalid({ field: 'expires_at', description: 'must be in the future' });
          }
          return [open(blank(), { kind: 'ISSUED', ...request, expiresAt }, cause, now())];
        });
      },
    },
    topUpCard: {
      access,
      async handle(wire, call) {
        const request = parse(toppingUp, wire);
        return change('top up', request, call, (card, cause) => topUp(card, request.amount, cause, now()));
      },
    },
    setCardBlocked: {
      access,
      async handle(wire, call) {
        const request = parse(blocking, wire);
        return change('block', request, call, (card, cause) => setBlocked(card, request.blocked, cause, now()));
      },
    },
    replaceCard: {
      access,
      handle: async (wire, call) =>
        change('replace', parse(changing, wire), call, (card, cause) => replace(card, blank(), cause, now())),
    },
    revealCard: {
      access,
      async handle(wire, { principal }) {
        const request = parse(revealing, wire);
        const card = await visibleCard(cards, request.merchantId, request.cardId);
        const cause = { actor: principal.name, note: request.note || undefined };
        // The history has it before the caller does.
        await ledger.make({ cardId: card.id }, async (): Promise<Writes> => [
          enter(await ledger.card(card.id), 'REVEALED', 0, cause, now()),
        ]);
        const { sealed } = await database.em().findOneOrFail(CardEntity, { id: card.id });
        return { card: toWire(cards, card), ...(await secrets()).open(sealed, card.id) };
      },
    },
  };
}
