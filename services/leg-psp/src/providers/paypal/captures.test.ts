import { expect, it } from 'vitest';
import { setUp, START } from './paypal.fixture.ts';

it('refunds the capture that the leg has booked, though the order has an earlier one', async () => {
  const { psp, order, model } = setUp();
  const { id, request } = await order();
  await psp.authorize(request());
  for (const amount of [1000, 2500]) model.dashboardCapture(id, amount, START);

  const refund = request(2500);
  const { reference } = model.entries.at(-1)!;
  const booked = { id: 'op', kind: 'CAPTURE', amount: 2500, reference, sentAt: START, inDoubt: false } as const;
  const outcome = await psp.refund({ ...refund, payment: { ...refund.payment, operations: [booked] } });
  expect([outcome.result, model.entries.at(-1)]).toMatchObject(['succeeded', { kind: 'refund', amount: 2500 }]);
});
