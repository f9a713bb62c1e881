import type { StuckKind } from './leg.ts';

/** What is to be done about each kind of stuck payment, the most urgent first. */
export const REMEDIES: Readonly<Record<StuckKind, string>> = {
  REFUND_WITHOUT_CAPTURE:
    'Money left with no sale behind it. Find who made the refund at the provider, and recover it.',
  MONEY_OWED: 'Retry it, or pay the buyer by other means and resolve it.',
  OUTCOME_UNKNOWN:
    'Pay nothing meanwhile. Legato keeps asking while it has the means. Once it has none, ask the provider and resolve the operation. One that was reversed counts as not executed.',
  STILL_HELD: 'Pay nothing. Retry the release, void the hold at the provider and resolve it, or let it lapse.',
  NOT_SENT:
    'Pay nothing: Legato sends it once it can. Resume the account if it is paused, or find out why it turns requests away.',
  HOLD_PAST_DEADLINE: 'Never capture it. Legato voids it, and the session then reopens for a new authorization.',
  HOLD_LAPSED:
    'Ship nothing more. Reauthorize the session, give it another payment method, or cancel what is left of it.',
  NEVER_CAPTURED: 'Capture the session, or cancel it if the order is abandoned. Legato then voids the hold.',
  REMAINDER_HELD: "Legato voids the remainder. If the provider keeps failing, void it in the provider's dashboard.",
  MISSING_FROM_SETTLEMENT: 'Import any settlement file that is missing. If none has it, claim it from the provider.',
};
