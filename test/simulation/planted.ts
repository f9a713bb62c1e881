/** Faults to plant in Legato's source, one at a time, to show that the simulation would notice them. */

export type Patch = readonly [file: string, find: string, replacement: string];

const ACCOUNT = 'packages/operations/src/dispatcher.ts';
const RULES = 'packages/operations/src/rules';
const BALANCES = 'packages/money/src/balances.ts';
const SESSION = 'services/session/src';
const HOUSE = 'services/gift-card/src/issuers/house';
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
      "function doubt(draft: Draft, operation: Operation): void {\n  if (operation.kind === 'AUTHORIZE' && operation.code === 'timeout') return draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'provider_unavailable' });",
    ],
  ],
  'a resend past retention': [[`${RULES}/remedy.ts`, '? sentAt + windowMs : 0', '? Infinity : 0']],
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
      'Math.max(0, balances.refundable - asked - moving - (Math.min(summary.amount, balances.taken) - captured))',
      'leg.amount',
    ],
    [BALANCES, 'Math.min(rest, Math.max(0, room))', 'rest'],
  ],
  'late money ignored': [[`${RULES}/giving-back.ts`, 'if (amount > 0)', 'if (amount > 0 && !isOut(leg))']],
  '"not executed" on a resend taken for the first send too': [
    [
      `${RULES}/calls.ts`,
      "if (operation.phase.is === 'UNKNOWN') doubt(draft, operation);",
      "if (operation.phase.is === 'UNKNOWN') fail(draft, operation, 'NOT_EXECUTED', answer.reason);",
    ],
    [`${RULES}/calls.ts`, 'operation.recheckAt = operation.landsBy', '0'],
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
      'snapshot.version <= known.summary.version',
      'snapshot.version === known.summary.version',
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
  'owed money without an event': [
    [`${RULES}/giving-back.ts`, "? 'REFUND_FAILED' : 'CANCEL_FAILED'", "? 'REFUND_FAILED' : 'UPDATED'"],
  ],
  'a promise forgotten once its money has been disputed': [
    [
      BALANCES,
      "    const lost = take('lost');",
      "    const lost = take('lost');\n    if (books.movements.some(({ kind }) => kind === 'DISPUTE_WON')) rest = 0;",
    ],
  ],
  'a debited card trusted without a check': [
    [`${SESSION}/rules/collecting.ts`, "leg.asked === 'start') draft.command", 'false) draft.command'],
  ],
  'a card credited without being read': [[`${RULES}/remedy.ts`, "kind === 'REFUND' && policy.readsBalance", 'false']],
  'a credit in doubt counted as owed': [
    [
      BALANCES,
      "if (status === 'FAILED') owed += due;",
      "if (status === 'FAILED' || attempt?.phase.escalated) owed += due || (attempt?.amount ?? 0);",
    ],
  ],
  'a hold that would not release counted as owed': [
    [
      `${SESSION}/view.ts`,
      'owedToBuyer: money(balances.owed)',
      'owedToBuyer: money(balances.owed + balances.stillHeld)',
    ],
  ],
  'a refund owed while its provider may retry it': [
    [`${RULES}/verdicts.ts`, "kind === 'REFUND' && until > draft.now", 'false'],
  ],
  'a chargeback in another currency dropped': [
    [
      `${RULES}/clawbacks.ts`,
      'if (keptForLater(draft, report, firstHand))',
      'if (report.amount.currency !== leg.order.currency || keptForLater(draft, report, firstHand))',
    ],
  ],
  'a stage that names only the payment taken for another dispute': [
    [`${RULES}/clawbacks.ts`, 'reference === payment || !named', 'reference === payment && !named'],
  ],
  'a dispute counted as a refund too': [
    [`${RULES}/clawbacks.ts`, 'return reference !== undefined && clawbacks.some', 'return false && clawbacks.some'],
  ],
  "a provider's record that never reaches its leg": [
    [
      `${RULES}/machine.ts`,
      "case 'look_again':",
      "case 'look_again':\n      if (leg.status === 'DEBIT_FAILED') return;",
    ],
  ],
  'look-ups that go on after the card is purged': [[`${RULES}/look-ups.ts`, 'code === PAST_RETENTION.code', 'false']],
  'a session completed on a hold': [
    [
      `${SESSION}/rules/captures.ts`,
      "  psp.asked = 'capture';",
      "  if (captureMode === 'AUTOMATIC') return draft.move('COMPLETED');\n  psp.asked = 'capture';",
    ],
  ],
  'amounts swapped between tenders': [
    [
      `${SESSION}/rules/orchestration.ts`,
      '  const { tender, amount } = leg;',
      "  leg.amount += leg.tender.kind === 'PSP' ? 1 : -1;\n  const { tender, amount } = leg;",
    ],
  ],
  'a payment in another currency': [
    [
      `${SESSION}/rules/orchestration.ts`,
      'orderReference, currency } = draft.session;',
      "orderReference } = draft.session;\n  const currency = leg.tender.kind === 'PSP' ? 'USD' : 'EUR';",
    ],
  ],
  'a part captured twice': [
    [
      'services/leg-psp/src/life.ts',
      "  if (total > taken) draft.begin('CAPTURE', total - taken)",
      "  const isFirst = draft.leg.operations.filter(({ kind }) => kind === 'CAPTURE').length === 1;\n  if (isFirst && total === taken && 2 * taken < amount) draft.begin('CAPTURE', taken).keepsHold = true;\n  if (total > taken) draft.begin('CAPTURE', total - taken)",
    ],
  ],
  'a reauthorization beside the old hold': [
    [
      `${SESSION}/rules/orchestration.ts`,
      '!session.legs.some(mayHold)) start',
      '(session.cover || !session.legs.some(mayHold))) start',
    ],
  ],
  'a cancel that gives captured parcels back': [
    [`${SESSION}/rules/processing.ts`, 'if (captureTotal(session) > 0)', 'if (false)'],
  ],
  'a new card issued twice': [
    [
      `${SESSION}/rules/replacements.ts`,
      '  draft.call(replacement);',
      "  draft.call({ ...replacement, id: draft.newId('rpl') });\n  draft.call(replacement);",
    ],
  ],
  'a moved debt that is paid on both legs': [[BALANCES, ' - movedOf(promise))', ')']],
  'a debt settled outside by nobody': [
    [
      `${RULES}/giving-back.ts`,
      '  const amount = surplus(leg, balances);',
      "  for (const { status, due, promise } of balances.promises) if (status === 'FAILED') draft.book('PAID_OUTSIDE', due, { promiseId: promise.id });\n  const amount = surplus(leg, draft.balances);",
    ],
  ],
  'a replacement card with no key': [[`${HOUSE}/adapter.ts`, '`replacement ${opening.merchantId} ${id}`', 'undefined']],
  'a debit that ignores the balance': [[`${HOUSE}/rules/changes.ts`, 'minorUnits > card.balance', 'false']],
};

/** Where to start looking for the faults that few runs show. A seed that has gone stale only costs time. */
export const LEADS: Readonly<Record<string, { readonly seed: number; readonly providers?: readonly string[] }>> = {
  'a new key on resend': { seed: 9 },
  'a time-out read as a refusal': { seed: 20 },
  'a failover on a time-out': { seed: 168 },
  'a resend past retention': { seed: 225, providers: ['stripe', 'square'] },
  'a resend to an issuer with no keys': { seed: 2 },
  'a call before the commit': { seed: 37 },
  'no refund cap': { seed: 6 },
  'a new authorization while a hold may remain': { seed: 13 },
  "a caller's key forgotten": { seed: 2 },
  'the outbox emptied before Kafka has answered': { seed: 2 },
  'a promise forgotten once its money has been disputed': { seed: 8 },
  'a card credited without being read': { seed: 5 },
  'a credit in doubt counted as owed': { seed: 2 },
  'a hold that would not release counted as owed': { seed: 13 },
  'a refund owed while its provider may retry it': { seed: 68, providers: ['adyen', 'square'] },
  'a chargeback in another currency dropped': { seed: 20 },
  'a stage that names only the payment taken for another dispute': { seed: 3, providers: ['adyen', 'square'] },
  'a dispute counted as a refund too': { seed: 9 },
  "a provider's record that never reaches its leg": { seed: 18, providers: ['stripe', 'square'] },
  'look-ups that go on after the card is purged': { seed: 6 },
  'a part captured twice': { seed: 2 },
  'a reauthorization beside the old hold': { seed: 11 },
  'a cancel that gives captured parcels back': { seed: 3 },
  'a moved debt that is paid on both legs': { seed: 5 },
  'a replacement card with no key': { seed: 60 },
  'a debit that ignores the balance': { seed: 1, providers: ['stripe', 'house'] },
  '"not executed" on a resend taken for the first send too': { seed: 711 },
};
