import { CaptureMode, type Session } from '@legato/client';
import { expect, it, onTestFinished } from 'vitest';
import { compileCommand } from '../e2e/compiled.ts';
import { about, eur, sessionOf, startHarness, until } from '../e2e/harness.ts';

const PSPS = ['stripe', 'adyen', 'paypal'];

it('ships two parcels with a return between them, though the services are killed in each call', async () => {
  const { main, remove } = await compileCommand();
  onTestFinished(async () => {
    await remove();
  });
  const shop = await startHarness({ mesh: true, main });
  onTestFinished(shop.stop);
  const replicas = shop.stack.mesh!.replicas.filter(({ name }) => name !== 'reconciliation');
  const read = ({ id }: Session) => sessionOf(shop.merchant.getSession({ sessionId: id }));

  /** The provider has each call when its caller dies, and acts on it afterwards. */
  async function crashIn(
    operation: string,
    ask: (provider: string, index: number) => Promise<{ session: Session | undefined }>,
    isDone: (session: Session) => unknown,
  ) {
    for (const provider of PSPS) await shop.sandbox.fault(provider, operation, 'stall');
    const sessions = await Promise.all(PSPS.map((provider, index) => sessionOf(ask(provider, index))));
    const everyOne = (test: typeof isDone) => async () => (await Promise.all(sessions.map(read))).every(test);
    const isSending = ({ legs }: Session) =>
      legs[1]?.operations.some(
        ({ kind, status }) => kind.endsWith(operation.toUpperCase()) && status.endsWith('SENDING'),
      );
    await until(`each ${operation} is on its way`, everyOne(isSending));
    await Promise.all(replicas.map((replica) => replica.restart('SIGKILL')));
    await Promise.all(PSPS.map((provider) => shop.sandbox.resume(provider)));
    await until(`each ${operation} has ended`, everyOne(isDone), 90_000);
    return sessions;
  }

  const cards = await Promise.all(PSPS.map(() => shop.giftCard(4000)));
  const order = { amount: eur(15_000), captureMode: CaptureMode.MANUAL };
  const sessions = await crashIn(
    'authorize',
    (provider, index) =>
      shop.merchant.pay({
        ...order,
        idempotencyKey: provider,
        orderReference: provider,
        giftCards: [cards[index]!],
        psp: { provider, paymentMethod: 'sandbox_ok' },
      }),
    ({ nextAction }) => nextAction.endsWith('CAPTURE'),
  );
  const ship = (total: number, keepHold: boolean) =>
    crashIn(
      'capture',
      (_, index) => shop.merchant.captureSession({ ...about(sessions[index]!), amount: eur(total), keepHold }),
      ({ captureTotal }) => captureTotal?.minorUnits === BigInt(total),
    );
  await ship(7000, true);
  await crashIn(
    'refund',
    (_, index) => shop.merchant.refundSession({ ...about(sessions[index]!), amount: eur(5000) }),
    ({ refunded }) => refunded?.minorUnits === 5000n,
  );
  await ship(12_000, false);

  for (const provider of PSPS) {
    await expect
      .poll(async () => (await shop.entries(provider)).map(({ kind, amount }) => `${kind} ${amount}`), {
        timeout: 30_000,
      })
      .toEqual(['hold 11000', 'capture 3000', 'refund 1000', 'capture 5000', 'release 3000']);
  }
  expect(await shop.balances(...cards)).toEqual([4000, 4000, 4000]);
}, 300_000);
