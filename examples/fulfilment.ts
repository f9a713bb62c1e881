/** Ships an order of 150.00 EUR in two parcels. Usage: fulfilment.ts ORDER GIFT_CARD_NUMBER PIN */
import { CaptureMode, connect, type Money, type Session } from 'legato/client';

const [order, number, pin] = process.argv.slice(2);
const { LEGATO_ADDRESS: address = '127.0.0.1:7400', LEGATO_API_KEY: apiKey = '' } = process.env;
const legato = connect({ address, apiKey });
const euros = (whole: number): Money => ({ minorUnits: BigInt(whole * 100), currency: 'EUR' });

/** Waits for the providers, and says how the order stands. */
async function show(step: string, reply: Promise<{ session?: Session }>): Promise<string | undefined> {
  const { session } = await legato.awaitSession({ sessionId: (await reply).session?.id });
  console.log(`${step}: captured ${session?.captureTotal?.minorUnits}, refunded ${session?.refunded?.minorUnits}`);
  return session?.id;
}

try {
  const sessionId = await show(
    'Ordered',
    legato.pay({
      idempotencyKey: `${order}-pay`,
      orderReference: order,
      amount: euros(150),
      captureMode: CaptureMode.MANUAL,
      giftCards: [{ provider: 'square', number, pin }],
      psp: { provider: 'stripe', paymentMethod: 'pm_card_visa' },
    }),
  );
  const step = (name: string): { sessionId?: string; idempotencyKey: string } => ({
    sessionId,
    idempotencyKey: `${order}-${name}`,
  });
  await show('First parcel', legato.captureSession({ ...step('parcel-1'), amount: euros(70), keepHold: true }));
  await show('A return', legato.refundSession({ ...step('return-1'), amount: euros(20) }));
  await show('Last parcel', legato.captureSession({ ...step('parcel-2'), amount: euros(120) }));
} finally {
  legato.close();
}
