/** A case's whole life. */
import type { Name } from '@legato/contracts/enums';
import type { ProviderRecord } from '@legato/contracts/leg';
import type * as api from '@legato/contracts/reconciliation';
import { type Context, DAY, type Decision, HOUR, type Machine, NOTHING } from '@legato/machine';
import type { Money } from '@legato/money';

export type CaseKind = Name<typeof api.CaseKind>;
export type Family = Name<typeof api.Family>;
export type Severity = Name<typeof api.Severity>;

/** What has to be looked at again to tell whether the sets agree. Its type and id make a case unique in its account. */
export type Subject = { readonly id: string } &
  /** A provider record. The ids of stored cases are made from this name. */
  (
    | { readonly type: 'sighting'; readonly sighting: ProviderRecord }
    /** `id` is an operation's. */
    | { readonly type: 'unlisted' | 'unsettled' }
    | { readonly type: 'payout' }
    /** `id` is a clawback's reference. */
    | { readonly type: 'take_back' }
    /** `id` is a leg's id and that of its unbooked report, with a space between. */
    | { readonly type: 'unbooked' }
    /** Only a person can close it. */
    | { readonly type: 'notice' }
  );

export interface Finding {
  readonly account: string;
  readonly subject: Subject;
  readonly kind: CaseKind;
  readonly family?: Family | undefined;
  readonly reference: string;
  readonly legId?: string | undefined;
  readonly sessionId?: string | undefined;
  readonly amount?: Money | undefined;
  readonly summary: string;
}

export interface Case extends Finding {
  readonly status: Name<typeof api.CaseStatus>;
  readonly severity: Severity;
  readonly owner: string;
  readonly openedAt: number;
  readonly dueAt: number;
  readonly changedAt: number;
  /** The note that an operator closed it with. */
  readonly resolution?: string;
}

export type CaseInput =
  | { readonly type: 'found'; readonly finding: Finding; readonly owner: string }
  | { readonly type: 'agreed' }
  | { readonly type: 'assign'; readonly owner: string }
  | { readonly type: 'resolve'; readonly note: string }
  | { readonly type: 'withdraw'; readonly note: string }
  /** Its buyer is erased, so the note that it was closed with is replaced. */
  | { readonly type: 'redact'; readonly resolution: string }
  | { readonly type: 'overdue' };

export interface CaseShape {
  readonly state: Case;
  readonly input: CaseInput;
  readonly event: never;
  readonly call: never;
  readonly refusal: 'CASE_NOT_FOUND' | 'CASE_CLOSED';
}

const SEVERITY: Readonly<Record<CaseKind, Severity>> = {
  REFUND_WITHOUT_CAPTURE: 'CRITICAL',
  AMOUNT_DIFFERS: 'HIGH',
  UNKNOWN_PAYMENT: 'HIGH',
  CAPTURE_REVERSED: 'HIGH',
  TOO_MANY_DIFFERENCES: 'HIGH',
  UNBOOKED_REPORT: 'HIGH',
  MAY_BE_SAME_MONEY: 'MEDIUM',
  STATE_DIFFERS: 'MEDIUM',
  MISSING_FROM_SETTLEMENT: 'MEDIUM',
  PAYOUT_DIFFERS: 'MEDIUM',
  BROKEN_TOTAL: 'LOW',
};
const DUE_MS: Readonly<Record<Severity, number>> = { CRITICAL: 4 * HOUR, HIGH: DAY, MEDIUM: 3 * DAY, LOW: 7 * DAY };

export const isOpen = ({ status }: Case): boolean => status === 'OPEN' || status === 'INCIDENT';
export const sessionTag = (sessionId: string): string => `session:${sessionId}`;

export const caseMachine: Machine<CaseShape> = {
  decide,
  next: ({ status, dueAt }) => (status === 'OPEN' ? { at: dueAt, input: { type: 'overdue' } } : undefined),
  tags: (state) => [isOpen(state) ? 'open' : 'closed', ...(state.sessionId ? [sessionTag(state.sessionId)] : [])],
};

function decide(state: Case | undefined, input: CaseInput, { now }: Context): Decision<CaseShape> {
  const change = (next: Omit<Case, 'changedAt'>, text: string): Decision<CaseShape> => ({
    type: 'change',
    state: { ...next, changedAt: now },
    notes: [{ kind: 'transition', text }],
    events: [],
    calls: [],
  });

  if (input.type === 'found') {
    const { finding, owner } = input;
    if (state?.summary === finding.summary && state.status !== 'AGREED' && state.status !== 'WITHDRAWN') return NOTHING;
    if (state && isOpen(state) && state.kind === finding.kind)
      return change({ ...state, ...finding }, `Changed: ${finding.summary}`);
    const severity = finding.family === 'NO_COUNTERPART' ? 'HIGH' : SEVERITY[finding.kind];
    const opened = {
      ...finding,
      status: 'OPEN',
      severity,
      owner: state?.owner ?? owner,
      openedAt: now,
      dueAt: now + DUE_MS[severity],
    } as const;
    return change(opened, `${state ? 'Opened again' : 'Opened'}: ${finding.summary}`);
  }

  if (!state) return { type: 'refusal', refusal: 'CASE_NOT_FOUND' };
  if (input.type === 'redact') {
    const { resolution } = input;
    if (!state.resolution || state.resolution === resolution) return NOTHING;
    return { type: 'change', state: { ...state, resolution }, notes: [], events: [], calls: [] };
  }
  if (!isOpen(state)) {
    const isLate = input.type === 'assign' || (input.type === 'resolve' && input.note !== state.resolution);
    return isLate ? { type: 'refusal', refusal: 'CASE_CLOSED' } : NOTHING;
  }
  switch (input.type) {
    case 'agreed':
      return change({ ...state, status: 'AGREED' }, 'The sets agree');
    case 'assign':
      return input.owner === state.owner
        ? NOTHING
        : change({ ...state, owner: input.owner }, `Assigned to ${input.owner}`);
    case 'resolve':
      return change({ ...state, status: 'RESOLVED', resolution: input.note }, `Resolved: ${input.note}`);
    case 'withdraw':
      return change({ ...state, status: 'WITHDRAWN' }, `Its file was withdrawn: ${input.note}`);
    case 'overdue':
      return change({ ...state, status: 'INCIDENT' }, 'Past its due date, it is now an incident');
  }
}
