/** Reading a payment back: its order, and the disputes of its captures. */
import { HOUR } from '@legato/machine';
import type { LookUpResult, Payment } from '@legato/operations/provider';
import { z } from 'zod';
import type { PspTender } from '../psp.ts';
import type { PayPalApi } from './api.ts';
import * as objects from './objects.ts';
import { readReply, type Reply } from './replies.ts';
import { disputeReport, liveCaptures, orderReports } from './reports.ts';

/** The shortest time for which PayPal is taken to keep an order that has no authorization. */
const ORDER_LIFE_MS = 3 * HOUR;

const disputeList = z.object({ items: z.array(z.object({ dispute_id: objects.id })).default([]) });

/** PayPal forgets an unused order. That is believed only of one that is old enough and not known to have been used. */
export async function fetchOrder(
  api: PayPalApi,
  id: string,
  { startedAt, operations }: Payment<PspTender>,
  now: number,
): Promise<Reply<objects.Order>> {
  const reply = readReply(await api.getOrder(id), objects.order);
  const missing = reply.result === 'rejected' && ['INVALID_RESOURCE_ID', 'RESOURCE_NOT_FOUND'].includes(reply.code);
  const unused = operations.every(({ reference = id }) => reference === id);
  if (!missing || !unused || now - startedAt < ORDER_LIFE_MS) return reply;
  const nothing = {
    invoiceId: undefined,
    actionUrl: undefined,
    authorizations: [],
    authorization: undefined,
    captures: [],
    capture: undefined,
    refunds: [],
  };
  return { result: 'read', value: { id, status: 'VOIDED', ...nothing } };
}

export async function lookUp(api: PayPalApi, payment: Payment<PspTender>, now: number): Promise<LookUpResult> {
  if (payment.reference === undefined) return { result: 'found', reports: [] };
  const order = await fetchOrder(api, payment.reference, payment, now);
  if (order.result !== 'read') return { result: 'unknown', code: order.code };
  const reports = orderReports(order.value, payment.operations);
  for (const capture of liveCaptures(order.value)) {
    const listed = readReply(await api.listDisputes(capture.id), disputeList);
    if (listed.result !== 'read') return { result: 'unknown', code: listed.code };
    // The list does not say who won.
    for (const { dispute_id } of listed.value.items) {
      const dispute = readReply(await api.getDispute(dispute_id), objects.dispute);
      if (dispute.result !== 'read') return { result: 'unknown', code: dispute.code };
      reports.push(disputeReport(dispute.value, order.value.refunds));
    }
  }
  return { result: 'found', reports };
}
