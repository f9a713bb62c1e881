import type { Face } from '../face.ts';
import { type Operation, TWISTS } from '../model.ts';

const TRANSPORT_FAULTS = ['error', 'lose_reply', 'rate_limit', 'delay'] as const;
const WEBHOOK_FAULTS = ['drop', 'duplicate', 'delay'] as const;

export const FAULTS = [...TWISTS, ...TRANSPORT_FAULTS, 'drop', 'duplicate', 'garble'] as const;

export type Target = Operation | 'webhook';

export interface Fault {
  readonly kind: (typeof FAULTS)[number];
  readonly delayMs: number;
}

/** The faults waiting at one provider. Those for one target strike in the order in which they were added. */
export interface Faults {
  add(target: Target, fault: Fault, times: number): void;
  take(target: Target): Fault | undefined;
  clear(): void;
}

export function createFaults(): Faults {
  const queues = new Map<Target, { fault: Fault; times: number }[]>();
  return {
    add(target, fault, times) {
      queues.set(target, [...(queues.get(target) ?? []), { fault, times }]);
    },
    take(target) {
      const queue = queues.get(target);
      const next = queue?.[0];
      if (next && --next.times === 0) queue.shift();
      return next?.fault;
    },
    clear: () => queues.clear(),
  };
}

/** None for a target that the provider does not have. */
export function possibleFaults(face: Face, target: Target): readonly Fault['kind'][] {
  if (target === 'webhook') {
    if (!face.signWebhook) return [];
    return face.garbleWebhook ? [...WEBHOOK_FAULTS, 'garble'] : WEBHOOK_FAULTS;
  }
  const twists = face.operations[target];
  return twists ? [...twists, ...TRANSPORT_FAULTS] : [];
}
