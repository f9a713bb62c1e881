import type { Face } from '../face.ts';
import { type Operation, TWISTS } from '../model.ts';

const TRANSPORT_FAULTS = ['error', 'lose_reply', 'rate_limit', 'delay', 'stall'] as const;
const WEBHOOK_FAULTS = ['drop', 'duplicate', 'delay'] as const;

/** A provider that breaks its own rules, to show that a check of them can fail. */
const BREACHES = ['ignore_key', 'wrong_units'] as const;

export const FAULTS = [...TWISTS, ...TRANSPORT_FAULTS, ...BREACHES, 'drop', 'duplicate', 'garble'] as const;

export type Target = Operation | 'webhook';

export interface Fault {
  readonly kind: (typeof FAULTS)[number];
  readonly delayMs: number;
}

/** A stall lasts until the first `resume` after it was added, even if that comes before the call. */
export type Struck = Fault & { readonly resumed: Promise<void> };

/** The faults waiting at one provider. Those for one target strike in the order in which they were added. */
export interface Faults {
  add(target: Target, fault: Fault, times: number): void;
  take(target: Target): Struck | undefined;
  resume(): void;
  clear(): void;
}

export function createFaults(): Faults {
  const queues = new Map<Target, { fault: Struck; times: number }[]>();
  const stalls: (() => void)[] = [];
  const resume = (): void => stalls.splice(0).forEach((end) => end());
  return {
    add(target, fault, times) {
      const resumed = new Promise<void>((end) => (fault.kind === 'stall' ? stalls.push(end) : end()));
      queues.set(target, [...(queues.get(target) ?? []), { fault: { resumed, ...fault }, times }]);
    },
    take(target) {
      const queue = queues.get(target);
      const next = queue?.[0];
      if (next && --next.times === 0) queue.shift();
      return next?.fault;
    },
    resume,
    clear() {
      queues.clear();
      resume();
    },
  };
}

/** None for a target that the provider does not have. */
export function possibleFaults(face: Face, target: Target): readonly Fault['kind'][] {
  if (target === 'webhook') {
    if (!face.signWebhook) return [];
    return face.garbleWebhook ? [...WEBHOOK_FAULTS, 'garble'] : WEBHOOK_FAULTS;
  }
  const twists = face.operations[target];
  return twists ? [...twists, ...TRANSPORT_FAULTS, ...possibleBreaches(face, target)] : [];
}

function possibleBreaches(face: Face, operation: Operation): readonly Fault['kind'][] {
  if (operation === 'look_up') return [];
  const hasKeys = face.keyInUse ?? face.keyField;
  const hasNamedAmounts = !face.converse && !face.replyFormat && operation !== 'release';
  return BREACHES.filter((breach) => (breach === 'ignore_key' ? hasKeys : hasNamedAmounts));
}
