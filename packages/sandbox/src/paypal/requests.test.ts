import { expect, it } from 'vitest';
import { createPayPalModel } from './model.ts';

const eur = (value: string) => ({ currency_code: 'EUR', value });
const mug = { name: 'Mug', quantity: '2', unit_amount: eur('5.00') };
const split = (breakdown: object, item: object = {}) => ({
  amount: { ...eur('10.00'), breakdown },
  items: [{ ...mug, ...item }],
});
const shipped = (address: object) => ({
  shipping: { address: { address_line_1: '1 Main St', country_code: 'US', ...address } },
});

function paypal() {
  const model = createPayPalModel();
  const post = (path: string, params: Record<string, unknown>) =>
    model.handle({ method: 'POST', path: `/v2/checkout/orders${path}`, params }, 0).body;
  const create = (unit: object, more: object = {}) =>
    post('', { intent: 'AUTHORIZE', purchase_units: [{ amount: eur('10.00'), ...unit }], ...more });
  return { post, create };
}

it.for<[string, object, object?]>([
  ['INVALID_STRING_LENGTH', { description: '' }],
  ['INVALID_STRING_LENGTH', { description: 'é'.repeat(64) }],
  ['INVALID_STRING_LENGTH', { soft_descriptor: 'x'.repeat(23) }],
  ['INVALID_PARAMETER_SYNTAX', split({}, { quantity: '0' })],
  ['MISSING_REQUIRED_PARAMETER', split({}, { name: undefined })],
  ['INVALID_CURRENCY_CODE', { amount: { currency_code: 'KWD', value: '1' } }],
  ['ITEM_TOTAL_REQUIRED', { items: [mug] }],
  ['ITEM_TOTAL_MISMATCH', split({ item_total: eur('10.00') }, { quantity: '3' })],
  ['TAX_TOTAL_REQUIRED', split({ item_total: eur('10.00') }, { tax: eur('1.00') })],
  ['TAX_TOTAL_MISMATCH', split({ item_total: eur('10.00'), tax_total: eur('1.00') }, { tax: eur('1.00') })],
  ['AMOUNT_MISMATCH', split({ item_total: eur('10.00'), discount: eur('4.00') })],
  ['CANNOT_BE_NEGATIVE', split({ item_total: eur('10.00') }, { unit_amount: eur('-5.00') })],
  ['MULTI_CURRENCY_ORDER', split({ item_total: { currency_code: 'USD', value: '10.00' } })],
  ['CITY_REQUIRED', shipped({})],
  ['POSTAL_CODE_REQUIRED', shipped({ admin_area_2: 'San Jose' })],
  ['SHIPPING_ADDRESS_INVALID', shipped({ admin_area_2: 'San Jose', postal_code: '95131' })],
  [
    'MISSING_SHIPPING_ADDRESS',
    {},
    { payment_source: { paypal: { experience_context: { shipping_preference: 'SET_PROVIDED_ADDRESS' } } } },
  ],
])('refuses an order with %s', ([issue, unit, more]) => {
  expect(paypal().create(unit, more)).toMatchObject({ details: [{ issue }] });
});

it('authorizes an invoice id once', () => {
  const { post, create } = paypal();
  const pay = () =>
    post(`/${String(create({ invoice_id: 'order-1' }).id)}/authorize`, {
      payment_source: { paypal: { vault_id: 'sandbox_ok' } },
    });
  expect([pay(), pay()]).toMatchObject([{ status: 'COMPLETED' }, { details: [{ issue: 'DUPLICATE_INVOICE_ID' }] }]);
});
