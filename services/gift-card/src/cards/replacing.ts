/** ReplacementService: the new cards with which a session pays a debt or a refund. */
import type { ReplacementServiceService } from '@legato/contracts/leg-service';
import { isCurrency } from '@legato/money';
import { Failure } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { issueForLeg } from '../issuers/house/adapter.ts';
import { type Cards, requireAccount, usualExpiry } from './context.ts';

export function replacementHandlers(cards: Cards): Handlers<ReplacementServiceService> {
  return {
    checkReplacement: {
      access: ['session'],
      async handle({ merchantId, currency }) {
        requireAccount(cards, merchantId);
        if (isCurrency(currency)) return {};
        throw new Failure('FAILED_PRECONDITION', 'NO_OWN_ISSUER', `No card can be issued in ${currency}.`);
      },
    },
    issueReplacement: {
      access: ['session'],
      // The debt is settled by now, so the card is issued even if the account has been removed since the check.
      async handle({ id, merchantId, currency, amount: minorUnits, sessionId, legId }, { activity }) {
        activity.label({ 'legato.session_id': sessionId, 'legato.leg_id': legId });
        const terms = { amount: { minorUnits, currency }, expiresAt: usualExpiry(cards.accountOf(merchantId)) };
        return { cardId: await issueForLeg(cards.ledger, { id, merchantId, sessionId, legId, ...terms }) };
      },
    },
  };
}
