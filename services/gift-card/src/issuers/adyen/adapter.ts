/** Gift cards that Adyen processes. A debit is a payment that is captured at once, and a credit is its reversal or refund. */
import { fromWire, limits, wireAmount } from '@legato/adyen/amounts';
import type { AdyenApi } from '@legato/adyen/api';
import { ourReference } from '@legato/adyen/references';
import { isNotEnabled, paymentRefusal } from '@legato/adyen/refusals';
import { readReply } from '@legato/adyen/replies';
import { giveBack, type Merchant, pay, SHARED_ABILITIES } from '@legato/adyen/verbs';
import { UNREADABLE } from '@legato/operations/outcomes';
import type { Abilities } from '@legato/operations/provider';
import { z } from 'zod';
import type { Issuer, Reading } from '../issuer.ts';

export interface Programme extends Merchant {
  /** Adyen's name for the card's processor, such as `givex`. */
  readonly brand: string;
  /** A balance check must name one. */
  readonly currency: string;
}

/** A cancel cannot undo what is captured, so a debit in doubt is replayed, or told by webhook, and then refunded. */
const ABILITIES: Abilities = { ...SHARED_ABILITIES, holdMs: 0, partialCapture: false };

const balanceCheck = z.object({
  resultCode: z.enum(['Success', 'NotEnoughBalance', 'Failed']),
  balance: wireAmount.optional(),
  transactionLimit: wireAmount.optional(),
  refusalReason: z.string().default(''),
});

export function createAdyenGift(api: AdyenApi, { merchantAccount, returnUrl, brand, currency }: Programme): Issuer {
  return {
    abilities: ABILITIES,
    limits,
    async read({ number, pin }) {
      const paymentMethod = { type: brand, number, ...(pin && { cvc: pin }) };
      const answer = await api.checkBalance({ merchantAccount, paymentMethod, amount: { value: 1, currency } });
      const reading = readReply(answer, balanceCheck, (body) => readBalance(body, currency));
      const isWrong =
        reading.result === 'not_executed' && reading.reason === 'invalid_payment_method' && !isNotEnabled(reading.code);
      return isWrong ? { result: 'not_found' } : reading;
    },
    debit(request) {
      const { number, pin } = request.payment.tender;
      return pay(api, request, {
        merchantAccount,
        returnUrl,
        reference: ourReference('gift', 'DEBIT', request),
        paymentMethod: { type: 'giftcard', brand, number, ...(pin && { cvc: pin }) },
        captureDelayHours: 0,
      });
    },
    refund: (request) => giveBack(api, merchantAccount, 'gift', request),
  };
}

function readBalance(body: z.output<typeof balanceCheck>, currency: string): Reading {
  if (body.resultCode === 'Failed') {
    const reason = paymentRefusal(body.refusalReason);
    const balance = { minorUnits: 0, currency };
    if (reason === 'card_expired') return { result: 'found', state: 'expired', balance };
    if (reason === 'card_blocked') return { result: 'found', state: 'blocked', balance };
    return reason === 'provider_refused' ? { result: 'unknown', code: 'issuer_unavailable' } : { result: 'not_found' };
  }
  if (!body.balance) return UNREADABLE;
  // No more than its limit can be taken from a card in one payment.
  const limit = body.transactionLimit?.currency === body.balance.currency ? body.transactionLimit.value : Infinity;
  const balance = fromWire({ ...body.balance, value: Math.min(body.balance.value, limit) });
  return balance ? { result: 'found', state: 'active', balance } : UNREADABLE;
}
