/** Between the types of leg.ts and the generated ones. */
import { namesOf } from './enums.ts';
import * as audit from './generated/legato/leg/v1/audit.ts';
import * as wire from './generated/legato/leg/v1/leg.ts';
import { StuckKind } from './generated/legato/reconciliation/v1/reconciliation_service.ts';
import * as api from './generated/legato/session/v1/session.ts';
import type { Command, LegSnapshot, ProviderRecord } from './leg.ts';

export const originName = namesOf(api.Origin);
const kindName = namesOf(api.LegKind);
const statusName = namesOf(api.LegStatus);
const partyName = namesOf(api.Party);
const operationKindName = namesOf(api.OperationKind);
const operationStatusName = namesOf(api.OperationStatus);
const refundStatusName = namesOf(api.RefundStatus);
const purposeName = namesOf(wire.Purpose);
const transitionKindName = namesOf(wire.TransitionKind);
const stuckKindName = namesOf(StuckKind);
const recordKindName = namesOf(audit.ProviderRecordKind);
const recordStateName = namesOf(audit.ProviderRecordState);

export function commandToWire(command: Command): wire.Command {
  return { ...command, origin: api.Origin[command.origin] };
}

export function commandFromWire({ number, origin, action }: wire.Command): Command {
  if (action === undefined) throw new RangeError(`Command ${number} is not one that this version knows`);
  return { number, origin: originName(origin), action };
}

export function snapshotToWire(leg: LegSnapshot): wire.LegSnapshot {
  return {
    ...leg,
    kind: api.LegKind[leg.kind],
    status: api.LegStatus[leg.status],
    waitingOn: api.Party[leg.waitingOn],
    concern: leg.concern && { ...leg.concern, kind: StuckKind[leg.concern.kind] },
    operations: leg.operations.map((operation) => ({
      ...operation,
      kind: api.OperationKind[operation.kind],
      status: api.OperationStatus[operation.status],
    })),
    repayments: leg.repayments.map((repayment) => ({
      ...repayment,
      purpose: wire.Purpose[repayment.purpose],
      status: api.RefundStatus[repayment.status],
    })),
    transitions: leg.transitions.map((transition) => ({
      ...transition,
      kind: wire.TransitionKind[transition.kind],
      status: api.LegStatus[transition.status],
      origin: api.Origin[transition.origin],
    })),
  };
}

export function snapshotFromWire(leg: wire.LegSnapshot): LegSnapshot {
  return {
    ...leg,
    kind: kindName(leg.kind),
    status: statusName(leg.status),
    waitingOn: partyName(leg.waitingOn),
    concern: leg.concern && { ...leg.concern, kind: stuckKindName(leg.concern.kind) },
    operations: leg.operations.map((operation) => ({
      ...operation,
      kind: operationKindName(operation.kind),
      status: operationStatusName(operation.status),
    })),
    repayments: leg.repayments.map((repayment) => ({
      ...repayment,
      purpose: purposeName(repayment.purpose),
      status: refundStatusName(repayment.status),
    })),
    transitions: leg.transitions.map((transition) => ({
      ...transition,
      kind: transitionKindName(transition.kind),
      status: statusName(transition.status),
      origin: originName(transition.origin),
    })),
  };
}

export function recordToWire(record: ProviderRecord): audit.ProviderRecord {
  return { ...record, kind: audit.ProviderRecordKind[record.kind], state: audit.ProviderRecordState[record.state] };
}

export function recordFromWire(record: audit.ProviderRecord): ProviderRecord {
  return { ...record, kind: recordKindName(record.kind), state: recordStateName(record.state) };
}
