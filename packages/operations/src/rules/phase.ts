/** Where an operation stands, and where it may go from there. */
import type { OperationStatus } from '@legato/contracts/leg';
import type { FailureReason, Pending } from '../provider.ts';
import type { Leg, Operation } from './leg.ts';

export type BuyerAction = Pick<Pending, 'actionUrl' | 'actionForm' | 'clientAction'>;

/** `escalated`: Legato has run out of means, and an operator has been told. It goes on asking. */
type Unfinished = { readonly escalated?: boolean; readonly reason?: FailureReason | undefined };
type Finished = { readonly escalated?: never; readonly reason?: FailureReason | undefined };

export type Phase =
  | (Unfinished & { readonly is: 'SENDING' | 'UNKNOWN' | 'REVERSING' | 'IRREVERSIBLE' | 'PRESUMED' })
  | (Unfinished & {
      readonly is: 'PENDING';
      readonly action?: BuyerAction | undefined;
      /** What the buyer brought back, until the provider has answered to it. */
      readonly details?: Readonly<Record<string, string>> | undefined;
      readonly mayTakeMs?: number | undefined;
    })
  | (Finished & { readonly is: 'CHECKING'; readonly endsAs: 'REFUSED' | 'NOT_EXECUTED' })
  | (Finished & { readonly is: 'MAY_BE_RETRIED'; readonly until: number })
  /** A success has a reason when the payment must not stand, as when a chip declines it. */
  | (Finished & { readonly is: 'SUCCEEDED' | 'REFUSED' | 'NOT_EXECUTED' | 'REVERSED' });

type Name = Phase['is'];

const ENDS: readonly Name[] = ['SUCCEEDED', 'REFUSED', 'NOT_EXECUTED', 'REVERSED', 'CHECKING', 'MAY_BE_RETRIED'];

/** Every move that an operation may make. docs/states.md is drawn from it. */
export const PHASES: Readonly<
  Record<Name, { readonly means: string; readonly shownAs: OperationStatus; readonly to: readonly Name[] }>
> = {
  SENDING: {
    means: 'No send has had any effect, or the first is on its way',
    shownAs: 'SENDING',
    to: ['UNKNOWN', 'PENDING', ...ENDS],
  },
  UNKNOWN: {
    means: 'A send may have taken effect',
    shownAs: 'UNKNOWN',
    to: ['PENDING', 'REVERSING', 'PRESUMED', ...ENDS],
  },
  PENDING: {
    means: 'Accepted but unfinished, or waiting for the buyer',
    shownAs: 'PENDING',
    to: ['REVERSING', ...ENDS],
  },
  REVERSING: {
    means: 'The provider has been asked to undo whatever it did',
    shownAs: 'UNKNOWN',
    to: ['IRREVERSIBLE', ...ENDS],
  },
  IRREVERSIBLE: {
    means: 'The provider would not undo it, and has not said how it ended',
    shownAs: 'UNKNOWN',
    to: ENDS,
  },
  PRESUMED: {
    means: 'It counts as rejected because its rail stayed silent',
    shownAs: 'NOT_EXECUTED',
    to: ['SUCCEEDED', 'NOT_EXECUTED'],
  },
  CHECKING: { means: 'A refund or release has failed, and the provider is asked why', shownAs: 'REFUSED', to: ENDS },
  MAY_BE_RETRIED: {
    means: 'A refund has failed, but the provider may retry it by itself',
    shownAs: 'UNKNOWN',
    to: ENDS,
  },
  SUCCEEDED: {
    means: 'It took effect, though a refund may yet fail',
    shownAs: 'SUCCEEDED',
    to: ['REFUSED', 'MAY_BE_RETRIED', 'REVERSED'],
  },
  REFUSED: {
    means: 'The provider said no',
    shownAs: 'REFUSED',
    to: ['SUCCEEDED', 'MAY_BE_RETRIED', 'NOT_EXECUTED', 'REVERSED'],
  },
  NOT_EXECUTED: {
    means: 'It certainly had no effect',
    shownAs: 'NOT_EXECUTED',
    to: ['SUCCEEDED', 'MAY_BE_RETRIED', 'REVERSED'],
  },
  REVERSED: { means: 'Whatever it did is undone', shownAs: 'REVERSED', to: ['SUCCEEDED'] },
};

export function statusOf({ phase }: Operation): OperationStatus {
  // A presumption that the rail never confirmed is no outcome.
  if (phase.is === 'PRESUMED' && phase.escalated) return 'UNKNOWN';
  return phase.is === 'CHECKING' ? phase.endsAs : PHASES[phase.is].shownAs;
}

export function isUnknown({ phase: { is } }: Operation): boolean {
  return is === 'UNKNOWN' || is === 'REVERSING' || is === 'IRREVERSIBLE';
}

/** Legato is still working on it. */
export function isOpen(operation: Operation): boolean {
  return operation.phase.is === 'SENDING' || operation.phase.is === 'PENDING' || isUnknown(operation);
}

export const hasSucceeded = (operation: Operation | undefined): boolean => operation?.phase.is === 'SUCCEEDED';
export const hasFailed = (operation: Operation): boolean => !isOpen(operation) && !hasSucceeded(operation);

export const isCapturing = (operation: Operation): boolean => operation.kind === 'CAPTURE' && isOpen(operation);

/** No send of it can have had any effect, and none is on its way. */
export function isUnsent(leg: Leg, operation: Operation): boolean {
  return operation.phase.is === 'SENDING' && leg.call?.operationId !== operation.id;
}

/** The operations that a buyer waits for, as opposed to those that finish or undo a payment. */
export function collects({ kind }: Pick<Operation, 'kind'>): boolean {
  return kind === 'PREPARE' || kind === 'AUTHORIZE' || kind === 'DEBIT';
}

export function latest(leg: Leg, kind: Operation['kind']): Operation | undefined {
  return leg.operations.findLast((operation) => operation.kind === kind);
}

export function operationIn(leg: Leg, id: string | undefined): Operation | undefined {
  return leg.operations.find((operation) => operation.id === id);
}
