// What a payment asks of the buyer's browser, and the details with which that comes back.
import { asObject, asText, ok, type Params, parseJsonObject, type WireReply } from '../wire.ts';
import { type Call, reject, showResult } from './checkout.ts';
import { conclude, refuse } from './lifecycle.ts';
import { REFUSED } from './methods.ts';
import { finishChallenge } from './out-of-band.ts';
import type { AdyenState, Payment } from './state.ts';

/** Stands in for the opaque values that Adyen hands out, and finds the payment again. */
const PREFIX = 'result-';
const sealed = ({ id }: Payment): string => PREFIX + id;

/** The answer about a payment, finished or not. */
export function showPayment(payment: Payment, challengeUrl: string): WireReply {
  const { id, reference, status, returnUrl, course } = payment;
  const { step, type: paymentMethodType = 'scheme' } = course;
  if (status !== 'challenged' || !step) return showResult(payment);

  const url = `${challengeUrl}/${id}`;
  const paymentData = sealed(payment);
  const ask = (resultCode: string, action: Params): WireReply =>
    ok({ resultCode, action: { paymentMethodType, ...action } });
  switch (step) {
    case 'collection':
      return ok({ resultCode: 'Received', pspReference: id, merchantReference: reference });
    case 'redirect':
      return ask('RedirectShopper', { type: 'redirect', method: 'GET', url });
    case 'post': {
      const data = { MD: paymentData, PaReq: btoa(id), TermUrl: returnUrl };
      return ask('RedirectShopper', { type: 'redirect', method: 'POST', url, data });
    }
    case 'qrCode':
      return ask('Pending', { type: 'qrCode', qrCodeData: url, paymentData });
    case 'fingerprint':
    case 'challenge': {
      const token = btoa(JSON.stringify({ threeDSServerTransID: id }));
      const action = { type: 'threeDS2', subtype: step, token, paymentData, authorisationToken: paymentData };
      return ask(step === 'fingerprint' ? 'IdentifyShopper' : 'ChallengeShopper', action);
    }
  }
}

/** Where the challenge page sends the buyer afterwards. */
export function wayBack(payment: Payment): string {
  const back = new URL(payment.returnUrl);
  const details =
    payment.course.step === 'post'
      ? { MD: sealed(payment), PaRes: btoa(payment.id) }
      : { redirectResult: sealed(payment) };
  for (const [name, value] of Object.entries(details)) back.searchParams.set(name, value);
  return back.href;
}

const invalid = (): never => reject('14_018', 'Invalid payload provided');

/** Authorizes a payment whose buyer has passed the challenge, unless that has happened already. */
export function submitDetails(state: AdyenState, { params, twist }: Call, challengeUrl: string): WireReply {
  const details = asObject(params.details) ?? {};
  const { redirectResult, MD, PaRes, payload, threeDSResult, 'threeds2.fingerprint': fingerprint } = details;
  const result = parseJsonObject(Buffer.from(asText(threeDSResult) ?? '', 'base64').toString());
  const token = redirectResult ?? (PaRes && MD) ?? result?.authorisationToken ?? params.paymentData;
  const [, id = ''] = asText(token)?.split(PREFIX) ?? [];
  const payment = state.payments.get(id) ?? invalid();

  if (payment.status === 'challenged') {
    const { step } = payment.course;
    if (step === 'fingerprint' && fingerprint) payment.course = { ...payment.course, step: 'challenge' };
    // No bank stands behind a native challenge, so the caller's word decides it.
    else if (step === 'challenge' && result)
      finishChallenge(state, id, result.transStatus === 'Y' ? 'approve' : 'fail');
    else invalid();
  } else if (!(redirectResult ?? PaRes ?? payload ?? result)) {
    invalid();
  }
  if (payment.status === 'authenticated') {
    if (twist === 'refuse') refuse(state, payment, REFUSED);
    else conclude(state, payment);
  }
  return showPayment(payment, challengeUrl);
}
