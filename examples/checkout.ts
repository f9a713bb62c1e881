/** Pays 100.00 EUR with a gift card and a card. Usage: checkout.ts ORDER GIFT_CARD_NUMBER PIN */
import { connect, LegatoError, SessionStatus } from 'legato/client';

const [order, number, pin] = process.argv.slice(2);
const { LEGATO_ADDRESS: address = '127.0.0.1:7400', LEGATO_API_KEY: apiKey = '' } = process.env;
const legato = connect({ address, apiKey });

try {
  const reply = await legato.pay({
    // The same key gets the same reply, so a second run takes nothing. A real shop stores a random key with the order.
    idempotencyKey: `checkout-${order}`,
    orderReference: order,
    amount: { minorUnits: 10_000n, currency: 'EUR' },
    giftCards: [{ provider: 'square', number, pin }],
    psp: { provider: 'stripe', paymentMethod: 'pm_card_visa', returnUrl: 'https://shop.example/back' },
  });
  const { session } = await legato.awaitSession({ sessionId: reply.session?.id });
  console.log(session?.status === SessionStatus.COMPLETED ? `Paid ${order}` : `Next: ${session?.nextAction}`);
} catch (error) {
  if (!(error instanceof LegatoError)) throw error;
  console.error(`${error.reason || error.code}: ${error.message}`);
  process.exitCode = 1;
} finally {
  legato.close();
}
