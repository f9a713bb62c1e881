import type { Answer } from '@legato/platform/http-client';
import { expect, test } from 'vitest';
import type { Offer } from '../psp.ts';
import type { StripeApi } from './api.ts';
import { vet } from './vetting.ts';

const found = (body: object): Answer => ({ kind: 'reply', status: 200, body });
const failed = (status: number): Answer => ({
  kind: 'reply',
  status,
  body: { error: { type: 'invalid_request_error' } },
});
const token = (type: string, more?: object) => found({ payment_method_preview: { type }, expires_at: 2, ...more });

const OBJECTS: Record<string, Answer> = {
  ctoken_card: token('card'),
  ctoken_ideal: token('ideal'),
  ctoken_klarna: token('klarna'),
  ctoken_sepa: token('sepa_debit'),
  ctoken_boleto: token('boleto'),
  ctoken_used: token('card', { payment_intent: 'pi_1' }),
  ctoken_old: token('card', { expires_at: 1 }),
  ctoken_forbidden: failed(403),
  ctoken_lost: { kind: 'lost', code: 'timeout' },
  pm_saved: found({ type: 'card', customer: 'cus_1' }),
  pm_sepa: found({ type: 'sepa_debit' }),
  cus_2: found({ id: 'cus_2' }),
  cus_gone: found({ id: 'cus_gone', deleted: true }),
};
const retrieve = async (id: string) => OBJECTS[id] ?? failed(404);
const api = {
  retrieveConfirmationToken: retrieve,
  retrievePaymentMethod: retrieve,
  retrieveCustomer: retrieve,
} as StripeApi;

const vetted = (offer: Partial<Offer>, currency = 'EUR') =>
  vet(api, { paymentMethod: '', returnUrl: 'https://shop.example', ...offer }, currency, 1000);

test.for<[Partial<Offer>, string, true?]>([
  [{ paymentMethod: 'ctoken_card', customer: 'cus_2', savePaymentMethod: true }, 'card'],
  [{ paymentData: '{"confirmationToken":{"id":"ctoken_ideal"}}' }, 'ideal', true],
  [{ paymentData: '{"id":"ctoken_sepa","object":"confirmation_token"}', returnUrl: '' }, 'sepa_debit', true],
  [{ paymentData: '{"paymentMethod":{"id":"pm_saved"}}', customer: 'cus_1' }, 'card'],
])('accepts %j', async ([offer, methodType, takesAtOnce]) => {
  expect(await vetted(offer)).toEqual({ result: 'accepted', methodType, takesAtOnce });
});

test.for<[Partial<Offer>, string, RegExp, string?]>([
  [{ paymentData: '{"error":{"code":"incomplete_number"}}' }, 'psp.payment_data', /ConfirmationTokens/],
  [{ paymentData: '{"id":"ctoken_../customers"}' }, 'psp.payment_data', /ConfirmationTokens/],
  [{ paymentMethod: 'ctoken_card', paymentData: '{"id":"ctoken_ideal"}' }, 'psp.payment_data', /for the token/],
  [{ paymentMethod: 'ctoken_unknown' }, 'psp.payment_method', /not known/],
  [{ paymentMethod: 'ctoken_used' }, 'psp.payment_method', /used/],
  [{ paymentMethod: 'ctoken_old' }, 'psp.payment_method', /expired/],
  [{ paymentMethod: 'ctoken_boleto' }, 'psp.payment_method', /types: card/],
  [{ paymentMethod: 'ctoken_ideal' }, 'psp.payment_method', /no USD/, 'USD'],
  [{ paymentMethod: 'pm_sepa' }, 'psp.payment_method', /mandate/],
  [{ paymentMethod: 'ctoken_ideal', returnUrl: '' }, 'psp.return_url', /required/],
  [{ paymentMethod: 'ctoken_klarna' }, 'lines', /required/],
  [{ paymentMethod: 'ctoken_card', savePaymentMethod: true }, 'psp.customer', /required/],
  [{ paymentMethod: 'ctoken_ideal', savePaymentMethod: true, customer: 'cus_2' }, 'psp.save_payment_method', /cards/],
  [{ paymentMethod: 'ctoken_card', customer: 'shopper-1' }, 'psp.customer', /cus_/],
  [{ paymentMethod: 'ctoken_card', customer: 'cus_3' }, 'psp.customer', /not known/],
  [{ paymentMethod: 'ctoken_card', customer: 'cus_gone' }, 'psp.customer', /deleted/],
  [{ paymentMethod: 'pm_saved' }, 'psp.customer', /saved to/],
  [{ paymentMethod: 'pm_saved', customer: 'cus_2' }, 'psp.customer', /saved to/],
])('refuses %j', async ([offer, field, cause, currency]) => {
  expect(await vetted(offer, currency)).toEqual({
    result: 'invalid',
    field,
    description: expect.stringMatching(cause),
  });
});

test.for([
  ['ctoken_forbidden', 'not_executed'],
  ['ctoken_lost', 'unknown'],
])('does not blame the caller for %s', async ([paymentMethod, result]) => {
  expect(await vetted({ paymentMethod })).toMatchObject({ result });
});
