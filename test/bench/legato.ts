import type { IssuedCard } from '@legato/cli/sandbox-control';
import {
  connect,
  fromMs,
  LegatoError,
  type Part,
  type PayRequest,
  type PayResponse,
  SessionStatus,
} from '@legato/client';
import { CARD_SHARE, type Contender, GIFT_SHARE, PAYMENT_METHOD, type Setting } from './terms.ts';

const euros = (minorUnits: number): { minorUnits: bigint; currency: string } => ({
  minorUnits: BigInt(minorUnits),
  currency: 'EUR',
});

export const requestFor = (order: string, card: IssuedCard): Parameters<typeof PayRequest.create>[0] & object => ({
  idempotencyKey: order,
  orderReference: order,
  amount: euros(GIFT_SHARE + CARD_SHARE),
  giftCards: [{ ...card, maxAmount: euros(GIFT_SHARE) }],
  psp: { provider: 'stripe', paymentMethod: PAYMENT_METHOD },
  wait: fromMs(60_000),
});

export function requireCompleted({ session }: PayResponse): true {
  if (session?.status !== SessionStatus.COMPLETED) throw new Error(`${session?.id} is ${session?.status}`);
  return true;
}

export async function start({ endpoints }: Setting): Promise<Contender> {
  const client = connect({ address: endpoints.grpc, apiKey: endpoints.merchantKey });
  /** Undefined for overload. The server renews each connection every two minutes, so a call that this cuts off gets one resend. */
  const offer = (request: Part<PayRequest>, isResend = false): Promise<PayResponse | undefined> =>
    client.pay(request, { retry: false }).catch((error: unknown) => {
      if (!(error instanceof LegatoError)) throw error;
      if (error.reason === 'OVERLOADED') return undefined;
      if (!isResend && /Stream refused|Connection dropped/.test(error.message)) return offer(request, true);
      throw error;
    });

  return async (order, card) => {
    const accepted = await offer(requestFor(order, card));
    return accepted !== undefined && requireCompleted(accepted);
  };
}
