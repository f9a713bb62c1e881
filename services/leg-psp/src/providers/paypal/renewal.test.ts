import { DAY } from '@legato/machine';
import { expect, it } from 'vitest';
import { setUp, START } from './paypal.fixture.ts';

it('reauthorizes once after the honour period, captures the new authorization, and voids the first', async () => {
  const { psp, order, clock, model, faults } = setUp();
  const { request } = await order();
  const holdEndsAt = START + 29 * DAY;
  expect(await psp.authorize(request())).toMatchObject({ result: 'succeeded', holdEndsAt });
  expect(await psp.renew.call(request())).toMatchObject({ result: 'refused', code: 'REAUTHORIZATION_TOO_SOON' });

  clock.now += psp.renew.afterMs;
  const renewal = request();
  faults.set('reauthorize', { kind: 'lost', code: 'timeout' });
  expect(await psp.renew.call(renewal)).toMatchObject({ result: 'unknown' });
  const { operationId } = renewal;
  const sent = { id: operationId, amount: 6000, reference: undefined, sentAt: clock.now, inDoubt: true };
  const found = await psp.lookUp.call({ ...renewal.payment, operations: [{ ...sent, kind: 'RENEW' }] });
  expect(found).toMatchObject({
    reports: [{ kind: 'AUTHORIZE' }, { kind: 'RENEW', operationId, verdict: { result: 'succeeded', holdEndsAt } }],
  });
  clock.now += 4 * DAY;
  expect(await psp.renew.call(renewal)).toMatchObject({ result: 'succeeded' });

  expect(await psp.capture({ ...request(2000), keepsHold: true })).toMatchObject({ result: 'succeeded' });
  expect(await psp.release(request(4000))).toMatchObject({ result: 'succeeded' });
  const booked = model.entries.map(({ kind, amount }) => `${kind} ${amount}`);
  expect(booked).toEqual(['hold 6000', 'renew 6000', 'capture 2000', 'release 4000']);
});
