/** The command lines for a wait's actions. Parts in capitals are for the person to fill in. */
import { type Action, ActionKind } from '@legato/contracts/admin/explain_service';
import { OperationOutcome } from '@legato/contracts/session-service';
import { toDecimal } from '@legato/money';

/** A reference comes from a file, and must not become part of the command. */
const isOneWord = (text: string): boolean => /^\w[\w.:/-]*$/.test(text);

export function commandsFor(action: Action, sessionId: string, legId: string): string[] {
  const { kind, subject, amount, proposedOutcome, proposedReference } = action;
  const resolve = `legato resolve ${sessionId} ${legId}`;
  const outcomes = (success: string): string[] => {
    const both = [`succeeded ${success}`, 'not-executed'];
    if (proposedOutcome === OperationOutcome.NOT_EXECUTED) both.reverse();
    return both.map((outcome) => `${resolve} --operation ${subject} --outcome ${outcome} --note NOTE`);
  };
  switch (kind) {
    case ActionKind.RETRY:
    case ActionKind.RETRY_RELEASE:
      return [`legato retry ${sessionId} ${legId}`];
    case ActionKind.SETTLE_OUTSIDE:
    case ActionKind.RECORD_VOID:
      return amount
        ? [`${resolve} --amount ${toDecimal({ ...amount, minorUnits: Number(amount.minorUnits) })} --note NOTE`]
        : [];
    case ActionKind.PAY_ANOTHER_WAY:
      return [
        `${resolve} --replace-card --note NOTE`,
        ...(subject ? [`${resolve} --move-to ${subject} --note NOTE`] : []),
      ];
    case ActionKind.RECORD_OUTCOME:
      return outcomes(`--reference ${isOneWord(proposedReference) ? proposedReference : 'PROVIDER_ID'}`);
    case ActionKind.RULE_ON_REPORT:
      return outcomes('--amount AMOUNT');
    case ActionKind.RESUME_ACCOUNT:
      return [`legato providers resume ${subject}`];
    case ActionKind.CAPTURE:
      return [`legato capture ${sessionId}`];
    case ActionKind.REAUTHORIZE:
      return [`legato reauthorize ${sessionId}`];
    case ActionKind.CANCEL:
      return [`legato cancel ${sessionId}`];
    case ActionKind.IMPORT_SETTLEMENT:
      return [`legato settlement import --provider ${subject} FILE`];
    case ActionKind.RESOLVE_CASE:
      return [`legato cases resolve ${subject} --note NOTE`];
    case ActionKind.UNSPECIFIED:
    case ActionKind.UNRECOGNIZED:
      return [];
  }
}
