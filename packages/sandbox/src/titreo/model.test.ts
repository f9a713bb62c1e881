import { expect, it } from 'vitest';
import { createTitreoModel, type Params } from '../models.ts';

const CARD = { cardNumber: '6000000000001234', pin: '123456' };

function setUp() {
  const model = createTitreoModel();
  model.issueCard({ number: CARD.cardNumber, pin: CARD.pin, balance: 4000, currency: 'EUR' }, 0);
  const call = (method: string, path: string, params?: Params) =>
    model.handle({ method, path, params: { ...CARD, amount: 1000, currency: 'EUR', reference: 'r', ...params } }, 0)
      .body;
  return { model, call };
}

it('credits twice when asked twice', () => {
  const { model, call } = setUp();
  const { transactionId } = call('POST', '/api/Card');
  call('DELETE', '/api/Card', { transactionId });
  call('DELETE', '/api/Card', { transactionId });
  expect(model.books('EUR')).toEqual({ held: 0, captured: 1000, refunded: 2000 });
  expect(call('POST', '/api/Card/Read')).toMatchObject({ code: 0, balance: 5000, dataPrint: 'ACTIVE' });
});

it.each([
  [{ pin: '000000' }, -12],
  [{ cardNumber: '6000000000000000' }, -12],
  [{ amount: 4001 }, -39],
  [{ currency: 'USD' }, -39],
  [{ amount: -1 }, -1],
])('refuses a debit with %j', (params, code) => {
  const { model, call } = setUp();
  expect(call('POST', '/api/Card', params).code).toBe(code);
  expect(model.entries).toEqual([]);
});

it('refuses to credit an expired card, and says why only when it is read', () => {
  const { model, call } = setUp();
  const { transactionId } = call('POST', '/api/Card');
  model.expireCard(CARD.cardNumber);
  expect(call('DELETE', '/api/Card', { transactionId })).toEqual({ code: -39, message: 'PAIEMENT REFUSE' });
  expect(call('POST', '/api/Card/Read')).toMatchObject({ balance: 3000, dataPrint: 'EXPIREE' });
});
