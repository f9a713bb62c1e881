/** Public: a `legato.events.v1.PaymentEvent` for everything that happens to a session. */
export const PAYMENTS_TOPIC = 'legato.payments.v1';

/** Internal: a `legato.leg.v1.LegSnapshot` after every change to a leg. */
export const LEGS_TOPIC = 'legato.legs.v1';
