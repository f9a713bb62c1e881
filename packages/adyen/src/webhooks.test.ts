import { createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import { createWebhooks } from './webhooks.ts';

const [OLD, NEW, OTHER] = ['aa', 'bb', 'cc'].map((byte) => byte.repeat(32)) as [string, string, string];
const { verify, read } = createWebhooks('card', 'Shop', [OLD, NEW]);
const AT = Date.parse('2026-01-01T00:00:00Z');

function signed(fields: object = {}, key = NEW) {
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
  return { ...item, additionalData: { hmacSignature } };
}

function deliver(...items: object[]) {
  const notificationItems = items.map((item) => ({ NotificationRequestItem: item }));
  return verify(Buffer.from(JSON.stringify({ notificationItems })), {}, 0);
}

const notice = async (fields: object) => read((await deliver(signed(fields)))?.[0]?.body ?? '');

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
  const events = await deliver(signed({ eventCode: 'AUTHORISATION', reason: '0001:4321:03/2030' }));
  expect(events?.[0]?.body).not.toContain('4321');
});

it('does not take a refund in the Customer Area for the authorization whose reference it echoes', async () => {
  expect(await notice({ merchantReference: 'leg_1.CA.op-1' })).toMatchObject({
    legId: 'leg_1',
    reports: [{ kind: 'REFUND', operationId: undefined, verdict: { result: 'succeeded', reference: 'MOD' } }],
  });
});

it('dates a failure after a success of the same second', async () => {
  expect(await notice({})).toMatchObject({ reports: [{ operationId: 'op-1', at: AT }] });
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

it('names what it cannot read', async () => {
  await expect(notice({ eventDate: 'soon' })).rejects.toThrow(/eventDate/);
  await expect(notice({ amount: { value: 150, currency: 'ISK' } })).rejects.toThrow(/150 ISK/);
});
