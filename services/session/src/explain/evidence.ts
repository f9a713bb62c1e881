/** What is known of an operation in doubt, besides what its provider has answered. */
import type { Evidence } from '@legato/contracts/admin/explain_service';
import { type FindLinesRequest, type FoundLine, ViewServiceService } from '@legato/contracts/audit-service';
import type { OperationSnapshot } from '@legato/contracts/leg';
import { operationNoun } from '@legato/contracts/plain-words';
import { OperationOutcome } from '@legato/contracts/session-service';
import { SECOND } from '@legato/machine';
import { formatMoney } from '@legato/money';
import type { Peer } from '@legato/platform/grpc/peer';
import type { Session, SessionLeg } from '../rules/session.ts';

export type FindLines = (request: FindLinesRequest) => Promise<FoundLine[]>;

const { SUCCEEDED, NOT_EXECUTED } = OperationOutcome;

export function lineFinder(reconciliation: Peer): FindLines {
  const options = { timeoutMs: 3 * SECOND, parent: undefined };
  return async (request) => (await reconciliation.call(ViewServiceService.findLines, request, options)).lines;
}

/** A refund names the payment by the provider's id, which a lost reply would have brought. */
export function needsReference({ summary }: SessionLeg, { kind }: OperationSnapshot): boolean {
  return (kind === 'DEBIT' || kind === 'AUTHORIZE' || kind === 'CAPTURE') && !summary?.providerReference;
}

export async function evidenceOn(
  findLines: FindLines,
  { currency }: Session,
  { id: legId, tender: { account } }: SessionLeg,
  { kind, phase, amount, createdAt }: OperationSnapshot,
): Promise<Evidence[]> {
  const isSettled = kind === 'DEBIT' || kind === 'CAPTURE' || kind === 'REFUND';
  const lines = isSettled ? await findLines({ account, legId, amount, currency, since: createdAt }) : [];
  const wasReversed = phase.is === 'REVERSING' || phase.is === 'IRREVERSIBLE';
  const [doing, undoing] = kind === 'REFUND' ? ['refund', 'refund_reversal'] : ['capture', 'capture_reversal'];
  const made = lines.filter((line) => line.kind === doing);
  const undone = lines.filter(
    (line) =>
      (line.kind === undoing || (line.kind === 'refund' && kind !== 'REFUND')) &&
      (wasReversed || made.some(({ reference }) => reference === line.reference)),
  );
  const standing = made.filter((line) => !undone.some(({ reference }) => reference === line.reference));

  function fromLine(
    { id, reference, movement, bookedAt }: FoundLine,
    what: string,
    against: OperationOutcome,
  ): Evidence {
    const providerReference = kind === 'REFUND' ? movement || reference : reference || movement;
    const money = formatMoney({ minorUnits: amount, currency });
    const day = new Date(bookedAt).toISOString().slice(0, 10);
    const summary = `A settlement file of ${account} has a ${what} of ${money} on ${day}, as ${providerReference}, that nothing else accounts for.`;
    return { id: `line:${id}`, summary, against, providerReference };
  }
  const reversal: Evidence = {
    id: 'reversal',
    summary: `Legato has asked ${account} to reverse the ${operationNoun(kind)}, and that may have landed.`,
    against: SUCCEEDED,
    providerReference: '',
  };
  return [
    ...standing.map((line) => fromLine(line, operationNoun(kind), NOT_EXECUTED)),
    ...undone.map((line) => fromLine(line, 'reversal', SUCCEEDED)),
    ...(phase.is === 'REVERSING' ? [reversal] : []),
  ];
}

/** Only where a settlement file gives evidence, and no other source contradicts it. */
export function proposalFrom(
  evidence: readonly Evidence[],
): { outcome: OperationOutcome; reference: string } | undefined {
  const [first, second] = evidence;
  if (!first?.providerReference || evidence.some(({ against }) => against !== first.against)) return undefined;
  if (first.against === SUCCEEDED) return { outcome: NOT_EXECUTED, reference: '' };
  return { outcome: SUCCEEDED, reference: second ? '' : first.providerReference };
}
