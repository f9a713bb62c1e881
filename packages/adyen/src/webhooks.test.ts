import { createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import { eventReader } from './events.ts';
import { createWebhooks } from './webhooks.ts';

const [OLD, NEW, OTHER] = ['aa', 'bb', 'cc'].map((byte) => byte.repeat(32)) as [string, string, string];
const { verify, read } = createWebhooks('card', 'Shop', [OLD, NEW]);
const AT = Date.parse('2026-01-01T00:00:00Z');

function signed(fields: { [field: string]: unknown; additionalData?: object } = {}, key = NEW) {
  const item = {
    pspReference: 'MOD',
    originalReference: 'PAY',
    merchantAccountCode: 'Shop',
    merchantReference: 'leg_1.CR.op-1',
    amount: { value: 500, currency: 'EUR' },
    eventCode: 'REFUND',
    success: 'true',
    eventDate: '2026-01-01T01:00:00+01:00',
    ...fields,
  };
  const text = Object.values(item)
    .slice(0, 7)
    .flatMap((value) => (typeof value === 'object' ? Object.values(value) : value));
  const hmacSignature = createHmac('sha256', Buffer.from(key, 'hex')).update(text.join(':')).digest('base64');
  return { ...item, additionalData: { ...fields.additionalData, hmacSignature } };
}

function deliver(...items: object[]) {
  const notificationItems = items.map((item) => ({ NotificationRequestItem: item }));
  return verify(Buffer.from(JSON.stringify({ notificationItems })), {}, 0);
}

const notice = async (fields: Record<string, unknown>) => read((await deliver(signed(fields)))?.[0]?.body ?? '');

it('takes both keys of a rotation, and nothing else', async () => {
  expect(await deliver(signed({}, OLD), signed({ success: 'false' }))).toMatchObject([
    { id: 'REFUND:MOD:true' },
    { id: 'REFUND:MOD:false' },
  ]);
  expect(await deliver(signed(), signed({}, OTHER))).toBeUndefined();
  expect(await deliver({ ...signed(), amount: { value: 501, currency: 'EUR' } })).toBeUndefined();
  expect(await deliver({ ...signed(), additionalData: {} })).toBeUndefined();
  expect(await deliver()).toBeUndefined();
  expect(await verify(Buffer.from('<xml/>'), {}, 0)).toBeUndefined();
});

it('leaves out other merchant accounts, gift cards and other events', async () => {
  expect(await deliver(signed({ merchantAccountCode: 'Other' }))).toEqual([]);
  expect(await notice({ merchantReference: 'leg_1.GR.op-1' })).toBeUndefined();
  expect(await notice({ eventCode: 'REPORT_AVAILABLE' })).toBeUndefined();
});

it("does not store the card's digits", async () => {
  const card = { reason: '0001:4321:03/2030', additionalData: { cardSummary: '4321' } };
  const events = await deliver(signed({ eventCode: 'AUTHORISATION', ...card }));
  expect(events?.[0]?.body).not.toContain('4321');
});

it('does not take a refund in the Customer Area for the authorization whose reference it echoes', async () => {
  expect(await notice({ merchantReference: 'leg_1.CA.op-1' })).toMatchObject({
    legId: 'leg_1',
    reports: [{ kind: 'REFUND', operationId: undefined, verdict: { result: 'succeeded', reference: 'MOD' } }],
  });
});

it('dates a failure after its success, whatever date that bears', async () => {
  expect(await notice({})).toMatchObject({ reports: [{ operationId: 'op-1', at: 0 }] });
  expect(await notice({ eventCode: 'REFUND_FAILED' })).toMatchObject({
    reports: [{ operationId: 'op-1', verdict: { result: 'refused' }, at: AT + 999 }],
  });
});

it.for([
  ['Transaction not found', 'NOT_FOUND'],
  ['Transaction is expired', 'DONE'],
  ['Operation not available', 'REFUSED'],
])('reads a technical cancel that fails with "%s" as %s', async ([reason, state]) => {
  const found = await notice({ eventCode: 'TECHNICAL_CANCEL', success: 'false', reason });
  expect(found?.reports).toEqual([{ about: 'reversal', state, at: AT }]);
});

it.for(['CAPTURE', 'REFUND'])('tells a retried %s from a copy of the first', async (eventCode) => {
  const reasons = ['', 'Transaction Recaptured', 'Transaction Auto-recaptured'];
  const events = await deliver(...reasons.map((reason) => signed({ eventCode, reason })));
  const first = `${eventCode}:MOD:true`;
  expect(events?.map(({ id }) => id)).toEqual([first, `${first}:retried`, `${first}:retried`]);
});

it.for([
  ['card', 'refund', 'true', [{ kind: 'REFUND', verdict: { result: 'succeeded' } }]],
  ['card', 'cancel', 'true', [{ about: 'hold_ended' }]],
  ['card', 'cancel', 'false', []],
  ['gift', 'refund', 'true', [{ kind: 'REFUND', verdict: { result: 'succeeded' } }]],
  ['gift', 'cancel', 'true', [{ kind: 'REFUND', verdict: { result: 'succeeded' } }]],
] as const)("reads another system's reversal of a %s as a %s (%s)", async ([product, action, success, reports]) => {
  const additionalData = { 'modification.action': action };
  const events = await deliver(
    signed({ eventCode: 'CANCEL_OR_REFUND', merchantReference: 'x', success, additionalData }),
  );
  expect(eventReader(product)(events?.[0]?.body ?? '')).toMatchObject({ reference: 'PAY', reports });
});

it.for(['gift', 'terminal'] as const)(
  'reinstates a re-captured %s payment, and reports no capture',
  async (product) => {
    const merchantReference = `leg_1.${product === 'gift' ? 'G' : 'T'}D.op-1`;
    const events = await deliver(signed({ eventCode: 'CAPTURE', merchantReference, reason: 'Transaction Recaptured' }));
    expect(eventReader(product)(events?.[0]?.body ?? '')?.reports).toMatchObject([{ kind: 'TAKE_BACK', state: 'WON' }]);
  },
);

it.for([
  ['REFUND_FAILED', 'true', AT + 999 + 11 * 86_400_000],
  ['REFUNDED_REVERSED', 'true', undefined],
  ['REFUND', 'false', undefined],
] as const)('expects a retry by Adyen only of what the scheme rejected: %s %s', async ([eventCode, success, until]) => {
  const [report] = (await notice({ eventCode, success }))?.reports ?? [];
  expect(report).toMatchObject({ verdict: { result: 'refused' } });
  expect((report as { verdict: { mayBeRetriedUntil?: number } }).verdict.mayBeRetriedUntil).toBe(until);
});

it('names no dispute for a stage that names only the payment, and passes its currency on', async () => {
  const bare = { eventCode: 'SECOND_CHARGEBACK', merchantReference: 'x', pspReference: 'PAY', originalReference: '' };
  const found = await notice({ ...bare, amount: { value: 4949, currency: 'USD' } });
  expect(found).toMatchObject({ reference: 'PAY', reports: [{ amount: { minorUnits: 4949, currency: 'USD' } }] });
  expect(found?.reports[0]).not.toHaveProperty('reference');
  expect(await notice({ eventCode: 'CHARGEBACK' })).toMatchObject({ reports: [{ reference: 'MOD' }] });

  const two = await deliver(signed(bare), signed({ ...bare, amount: { value: 1, currency: 'EUR' } }));
  expect(new Set(two?.map(({ id }) => id)).size).toBe(2);
});

it.for(['card', 'gift', 'terminal'] as const)('keeps a %s chargeback whose leg it cannot tell', async (product) => {
  const events = await deliver(signed({ eventCode: 'CHARGEBACK', merchantReference: 'x' }));
  expect(eventReader(product)(events?.[0]?.body ?? '')).toMatchObject({ reference: 'PAY', reports: [{}] });
});

it.for([
  ['AUTHORISATION', [{ kind: 'DEBIT', operationId: 'op-1' }]],
  ['OFFER_CLOSED', [{ kind: 'DEBIT', operationId: 'op-1' }]],
  ['CAPTURE', []],
  ['CANCELLATION', [{ kind: 'REFUND', operationId: undefined }]],
] as const)('reads %s of a payment that has no hold', async ([eventCode, reports]) => {
  expect(await notice({ eventCode, merchantReference: 'leg_1.CD.op-1' })).toMatchObject({ reports });
});

it('names what it cannot read', async () => {
  await expect(notice({ eventCode: 'CANCEL_OR_REFUND', merchantReference: 'x' })).rejects.toThrow(
    /modification.action/,
  );
  await expect(notice({ eventDate: 'soon' })).rejects.toThrow(/eventDate/);
  await expect(notice({ amount: { value: 150, currency: 'ISK' } })).rejects.toThrow(/150 ISK/);
});
