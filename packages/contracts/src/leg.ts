/** What sessions and legs say to each other: leg.proto, with bare enum names. Types alone, for the pure rules. */
import type { Name } from './enums.ts';
import type * as audit from './generated/legato/leg/v1/audit.ts';
import type * as wire from './generated/legato/leg/v1/leg.ts';
import type * as reconciliation from './generated/legato/reconciliation/v1/reconciliation_service.ts';
import type * as api from './generated/legato/session/v1/session.ts';

export type LegKind = Name<typeof api.LegKind>;
export type LegStatus = Name<typeof api.LegStatus>;
export type OperationStatus = Name<typeof api.OperationStatus>;
export type RefundStatus = Name<typeof api.RefundStatus>;
export type Party = Name<typeof api.Party>;
export type Origin = Name<typeof api.Origin>;
export type Purpose = Name<typeof wire.Purpose>;
export type TransitionKind = Name<typeof wire.TransitionKind>;
export type StuckKind = Name<typeof reconciliation.StuckKind>;

type With<Base, Changes> = Readonly<Omit<Base, keyof Changes> & Changes>;

export type Start = Readonly<wire.Start>;
export type Checkout = Readonly<wire.Checkout>;
export type Terms = Readonly<wire.Terms>;
export type VaultedCard = Readonly<wire.VaultedCard>;
export type Action = NonNullable<wire.Command['action']>;
export type Command = With<wire.Command, { origin: Origin; action: Action }>;
export type Transition = With<wire.Transition, { kind: TransitionKind; status: LegStatus; origin: Origin }>;
export type OperationSnapshot = With<wire.Operation, { kind: Name<typeof api.OperationKind>; status: OperationStatus }>;
export type RepaymentSnapshot = With<wire.Repayment, { purpose: Purpose; status: RefundStatus }>;
export type Concern = With<wire.Concern, { kind: StuckKind }>;
export type ProviderRecord = With<
  audit.ProviderRecord,
  { kind: Name<typeof audit.ProviderRecordKind>; state: Name<typeof audit.ProviderRecordState> }
>;

export type LegSnapshot = With<
  wire.LegSnapshot,
  {
    kind: LegKind;
    status: LegStatus;
    waitingOn: Party;
    operations: readonly OperationSnapshot[];
    repayments: readonly RepaymentSnapshot[];
    transitions: readonly Transition[];
    concern?: Concern | undefined;
  }
>;

/** The statuses in which a leg has ended with nothing kept. It never leaves them, whatever money turns up later. */
export function hasEnded(status: LegStatus): boolean {
  return (
    status === 'DEBIT_FAILED' ||
    status === 'HOLD_FAILED' ||
    status === 'CAPTURE_FAILED' ||
    status === 'CANCELED' ||
    status === 'RELEASED'
  );
}

/** CAPTURED, and the statuses that refunds derive from it. */
export function isCaptured(status: LegStatus): boolean {
  return status === 'CAPTURED' || status === 'REFUNDING' || status === 'REFUNDED' || status === 'REFUND_FAILED';
}
