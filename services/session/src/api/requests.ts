/** What each request may hold, and its normal form: two requests that mean the same come out equal. */
import { CaptureMode, RefundDestination, SessionStatus } from '@legato/contracts/session';
import { OperationOutcome, RefundStrategy } from '@legato/contracts/session-service';
import { DAY, MINUTE, SECOND } from '@legato/machine';
import { noteField } from '@legato/platform/admin';
import { text } from '@legato/platform/failure';
import { z } from 'zod';
import { MAX_GIFT_CARDS, MAX_LEGS, type RefundSize } from '../rules/session.ts';
import { choice, duration, money, omittedIfEmpty, pairs, time, url } from './fields.ts';
import { DETAIL_FIELDS } from './order-details.ts';

const idempotencyKey = z.string().regex(/^[\x20-\x7e]{1,255}$/, 'must have 1 to 255 printable ASCII characters');
const id = text(1, 64);

const provider = text(1, 64).trim().toLowerCase();

const giftCard = z.object(
  {
    provider,
    number: text(1, 128)
      .transform((number) => number.replace(/[\s\p{Pd}]/gu, ''))
      .pipe(z.string().regex(/^[0-9A-Za-z]{8,64}$/, 'must have 8 to 64 letters or digits')),
    pin: text(0, 32).trim(),
    maxAmount: money.optional(),
    sharedCap: z.object({ name: text(1, 64), maxAmount: money }).optional(),
  },
  'is required',
);

const paymentMethod = (min: number): z.ZodString =>
  text(min, 4096).refine(
    (method) => !/^[\d\s-]{12,}$/.test(method),
    "must be the provider's token, never a card number",
  );

const MAX_DATA_LENGTH = 65_536;
const MAX_DATA_DEPTH = 16;

const paymentData = z
  .string()
  .max(MAX_DATA_LENGTH, { error: `must have at most ${MAX_DATA_LENGTH} characters`, abort: true })
  .refine((json) => json === '' || isJsonObject(json), `must be a JSON object, nested at most ${MAX_DATA_DEPTH} deep`);

function isJsonObject(json: string): boolean {
  const fits = (value: unknown, depth: number): boolean =>
    !(value instanceof Object) || (depth > 0 && Object.values(value).every((inner) => fits(inner, depth - 1)));
  try {
    return json.trimStart().startsWith('{') && fits(JSON.parse(json), MAX_DATA_DEPTH);
  } catch {
    return false;
  }
}

const psp = z.object(
  {
    provider,
    paymentMethod: paymentMethod(0),
    // Sorted, so that their order does not change the request's fingerprint.
    paymentMethods: z
      .record(text(1, 64), paymentMethod(1))
      .transform((methods) => Object.entries(methods).sort(([a], [b]) => (a < b ? -1 : 1)))
      .refine((methods) => methods.length <= 20, 'must have at most 20 entries'),
    returnUrl: url,
    paymentData: omittedIfEmpty(paymentData),
    customer: omittedIfEmpty(text(0, 255).trim()),
    savePaymentMethod: omittedIfEmpty(z.boolean()),
    nativeActions: omittedIfEmpty(z.boolean()),
  },
  'is required',
);

const create = z.object({
  idempotencyKey,
  orderReference: text(1, 255),
  amount: money,
  captureMode: choice({
    [CaptureMode.UNSPECIFIED]: 'AUTOMATIC',
    [CaptureMode.AUTOMATIC]: 'AUTOMATIC',
    [CaptureMode.MANUAL]: 'MANUAL',
  }),
  ttl: duration(SECOND, 7 * DAY, 30 * MINUTE),
  metadata: pairs(50, 40, 500),
  ...DETAIL_FIELDS,
  authorizeFirst: omittedIfEmpty(z.boolean()),
});

const read = z.object({ sessionId: id });
const change = read.extend({
  idempotencyKey,
  expectedVersion: omittedIfEmpty(z.bigint().default(0n).transform(Number)),
});
const changeLeg = change.extend({ legId: id });

const refundFields = {
  strategy: choice({
    [RefundStrategy.UNSPECIFIED]: 'GIFT_CARDS_FIRST',
    [RefundStrategy.GIFT_CARDS_FIRST]: 'GIFT_CARDS_FIRST',
    [RefundStrategy.PSP_FIRST]: 'PSP_FIRST',
    [RefundStrategy.PRO_RATA]: 'PRO_RATA',
  }),
  amount: money.optional(),
  all: z.boolean(),
  shares: z
    .array(z.object({ legId: id, amount: money }))
    .max(MAX_LEGS, `must have at most ${MAX_LEGS} entries`)
    .refine((shares) => new Set(shares.map(({ legId }) => legId)).size === shares.length, 'must name each leg once'),
};

type RefundFields = z.output<z.ZodObject<typeof refundFields>>;

function withSize<Fields extends RefundFields>(
  fields: Fields,
  context: z.RefinementCtx,
): Fields & { size: RefundSize } {
  const { amount, all, shares, strategy } = fields;
  if ([amount, all, shares.length].filter(Boolean).length !== 1) {
    context.addIssue({
      code: 'custom',
      path: ['amount'],
      message: 'or all or shares is required, and only one of them',
    });
  }
  return {
    ...fields,
    size: amount ? { by: 'amount', amount, strategy } : all ? { by: 'all' } : { by: 'shares', shares },
  };
}

const destination = choice({
  [RefundDestination.UNSPECIFIED]: undefined,
  [RefundDestination.ORIGINAL]: undefined,
  [RefundDestination.NEW_GIFT_CARD]: 'NEW_GIFT_CARD',
  [RefundDestination.OUTSIDE]: 'OUTSIDE',
});

const statuses = Object.values(SessionStatus).filter((status) => status !== SessionStatus.UNRECOGNIZED);

const bound = money.extend({ minorUnits: z.bigint().min(0n, 'must not be negative').transform(Number) });

export const REQUESTS = {
  pay: create.extend({
    giftCards: z.array(giftCard).max(MAX_GIFT_CARDS, `must have at most ${MAX_GIFT_CARDS} cards`),
    psp: psp.optional(),
    wait: duration(0, MINUTE, 0),
  }),
  createSession: create,
  addGiftCard: change.extend({ giftCard, buyer: DETAIL_FIELDS.buyer }),
  setPspLeg: change.extend({ psp }),
  removeLeg: changeLeg,
  updateAmount: change.extend({ amount: money, buyerAgreed: omittedIfEmpty(z.boolean()) }),
  submitSession: change,
  confirmAction: changeLeg.extend({ details: pairs(20, 100, 20_000) }),
  captureSession: change.extend({ amount: money.optional(), keepHold: omittedIfEmpty(z.boolean()) }),
  reauthorizeSession: change.extend({ psp: psp.optional() }),
  cancelSession: change,
  refundSession: change
    .extend({ ...refundFields, reason: text(0, 500, { multiline: true }), destination })
    .transform(withSize),
  previewRefund: read.extend(refundFields).transform(withSize),
  retryLeg: changeLeg,
  resolveLeg: changeLeg
    .extend({
      note: noteField,
      operationId: text(0, 64),
      outcome: choice({
        [OperationOutcome.UNSPECIFIED]: undefined,
        [OperationOutcome.SUCCEEDED]: 'SUCCEEDED',
        [OperationOutcome.NOT_EXECUTED]: 'NOT_EXECUTED',
      }),
      providerReference: text(0, 255).trim(),
      againstEvidence: omittedIfEmpty(z.array(text(1, 500)).max(50, 'must have at most 50 entries')),
      amount: money.optional(),
      moveToLegId: omittedIfEmpty(text(0, 64)),
      replaceCard: omittedIfEmpty(z.boolean()),
    })
    .refine(
      ({ operationId, moveToLegId, replaceCard }) =>
        [operationId, moveToLegId, replaceCard].filter(Boolean).length <= 1,
      {
        path: ['move_to_leg_id'],
        error: 'or replace_card or operation_id may be given, but only one of them',
      },
    )
    .refine(({ operationId, outcome }) => (operationId === '') === (outcome === undefined), {
      path: ['outcome'],
      error: 'and operation_id go together',
    }),
  getSession: read,
  awaitSession: read.extend({ timeout: duration(0, MINUTE, MINUTE / 2) }),
  listSessions: z
    .object({
      pageSize: z
        .number()
        .min(0, 'must not be negative')
        .transform((size) => Math.min(size || 50, 200)),
      pageToken: z.string().regex(/^(ses_[0-9a-f]{32})?$/, 'must be the next_page_token of an earlier reply'),
      orderReference: text(0, 255),
      status: z.enum(statuses, 'is not a value that this field takes'),
      merchantId: text(0, 64).trim(),
      provider: text(0, 64).trim().toLowerCase(),
      createdAfter: time.optional(),
      createdBefore: time.optional(),
      updatedAfter: time.optional(),
      minAmount: bound.optional(),
      maxAmount: bound.optional(),
    })
    .refine(({ minAmount, maxAmount }) => !minAmount || !maxAmount || minAmount.currency === maxAmount.currency, {
      path: ['maxAmount'],
      error: 'must be in the currency of min_amount',
    }),
  checkGiftCard: z.object({ giftCard, buyer: DETAIL_FIELDS.buyer }),
};

export type Parsed<Rpc extends keyof typeof REQUESTS> = z.output<(typeof REQUESTS)[Rpc]>;
