import type { AdyenApi } from '@legato/adyen/api';
import { eventReader, trimItem } from '@legato/adyen/events';
import { createAdyenGiftModel } from '@legato/sandbox/adyen/gift-model';
import { MERCHANT_ACCOUNT as merchantAccount } from '@legato/sandbox/adyen/state';
import type { Params } from '@legato/sandbox/models';
import { expect, it } from 'vitest';
import { createAdyenGift } from './adapter.ts';

const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });

it.for([
  { what: 'all of a debit before its capture', amount: 4000, at: 0, result: 'succeeded', balance: 4000 },
  { what: 'all of a debit after it', amount: 4000, at: 60_000, result: 'succeeded', balance: 4000 },
  { what: 'a part after it', amount: 1000, at: 60_000, result: 'succeeded', balance: 1000 },
  { what: 'nothing of a part before it, and says so', amount: 1000, at: 0, result: 'refused', balance: 0 },
])('gives back $what', async ({ amount, at, result, balance }) => {
  const model = createAdyenGiftModel({ captureLagMs: 60_000 });
  const tender = { number: '6036280000000000', pin: '1234' };
  model.issueCard({ ...tender, balance: 4000, currency: 'EUR' }, 0);
  const post = async (path: string, params: object, now: number) =>
    ({
      kind: 'reply',
      ...model.handle({ method: 'POST', path: `/v72/payments${path}`, params: params as Params }, now),
    }) as const;
  const api: Partial<AdyenApi> = {
    pay: (params) => post('', params, 0),
    refund: (payment, params) => post(`/${payment}/refunds`, params, at),
    cancelOrRefund: (payment, params) => post(`/${payment}/reversals`, params, at),
  };
  const programme = { merchantAccount, returnUrl: 'https://shop.invalid', brand: 'givex', currency: 'EUR' };
  const adyen = createAdyenGift(api as AdyenApi, programme);
  const leg = {
    legId: 'leg_1',
    sessionId: 's',
    orderReference: 'o',
    amount: eur(4000),
    tender,
    startedAt: 0,
    operations: [],
  };
  const request = (operationId: string, minorUnits: number, reference?: string) => ({
    operationId,
    amount: eur(minorUnits),
    payment: { ...leg, tender: { ...leg.tender, reference: undefined }, reference },
    mayStillLand: false,
  });

  await adyen.debit?.(request('op-1', 4000));
  await adyen.refund(request('op-2', amount, model.entries[0]?.payment));

  const notice = eventReader('gift')(trimItem(model.takeEvents?.().at(-1)?.item as Params).body);
  expect(notice?.reports).toMatchObject([{ kind: 'REFUND', operationId: 'op-2', verdict: { result } }]);
  expect(model.balance(tender.number)).toBe(balance);
});
