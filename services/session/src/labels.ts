import type { TraceContext } from '@legato/machine';
import type { Labels } from '@legato/platform/telemetry';

export function sessionLabels(
  { id, orderReference }: { readonly id: string; readonly orderReference: string },
  { idempotencyKey }: TraceContext,
  legId?: string,
): Labels {
  return {
    'legato.session_id': id,
    'legato.order_reference': orderReference,
    'legato.idempotency_key': idempotencyKey,
    'legato.leg_id': legId,
  };
}
