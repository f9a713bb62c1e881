/** A session forgets its buyer, and keeps its money. */
import { type Context, type Decision, NOTHING } from '@legato/machine';
import { Draft } from './draft.ts';
import { balancesOn, hasCompleted, waitingOn } from './legs.ts';
import type { Refusal } from './refusals.ts';
import type {
  GiftCardTender,
  PspChoice,
  PspTender,
  Session,
  SessionLeg,
  SessionShape,
  VaultTokens,
} from './session.ts';

/** Any other token is the provider's own. */
const isVaultToken = (token: string): boolean => /^(?:vault|once)_/.test(token);

/** With those of its fallbacks. */
export function secretsOf(tender: GiftCardTender | PspTender | PspChoice): VaultTokens[] {
  const token = isVaultToken(tender.token) ? tender.token : '';
  if ('fingerprint' in tender) return [{ kind: 'GIFT_CARD', token, dataToken: '' }];
  const own = { kind: 'PSP', token, dataToken: tender.checkout?.dataToken ?? '' } as const;
  return [own, ...('fallbacks' in tender ? tender.fallbacks.flatMap(secretsOf) : [])];
}

/** For tenders that the session lets go of. */
export function noteUnused({ session }: Draft, tenders: readonly Parameters<typeof secretsOf>[0][]): void {
  const secrets = tenders.flatMap(secretsOf).filter(({ token, dataToken }) => token || dataToken);
  if (secrets.length > 0) session.unusedSecrets = [...(session.unusedSecrets ?? []), ...secrets];
}

/** Undefined once nothing about the session is open, so that nobody needs to know who its buyer is. */
export function notErasable(session: Session): Refusal | undefined {
  const hasEnded = hasCompleted(session) || session.status === 'FAILED' || session.status === 'EXPIRED';
  const isOpen = (leg: SessionLeg): boolean =>
    balancesOn(leg).promises.some(({ status }) => !['SUCCEEDED', 'REJECTED', 'MOVED'].includes(status));
  if (hasEnded && waitingOn(session) === 'NOBODY' && !session.legs.some(isOpen)) return undefined;
  const why = hasEnded ? 'money is on its way, owed, in doubt or still held' : `it is ${session.status}`;
  return { reason: 'NOT_AT_REST', message: `The session cannot be erased yet: ${why}.` };
}

export function erase(stored: Session, context: Context): Decision<SessionShape> {
  const refusal = notErasable(stored);
  if (refusal) return { type: 'refusal', refusal };
  // Only a refund can bring new words into a session that was erased.
  if (stored.erasedAt && stored.refunds.every(({ reason }) => reason === '')) return NOTHING;

  const refunds = stored.refunds.map((refund) => ({ ...refund, reason: '' }));
  const draft = new Draft({ ...stored, metadata: {}, refunds, legs: stored.legs.map(blank) }, context);
  const { session } = draft;
  session.erasedAt = session.updatedAt = draft.now;
  session.version++;
  draft.note('erased');
  draft.emit('session.erased');
  return draft.toChange();
}

/** The vault's tokens say nothing, and stay so that a later erasure can still find their rows. */
function blank(leg: SessionLeg): SessionLeg {
  const { tender, summary } = leg;
  const blankChoice = <Choice extends PspChoice>(choice: Choice): Choice => ({
    ...choice,
    token: isVaultToken(choice.token) ? choice.token : '',
    checkout: choice.checkout && { ...choice.checkout, customer: '' },
  });
  return {
    ...leg,
    tender:
      tender.kind === 'GIFT_CARD'
        ? { ...tender, lastFour: '' }
        : { ...blankChoice(tender), returnUrl: '', fallbacks: tender.fallbacks.map(blankChoice) },
    summary: summary && { ...summary, savedPaymentMethod: '' },
  };
}
