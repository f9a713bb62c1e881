/** Between the types of leg.ts and the generated ones. */
import type { Movement } from '@legato/money/books';
import { namesOf } from './enums.ts';
import { upgradeSnapshot } from './format-1.ts';
import * as audit from './generated/legato/leg/v1/audit.ts';
import * as wire from './generated/legato/leg/v1/leg.ts';
import { StuckKind } from './generated/legato/reconciliation/v1/reconciliation_service.ts';
import * as api from './generated/legato/session/v1/session.ts';
import type {
  Action,
  Command,
  Concern,
  LegSnapshot,
  OperationSnapshot,
  ProviderRecord,
  RefundDestination,
} from './leg.ts';

/** Format 1 did not state its number. */
const FORMAT = 2;

export const originName = namesOf(api.Origin);
const kindName = namesOf(api.LegKind);
const statusName = namesOf(api.LegStatus);
const partyName = namesOf(api.Party);
const operationKindName = namesOf(api.OperationKind);
const operationStatusName = namesOf(api.OperationStatus);
const refundStatusName = namesOf(api.RefundStatus);
const movementKindName = namesOf(api.MovementKind);
const custodyName = namesOf(api.Custody);
const phaseName = namesOf(wire.Phase);
const purposeName = namesOf(wire.Purpose);
const transitionKindName = namesOf(wire.TransitionKind);
const stuckKindName = namesOf(StuckKind);
const recordKindName = namesOf(audit.ProviderRecordKind);
const recordStateName = namesOf(audit.ProviderRecordState);

function actionToWire(action: Action): wire.Command['action'] {
  switch (action.$case) {
    case 'start':
      return { $case: 'start', value: wire.Start.create(action.value) };
    case 'resolve':
      return { $case: 'resolve', value: wire.Resolve.create(action.value) };
    case 'refund':
      return {
        $case: 'refund',
        value: wire.Refund.create({
          ...action.value,
          destination: api.RefundDestination[action.value.destination ?? 'ORIGINAL'],
        }),
      };
    default:
      return action;
  }
}

export function commandToWire({ number, origin, action }: Command): wire.Command {
  return { number, origin: api.Origin[origin], action: actionToWire(action) };
}

const DESTINATIONS: Readonly<Partial<Record<api.RefundDestination, RefundDestination>>> = {
  [api.RefundDestination.NEW_GIFT_CARD]: 'NEW_GIFT_CARD',
  [api.RefundDestination.OUTSIDE]: 'OUTSIDE',
};

export function commandFromWire({ number, origin, action }: wire.Command): Command {
  if (action === undefined) throw new RangeError(`Command ${number} is not one that this version knows`);
  const known: Action =
    action.$case === 'refund'
      ? { $case: 'refund', value: { ...action.value, destination: DESTINATIONS[action.value.destination] } }
      : action;
  return { number, origin: originName(origin), action: known };
}

export function snapshotToWire(leg: LegSnapshot): wire.LegSnapshot {
  return {
    format: FORMAT,
    repayments: [],
    ...leg,
    kind: api.LegKind[leg.kind],
    status: api.LegStatus[leg.status],
    waitingOn: api.Party[leg.waitingOn],
    actionForm: leg.actionForm,
    hold: leg.hold,
    movedDebts: [...(leg.movedDebts ?? [])],
    hasUnplacedRefund: !!leg.hasUnplacedRefund,
    concerns: leg.concerns.map((concern) => ({ ...concern, kind: StuckKind[concern.kind] })),
    operations: leg.operations.map(operationToWire),
    movements: leg.movements.map(movementToWire),
    promises: leg.promises.map((promise) => ({
      ...promise,
      byNewCard: !!promise.byNewCard,
      purpose: wire.Purpose[promise.purpose],
    })),
    unbooked: [...leg.unbooked],
    clawbacks: leg.clawbacks.map((clawback) => ({ ...clawback, references: [...clawback.references] })),
    aliases: [...(leg.aliases ?? [])],
    transitions: leg.transitions.map((transition) => ({
      ...transition,
      kind: wire.TransitionKind[transition.kind],
      status: api.LegStatus[transition.status],
      origin: api.Origin[transition.origin],
    })),
  };
}

// Every payment codes these many times over, and naming each field is several times quicker than a spread.
function operationToWire(operation: OperationSnapshot): wire.Operation {
  const {
    id,
    kind,
    status,
    phase,
    amount,
    promiseId = '',
    sends,
    reference,
    code,
    resendUntil,
    createdAt,
    closedAt,
  } = operation;
  return {
    id,
    kind: api.OperationKind[kind],
    status: api.OperationStatus[status],
    phase: wire.Phase[phase.is],
    escalated: !!phase.escalated,
    reason: phase.reason ?? '',
    amount,
    promiseId,
    sends,
    reference,
    code,
    resendUntil,
    createdAt,
    closedAt,
  };
}

function operationFromWire(operation: wire.Operation): OperationSnapshot {
  const { id, kind, status, phase, escalated, reason, amount, promiseId, sends, reference, code } = operation;
  return {
    id,
    kind: operationKindName(kind),
    status: operationStatusName(status),
    phase: { is: phaseName(phase), escalated: escalated || undefined, reason: reason || undefined },
    amount,
    promiseId: promiseId || undefined,
    sends,
    reference,
    code,
    resendUntil: operation.resendUntil,
    createdAt: operation.createdAt,
    closedAt: operation.closedAt,
  };
}

function movementToWire(movement: Movement): wire.Movement {
  return {
    kind: api.MovementKind[movement.kind],
    from: api.Custody[movement.from],
    to: api.Custody[movement.to],
    amount: movement.amount,
    reference: movement.reference ?? '',
    operationId: movement.operationId ?? '',
    promiseId: movement.promiseId ?? '',
    reverses: movement.reverses ?? 0,
    providerAt: movement.providerAt ?? 0,
    at: movement.at,
    origin: api.Origin[movement.origin],
  };
}

function movementFromWire(movement: wire.Movement, index: number): Movement {
  return {
    number: index + 1,
    kind: movementKindName(movement.kind),
    from: custodyName(movement.from),
    to: custodyName(movement.to),
    amount: movement.amount,
    reference: movement.reference || undefined,
    operationId: movement.operationId || undefined,
    promiseId: movement.promiseId || undefined,
    reverses: movement.reverses || undefined,
    providerAt: movement.providerAt || undefined,
    at: movement.at,
    origin: originName(movement.origin),
  };
}

/** It throws on a format that is newer than this version. */
export function snapshotFromWire({ format, repayments, ...leg }: wire.LegSnapshot): LegSnapshot {
  if (format > FORMAT)
    throw new RangeError(`${leg.legId} is in format ${format}; this version reads up to format ${FORMAT}`);
  const common = {
    ...leg,
    kind: kindName(leg.kind),
    status: statusName(leg.status),
    waitingOn: partyName(leg.waitingOn),
    concerns: leg.concerns.map((concern): Concern => ({ ...concern, kind: stuckKindName(concern.kind) })),
    transitions: leg.transitions.map((transition) => ({
      ...transition,
      kind: transitionKindName(transition.kind),
      status: statusName(transition.status),
      origin: originName(transition.origin),
    })),
  };
  if (format < FORMAT) {
    return upgradeSnapshot({
      ...common,
      operations: leg.operations.map((one) => ({
        ...one,
        kind: operationKindName(one.kind),
        status: operationStatusName(one.status),
      })),
      concern: common.concerns[0],
      repayments: repayments.map((one) => ({
        ...one,
        purpose: purposeName(one.purpose),
        status: refundStatusName(one.status),
      })),
      clawbacks: leg.clawbacks.map(({ references: [reference = ''], ...clawback }) => ({ ...clawback, reference })),
    });
  }
  return {
    ...common,
    operations: leg.operations.map(operationFromWire),
    movements: leg.movements.map(movementFromWire),
    promises: leg.promises.map((promise) => ({
      ...promise,
      byNewCard: promise.byNewCard || undefined,
      purpose: purposeName(promise.purpose),
    })),
    movedDebts: leg.movedDebts.length > 0 ? leg.movedDebts : undefined,
    hasUnplacedRefund: leg.hasUnplacedRefund || undefined,
  };
}

export function recordToWire(record: ProviderRecord): audit.ProviderRecord {
  return { ...record, kind: audit.ProviderRecordKind[record.kind], state: audit.ProviderRecordState[record.state] };
}

export function recordFromWire(record: audit.ProviderRecord): ProviderRecord {
  return { ...record, kind: recordKindName(record.kind), state: recordStateName(record.state) };
}
