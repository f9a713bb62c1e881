import { eventReader, trimItem } from '@legato/adyen/events';
import { createNexo } from '@legato/leg-psp/providers/nexo/adapter';
import { timing } from '@legato/leg-psp/providers/nexo/index';
import type { Psp, PspTender } from '@legato/leg-psp/providers/psp';
import { MINUTE } from '@legato/machine';
import type { Payment, Verb } from '@legato/operations/provider';
import { createNexoModel, type Params } from '@legato/sandbox/models';
import { jsonApi, type Rig } from './rig.ts';

const AWKWARD = [
  'sandbox_aac',
  'sandbox_partial',
  'sandbox_busy',
  'sandbox_slow',
  'sandbox_slow',
  'sandbox_unattended',
  'sandbox_offline',
  'sandbox_unplugged',
];

/** Sends some of the buyers with a good card to an awkward terminal, by the last digit of their leg's id. */
function seat(payment: Payment<PspTender>): Payment<PspTender> {
  const paymentMethod = AWKWARD[payment.legId.charCodeAt(payment.legId.length - 1) % 16];
  if (!paymentMethod || payment.tender.paymentMethod !== 'sandbox_ok') return payment;
  return { ...payment, tender: { ...payment.tender, paymentMethod } };
}

function seated(adapter: Psp): Psp {
  const { debit, refund, reverse, lookUp } = adapter as Required<Psp>;
  const at =
    (verb: Verb<PspTender>): Verb<PspTender> =>
    (request) =>
      verb({ ...request, payment: seat(request.payment) });
  return {
    ...adapter,
    debit: at(debit),
    refund: at(refund),
    reverse: { ...reverse, call: at(reverse.call) },
    lookUp: { ...lookUp, call: (payment) => lookUp.call(seat(payment)) },
  };
}

const nexo: Rig = {
  kind: 'psp',
  createModel: () => createNexoModel(),
  connect: (send, { serials, clock }) =>
    seated(createNexo(jsonApi(send), { saleId: 'Legato', refundsByWebhook: true, serials, now: () => clock.now() })),
  webhooks: { trim: ({ item }) => [trimItem(item as Params)], read: eventReader('terminal') },
  timing,
  maxLatenessMs: 3 * MINUTE,
  showsMeddling: true,
};

export const rigs: Readonly<Record<string, Rig>> = { nexo };
