/** The unfinished work that a fixture holds. Each order is of 100.00 EUR, with 40.00 from a gift card. */
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { CaptureMode, OperationStatus, type Part, type PayRequest, type Session } from '@legato/client';
import * as adminApi from '@legato/contracts/admin/admin_service';
import { backOffice, genericFile } from '../e2e/back-office.ts';
import { about, CHALLENGED, DECLINED, eur, type Harness, newOrder, sessionOf, until, VISA } from '../e2e/harness.ts';

export interface Payment {
  readonly id: string;
  readonly card: IssuedCard;
  readonly idempotencyKey: string;
  readonly orderReference: string;
}

type Name =
  | 'collecting'
  | 'challenged'
  | 'held'
  | 'unknown'
  | 'unsent'
  | 'refunding'
  | 'owing'
  | 'unheard'
  | 'missettled';

export interface InFlight {
  readonly payments: Readonly<Record<Name, Payment>>;
}

/** Dated in the past, so that it claims to cover no other payment. */
export function settlementOf({ legs }: Session, gross: string): string {
  return genericFile(`line-1,capture,${legs[0]?.providerReference},EUR,${gross},0,2020-01-02T10:00:00Z,`);
}

export async function leaveInFlight(shop: Harness): Promise<InFlight> {
  const { sandbox, merchant } = shop;
  const admin = shop.operator.service(adminApi.AdminServiceService, adminApi);
  const office = backOffice(shop);
  const read = ({ id }: Payment): Promise<Session> => sessionOf(merchant.getSession({ sessionId: id }));
  const refund = (payment: Payment, amount: number): Promise<Session> =>
    sessionOf(merchant.refundSession({ ...about(payment), amount: eur(amount) }));

  async function pay(request: Part<PayRequest> = {}, issuer = 'square'): Promise<Payment> {
    const { idempotencyKey, orderReference } = newOrder();
    const card = await sandbox.issue(issuer, 4000);
    const { id } = await shop.pay({ idempotencyKey, orderReference, giftCards: [card], psp: VISA, ...request });
    return { id, card, idempotencyKey, orderReference };
  }

  const missettled = await pay();
  await office.rebuildView({});
  await office.importFile('square', settlementOf(await read(missettled), '4.00'));

  const unheard = await pay();
  const collecting = await pay({ psp: DECLINED });
  const challenged = await pay({ psp: CHALLENGED });
  const held = await pay({ captureMode: CaptureMode.MANUAL });

  const refunding = await pay();
  await sandbox.fault('stripe', 'refund', 'pending');
  await refund(refunding, 10_000);
  await until('the refund is pending', async () =>
    (await read(refunding)).legs[1]?.operations.some(({ status }) => status === OperationStatus.PENDING),
  );

  const owing = await pay();
  await sandbox.expire(owing.card);
  await shop.settled({ session: await refund(owing, 4000) });

  await sandbox.fault('titreo', 'debit', 'lose_reply');
  const unknown = await pay({}, 'titreo');

  const unsent = await pay();
  await admin.setProviderPaused({ name: 'square', paused: true });
  await refund(unsent, 4000);

  await sandbox.fault('stripe', 'webhook', 'garble', { times: 1000 });
  const dashboard = { provider: 'stripe', reference: (await read(unheard)).legs[1]?.providerReference, amount: 2500 };
  const { reference } = await sandbox.call<{ reference: string }>('POST', 'refunds', dashboard);
  await until('its webhook is a dead letter', async () =>
    (await admin.listDeadLetters({})).letters.some(({ body }) => body.includes(reference)),
  );

  return { payments: { collecting, challenged, held, unknown, unsent, refunding, owing, unheard, missettled } };
}
