/** The RPCs that change a session. Each is a request for the machine, made once for its idempotency key. */
import { createHmac, randomUUID } from 'node:crypto';
import { encode } from '@legato/contracts/encode';
import { RefundSessionResponse, type SessionServiceService } from '@legato/contracts/session-service';
import { sortableId } from '@legato/machine';
import type { Money } from '@legato/money';
import type { Access, Role } from '@legato/platform/access';
import { Failure, parse } from '@legato/platform/failure';
import type { Handler, Handlers } from '@legato/platform/grpc/serving';
import type { z } from 'zod';
import type { Work } from '../admission.ts';
import type { Mutation } from '../idempotency.ts';
import { sessionLabels } from '../labels.ts';
import type { LegServices } from '../leg-services.ts';
import type { Order, Request, Session } from '../rules/session.ts';
import { refundView, viewOf } from '../view.ts';
import { weightOfOrder } from '../weight.ts';
import { type Api, visibleTo } from './context.ts';
import { detailsIn } from './order-details.ts';
import type { Query } from './queries.ts';
import { type Parsed, REQUESTS } from './requests.ts';
import { resolution } from './resolution.ts';
import { trackDeposits } from './secrets.ts';
import { type Payer, pspTender, type Purchase, readCards } from './tenders.ts';
import { onceQuiet } from './waiting.ts';

type Rpc = Exclude<keyof SessionServiceService, Query | 'eraseSession'>;
type Target = { readonly idempotencyKey: string; readonly legId?: string; readonly expectedVersion?: number } & (
  | { readonly sessionId: string }
  | { readonly orderReference: string; readonly amount: Money }
);

interface Setting extends Payer, Purchase {
  readonly caller: string;
  readonly role: Role;
  readonly legs: LegServices;
}

const MERCHANT: Access = ['MERCHANT'];
const OPERATOR: Access = ['OPERATOR'];
const EITHER: Access = ['MERCHANT', 'OPERATOR'];
/** These bring new work. The others finish what has been taken, so they are never turned away for a full share. */
const ADMITTED: ReadonlySet<Rpc> = new Set(['pay', 'createSession', 'addGiftCard']);

function workIn(merchantId: string, request: Target & Partial<Parsed<'pay'> & Parsed<'addGiftCard'>>): Work {
  const { giftCards = [], giftCard, psp, metadata } = request;
  const accounts = [...giftCards, giftCard, psp].flatMap((tender) => tender?.provider ?? []);
  return { merchantId, accounts, weight: weightOfOrder(metadata) };
}

export function mutations(api: Api): Pick<Handlers<SessionServiceService>, Rpc> {
  const on = <Name extends Rpc>(
    rpc: Name,
    access: Access,
    toRequest: (request: Parsed<Name>, setting: Setting) => Request | Promise<Request>,
  ): Handler<unknown, never> => mutation(api, rpc, access, toRequest as Parameters<typeof mutation>[3]);

  async function orderIn(request: Parsed<'createSession'>, { legs, trace }: Setting): Promise<Order> {
    const { orderReference, amount, captureMode, authorizeFirst, ttl, metadata } = request;
    const details = detailsIn(request, amount.currency);
    const detailsToken = details && (await legs.storeDetails(details, trace));
    return { orderReference, amount, captureMode, authorizeFirst, ttlMs: ttl, metadata, detailsToken };
  }

  const checkReplacement = ({ legs, merchantId, amount, trace }: Setting): Promise<unknown> =>
    legs.checkReplacement(merchantId, amount.currency, trace);

  return {
    pay: on('pay', MERCHANT, async (request, setting) => {
      const order = await orderIn(request, setting);
      const psp = request.psp && (await pspTender(setting.legs, request.psp, order, setting));
      // Only now is a route's account known.
      if (psp && psp.account !== request.psp?.provider)
        api.admission.requireRoom({ merchantId: setting.merchantId, accounts: [psp.account] });
      const cards = await readCards(setting.legs, request.giftCards, setting, {
        field: 'gift_cards',
        buyer: request.buyer,
      });
      return { type: 'pay', order, cards, psp };
    }),
    createSession: on('createSession', MERCHANT, async (request, setting) => ({
      type: 'create',
      order: await orderIn(request, setting),
    })),
    addGiftCard: on('addGiftCard', MERCHANT, async ({ giftCard, buyer }, setting) => {
      const [card] = await readCards(setting.legs, [giftCard], setting, { field: 'gift_card', buyer });
      if (!card) throw new Error('The gift-card service returned no card');
      return { type: 'add_gift_card', card };
    }),
    setPspLeg: on('setPspLeg', MERCHANT, async ({ psp }, setting) => ({
      type: 'set_psp',
      psp: await pspTender(setting.legs, psp, setting, setting),
    })),
    removeLeg: on('removeLeg', MERCHANT, ({ legId }) => ({ type: 'remove_leg', legId })),
    updateAmount: on('updateAmount', EITHER, ({ amount, buyerAgreed }) => ({
      type: 'update_amount',
      amount,
      buyerAgreed,
    })),
    submitSession: on('submitSession', MERCHANT, () => ({ type: 'submit' })),
    confirmAction: on('confirmAction', MERCHANT, ({ legId, details }) => ({ type: 'confirm_action', legId, details })),
    captureSession: on('captureSession', EITHER, ({ amount, keepHold }) => ({ type: 'capture', amount, keepHold })),
    reauthorizeSession: on('reauthorizeSession', EITHER, async ({ psp }, setting) => {
      if (psp && setting.role !== 'MERCHANT')
        throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', 'Only a merchant’s key can give a payment method.');
      return { type: 'reauthorize', psp: psp && (await pspTender(setting.legs, psp, setting, setting)) };
    }),
    cancelSession: on('cancelSession', EITHER, () => ({ type: 'cancel' })),
    refundSession: on('refundSession', [...EITHER, 'SUPPORT'], async ({ size, reason, destination }, setting) => {
      if (destination && setting.role === 'SUPPORT')
        throw new Failure(
          'PERMISSION_DENIED',
          'PERMISSION_DENIED',
          'A support key refunds only to the tender that paid.',
        );
      if (destination === 'NEW_GIFT_CARD') await checkReplacement(setting);
      return { type: 'refund', size, reason, destination };
    }),
    retryLeg: on('retryLeg', OPERATOR, ({ legId }, { caller }) => ({ type: 'retry_leg', legId, operator: caller })),
    resolveLeg: on('resolveLeg', OPERATOR, async (request, setting) => {
      if (request.replaceCard) await checkReplacement(setting);
      return resolution(api, request, setting.caller);
    }),
  };
}

function mutation(
  api: Api,
  rpc: Rpc,
  access: Access,
  toRequest: (request: Target, setting: Setting) => Request | Promise<Request>,
): Handler<unknown, never> {
  const { runtime, execute, fingerprintKey, admission, log } = api;

  /** Every other reply is this one without its refund. */
  function encodeReply(session: Session, withActionUrl: boolean): Uint8Array {
    const last = rpc === 'refundSession' ? session.refunds.at(-1) : undefined;
    const reply = { session: viewOf(session, { withActionUrl }), refund: last && refundView(session, last) };
    return encode(RefundSessionResponse, reply);
  }

  return {
    access,
    scoped: true,
    gate: ADMITTED.has(rpc) ? admission.gate : undefined,
    async handle(raw, { principal, activity, signal, sendHeader }) {
      // How long a caller waits is no part of what it asks for, so a repeat may wait otherwise.
      const { wait, ...request } = parse(REQUESTS[rpc] as z.ZodType<Target & { wait?: number }>, raw);
      const { merchantId, name: caller, role, key } = principal;
      const opens = 'orderReference' in request;
      const sessionId = opens ? sortableId('ses', Date.now(), randomUUID()) : request.sessionId;
      const traceContext = { traceparent: activity.traceparent, idempotencyKey: request.idempotencyKey };
      activity.label({ 'legato.idempotency_key': request.idempotencyKey });
      const work = workIn(merchantId ?? '', request);
      if (ADMITTED.has(rpc)) admission.requireRoom(work);
      const deposits = trackDeposits(api.legs);

      async function prepare(): Promise<Request> {
        const known = opens
          ? undefined
          : visibleTo(principal, runtime.peek(sessionId) ?? (await runtime.read(sessionId)));
        const subject = known?.state ?? { id: sessionId, ...(request as Parsed<'createSession'>) };
        const amount =
          'currency' in subject ? { minorUnits: subject.amount, currency: subject.currency } : subject.amount;
        const attributes = sessionLabels(subject, traceContext, request.legId);
        activity.label(attributes);
        activity.link(known?.firstTraceparent);
        const trace = { parent: activity.traceparent, attributes };
        const prepared = await toRequest(request, {
          legs: deposits.legs,
          signal,
          merchantId: known?.state.merchantId ?? merchantId ?? '',
          trace,
          amount,
          caller,
          role,
          detailsToken: known?.state.detailsToken,
        });
        // A payment that nobody waits for is not begun. Its caller will send it again if it is still wanted.
        if (ADMITTED.has(rpc)) signal.throwIfAborted();
        return prepared;
      }

      const change: Mutation = {
        // A replay skips every check, so a key with limits must never meet another key's request.
        scope: `${merchantId ?? (key?.merchants || role === 'SUPPORT' ? `*${key?.id}` : '*')} ${rpc}`,
        key: request.idempotencyKey,
        // Keyed, so that the stored value cannot be used to guess a card number or a PIN.
        fingerprint: createHmac('sha256', fingerprintKey).update(JSON.stringify(request)).digest('base64url'),
        sessionId,
        merchantId,
        conditions: {
          version: request.expectedVersion,
          refundLimits: role === 'SUPPORT' ? (key?.refundLimits ?? {}) : undefined,
        },
        orderReference: opens ? request.orderReference : undefined,
        cause: { origin: merchantId === undefined ? 'OPERATOR' : 'API', actor: caller, traceContext },
        prepare,
        encodeReply: (session) => encodeReply(session, merchantId !== undefined),
      };
      const { reply, instance } = await admission
        .hold(work, () => execute(change))
        .catch((error: unknown) => {
          if (error instanceof Failure)
            deposits
              .discard()
              .catch((cause) => log.warn({ error: cause }, "A refused request's secrets stay in the vault"));
          throw error;
        });
      const { session } = instance ? { session: undefined } : RefundSessionResponse.decode(reply());
      if (!instance) {
        sendHeader('idempotent-replayed', 'true');
        activity.label({
          ...(session && sessionLabels(session, traceContext, request.legId)),
          'legato.replayed': true,
        });
      }
      const from = wait ? (instance ?? (await runtime.read(session?.id ?? ''))) : undefined;
      return from && wait ? encodeReply(await onceQuiet(runtime, from, wait), true) : reply();
    },
  };
}
