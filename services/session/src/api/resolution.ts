/** An operator's statement about a leg, held against what else is known. */
import { OperationOutcome } from '@legato/contracts/session-service';
import { Failure, invalid } from '@legato/platform/failure';
import { evidenceOn, needsReference } from '../explain/evidence.ts';
import { balancesOn } from '../rules/legs.ts';
import type { Request } from '../rules/session.ts';
import type { Api } from './context.ts';
import type { Parsed } from './requests.ts';

type Statement = Omit<Parsed<'resolveLeg'>, 'idempotencyKey'>;
type Checks = Pick<Api, 'runtime' | 'findLines'>;

export async function resolution(api: Checks, statement: Statement, operator: string): Promise<Request> {
  const {
    legId,
    note,
    amount,
    operationId: id,
    outcome,
    providerReference: reference,
    moveToLegId,
    replaceCard,
  } = statement;
  if (outcome) await checkOutcome(api, statement);
  const operation = outcome && { id, succeeded: outcome === 'SUCCEEDED', reference };
  return { type: 'resolve_leg', legId, resolution: { operator, note, amount, operation, moveToLegId, replaceCard } };
}

async function checkOutcome({ runtime, findLines }: Checks, statement: Statement): Promise<void> {
  const { sessionId, legId, operationId, outcome, providerReference: reference, againstEvidence = [] } = statement;
  const session = (await runtime.read(sessionId))?.state;
  const leg = session?.legs.find(({ id }) => id === legId);
  const operation = leg?.summary?.operations.find(({ id }) => id === operationId);
  // The session's rules refuse a statement about anything else.
  if (!outcome || !session || !leg || !operation || !balancesOn(leg).questions.includes(operationId)) return;

  const succeeded = outcome === 'SUCCEEDED';
  if (succeeded && !reference && needsReference(leg, operation)) {
    throw invalid({
      field: 'provider_reference',
      description: 'is required: without it, this could never be refunded',
    });
  }
  const evidence = await evidenceOn(findLines, session, leg, operation);
  const lines = evidence.filter(({ against }) => against === OperationOutcome.NOT_EXECUTED);
  const isOtherReference = succeeded && reference && !lines.some((line) => line.providerReference === reference);
  const opposed = evidence.filter(
    (one) =>
      one.against === OperationOutcome[outcome] || (isOtherReference && one.providerReference && lines.includes(one)),
  );
  const unnamed = opposed.filter(({ id }) => !againstEvidence.includes(id));
  if (unnamed.length === 0) return;
  const ids = unnamed.map(({ id }) => id).join(', ');
  throw new Failure(
    'FAILED_PRECONDITION',
    'AGAINST_EVIDENCE',
    `${unnamed.map(({ summary }) => summary).join(' ')} To state otherwise, name that evidence: ${ids}.`,
    { metadata: { evidence: ids } },
  );
}
