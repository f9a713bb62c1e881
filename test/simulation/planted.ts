/** Faults to plant in Legato's source, one at a time, to show that the simulation would notice them. */

export type Patch = readonly [file: string, find: string, replacement: string];

const ACCOUNT = 'packages/operations/src/dispatcher.ts';
const RULES = 'packages/operations/src/rules';
const SESSION = 'services/session/src';
const RUNTIME = 'packages/machine/src/runtime.ts';
const CALLS = 'for (const call of decision.calls) void perform(id, call, committed);';

export const PLANTED: Readonly<Record<string, readonly Patch[]>> = {
  'a new key on resend': [
    [
      `${RULES}/calls.ts`,
      'function send(draft: Draft, operation: Operation): void {',
      'function send(draft: Draft, operation: Operation): void {\n  if (operation.sends > 0) Object.assign(operation, { id: `${operation.id}x` });',
    ],
  ],
  'a time-out read as a refusal': [
    [ACCOUNT, "end({ result: 'unknown', code: 'timeout' })", "end({ result: 'refused', reason: 'no_answer' })"],
  ],
  'a failover on a time-out': [
    [
      `${RULES}/calls.ts`,
      'function doubt(draft: Draft, operation: Operation): void {',
      "function doubt(draft: Draft, operation: Operation): void {\n  if (operation.kind === 'AUTHORIZE' && operation.code === 'timeout') return draft.close(operation, 'NOT_EXECUTED', 'provider_unavailable');",
    ],
  ],
  'a resend past retention': [
    [
      `${RULES}/remedy.ts`,
      'windowMs > 0 && operation.reversal === undefined ? operation.sentAt + windowMs',
      'windowMs > 0 && operation.reversal === undefined ? Infinity',
    ],
  ],
  'a resend to an issuer with no keys': [
    [`${RULES}/remedy.ts`, 'Math.floor(policy.keyRetentionMs *', 'Math.floor((policy.keyRetentionMs || 86_400_000) *'],
  ],
  'a call before the commit': [
    [RUNTIME, CALLS, ''],
    [RUNTIME, 'result = await commit(write)', `${CALLS}\nresult = await commit(write)`],
  ],
  'no refund cap': [
    [
      `${SESSION}/rules/refunds.ts`,
      'Math.max(0, snapshot.refundable - reserved - (snapshot.amount - leg.amount))',
      'leg.amount',
    ],
    [`${RULES}/giving-back.ts`, 'if (unclaimed(leg) >= 0) return;', 'return;'],
  ],
  'late money ignored': [
    [`${RULES}/giving-back.ts`, 'if (amount > 0) draft.repay', 'if (amount > 0 && !isOut(leg)) draft.repay'],
  ],
  '"not executed" on a resend taken for the first send too': [
    [
      `${RULES}/calls.ts`,
      "if (operation.status === 'UNKNOWN') doubt(draft, operation);",
      "if (operation.status === 'UNKNOWN') fail(draft, operation, 'NOT_EXECUTED', reason);",
    ],
    [`${RULES}/calls.ts`, 'operation.doubted = true;', ''],
  ],
  'a new authorization while a hold may remain': [
    [
      `${SESSION}/rules/legs.ts`,
      'export function mayHold(leg: SessionLeg): boolean {',
      'export function mayHold(leg: SessionLeg): boolean {\n  if (leg.withdrawn) return false;',
    ],
  ],
  'an older snapshot applied over a newer one': [
    [
      `${SESSION}/rules/machine.ts`,
      'snapshot.version <= known.snapshot.version',
      'snapshot.version === known.snapshot.version',
    ],
  ],
  "a caller's key forgotten": [
    [
      'packages/machine/src/step.ts',
      'idempotencyRecord: cause.idempotencyRecord?.(state),',
      'idempotencyRecord: void cause.idempotencyRecord?.(state),',
    ],
  ],
  'the outbox emptied before Kafka has answered': [
    [
      'packages/machine/src/relay.ts',
      'await publish(batch);',
      'await outbox.remove(batch.map(({ id }) => id));\nawait publish(batch);',
    ],
  ],
  'owed money without an event': [[`${RULES}/giving-back.ts`, "if (status === 'FAILED') return 'CANCEL_FAILED';", '']],
};

/** Where to start looking for the faults that few runs show. A seed that has gone stale only costs time. */
export const LEADS: Readonly<Record<string, { readonly seed: number; readonly providers?: readonly string[] }>> = {
  'a failover on a time-out': { seed: 150 },
  'a resend past retention': { seed: 168, providers: ['stripe', 'square'] },
  '"not executed" on a resend taken for the first send too': { seed: 150 },
};
