/** Given, when, then for one leg: real inputs go in on a controlled clock, and no state is made by hand. */
import type { Action, LegSnapshot } from '@legato/contracts/leg';
import { type Context, DAY, HOUR, type Machine, MINUTE, NOTHING, type Prose, toProse } from '@legato/machine';
import { followUp } from '@legato/machine/step';
import type { Money } from '@legato/money';
import { type Balances, balancesOf } from '@legato/money/balances';
import type { OperationKind, Report, Verdict } from '../provider.ts';
import type { CallResult, Call, Leg, LegInput, LegShape } from './leg.ts';
import { legPhrases } from './journal.ts';
import { legMachine, type Life } from './machine.ts';
import { DEFAULT_TIMING, type Policy } from './policy.ts';
import { snapshotOf } from './snapshot.ts';

export const AMOUNT = 6000;
export const eur = (minorUnits: number): Money => ({ minorUnits, currency: 'EUR' });

/** Debits at once, remembers keys, and can be asked. */
export const ISSUER: Policy = {
  ...DEFAULT_TIMING,
  keyRetentionMs: DAY,
  landingMs: 10 * MINUTE,
  holdMs: 4 * DAY,
  refundMayFailMs: 0,
  partialCapture: true,
  endpoint: 'provider',
  verbs: [],
  lookUp: {},
  reverse: undefined,
  refundsAwaitSettlement: false,
};
export const PSP: Policy = {
  ...ISSUER,
  verbs: ['authorize', 'resume'],
  reverse: { windowMs: HOUR, kinds: ['AUTHORIZE', 'DEBIT'] },
};

export const START: Action = {
  $case: 'start',
  value: {
    sessionId: 'ses_1',
    merchantId: 'shop',
    orderReference: 'order-1',
    account: 'main',
    currency: 'EUR',
    amount: AMOUNT,
    token: 'token',
    returnUrl: '',
    checkout: undefined,
  },
};

export type Step = (scenario: Scenario) => void;

export class Scenario {
  now = Date.UTC(2026, 0, 1);
  leg!: Leg;
  refusal: LegShape['refusal'] | undefined;
  readonly calls: Call[] = [];
  readonly notes: Prose[] = [];
  readonly policy: Policy;
  readonly machine: Machine<LegShape>;
  #ids = 0;

  constructor(life: Life, policy: Policy) {
    this.policy = policy;
    this.machine = legMachine(life, () => policy);
  }

  when(...steps: readonly Step[]): this {
    for (const step of steps) step(this);
    return this;
  }

  /** One commit, as the runtime makes it. */
  feed(input: LegInput): void {
    const newId = (): string => `00000000-0000-4000-8000-${String(++this.#ids).padStart(12, '0')}`;
    const context: Context = { id: 'leg_1', now: this.now, origin: 'API', newId };
    const first = this.machine.decide(this.leg, input, context);
    this.refusal = first.type === 'refusal' ? first.refusal : undefined;
    const decision = followUp(this.machine, this.leg, first.type === 'change' ? first : NOTHING, context);
    if (decision.type !== 'change') return;
    this.leg = decision.state;
    this.calls.push(...decision.calls);
    this.notes.push(...decision.notes.map((note) => toProse(note, legPhrases('EUR'))));
  }

  /** With the figures that others derive from it. */
  get snapshot(): LegSnapshot & Omit<Balances, 'promises'> {
    const snapshot = snapshotOf(this.leg, this.policy);
    return { ...balancesOf(snapshot), ...snapshot };
  }

  /** Each promise's status, and what of it is for Legato to pay. */
  get promises(): string[] {
    return balancesOf(this.leg).promises.map(({ status, amount }) => `${status} ${amount}`);
  }

  /** Every call so far, such as "send DEBIT" or "look up". */
  get asked(): string[] {
    return this.calls.map(({ type, operationId }) => {
      const operation = this.leg.operations.find(({ id }) => id === operationId);
      return operation ? `${type} ${operation.kind}` : 'look up';
    });
  }

  /** The amount of each refund that was sent, once for each key. */
  get refundsSent(): number[] {
    return this.leg.operations.filter(({ kind, sends }) => kind === 'REFUND' && sends > 0).map(({ amount }) => amount);
  }

  get atRest(): boolean {
    return this.machine.next(this.leg) === undefined;
  }
}

export const given = (life: Life, policy: Policy, ...steps: readonly Step[]): Scenario =>
  new Scenario(life, policy).when(command(START), ...steps);

// What the session and operators ask. Several actions travel in one request.

export function command(...actions: readonly Action[]): Step {
  return (scenario) => {
    const last = scenario.leg?.lastCommand ?? 0;
    const commands = actions.map((action, index) => ({ number: last + index + 1, origin: 'API' as const, action }));
    scenario.feed({ type: 'commands', commands });
  };
}

export const RETRY: Action = { $case: 'retry', value: { operator: 'operator' } };
export const resolution = (amount: number, operationId = '', succeeded = false): Action => ({
  $case: 'resolve',
  value: { operator: 'operator', note: 'Checked', amount, operationId, succeeded, providerReference: '' },
});

export const undo = command({ $case: 'undo', value: {} });
export const check = command({ $case: 'check', value: {} });
export const retry = command(RETRY);
export const confirm = command({ $case: 'confirm', value: { details: { result: 'ok' } } });
export const capture = (amount = AMOUNT): Step => command({ $case: 'capture', value: { amount } });
export const reduce = (amount: number): Step => command({ $case: 'reduce', value: { amount } });
export const settleOutside: Step = (s) => s.when(command(resolution(s.snapshot.owed || s.snapshot.stillHeld)));

export function refund(amount: number): Step {
  return (s) => s.when(command({ $case: 'refund', value: { amount, refundId: `ref_${s.leg.lastCommand}` } }));
}

export function resolveOperation(succeeded: boolean): Step {
  return (s) => s.when(command(resolution(0, s.leg.operations.at(-1)?.id, succeeded)));
}

// What the provider says.

export const SUCCEEDED: Verdict = { result: 'succeeded' };
export const REFUSED: Verdict = { result: 'refused', reason: 'card_declined' };

/** Answers the last call about an operation. If that call has had its answer, this is a second, late one. */
export function answer(reply: CallResult): Step {
  return (scenario) => {
    const call = scenario.calls.findLast(({ type }) => type !== 'lookUp');
    if (!call) throw new Error('No call has been made');
    scenario.feed({ type: 'answer', call, answer: reply });
  };
}

export const succeeds = answer(SUCCEEDED);
export const refuses = answer(REFUSED);
export const timesOut = answer({ result: 'unknown', code: 'timeout' });
export const defers = answer({ result: 'deferred', code: 'paused' });
export const notExecuted = (again: boolean): Step =>
  answer({ result: 'not_executed', reason: 'provider_unavailable', code: 'down', retry: again });

export function finds(...reports: readonly Report[]): Step {
  return (scenario) => {
    const { call } = scenario.leg;
    if (call?.type !== 'lookUp') throw new Error(`No look-up is under way after: ${scenario.asked.join(', ')}`);
    scenario.feed({ type: 'answer', call, answer: { result: 'found', reports } });
  };
}

export function webhook(...reports: readonly Report[]): Step {
  return (scenario) => scenario.feed({ type: 'reports', reports });
}

export const about = (kind: OperationKind, verdict: Verdict, at?: number): Report => ({
  about: 'operation',
  kind,
  verdict,
  ...(at === undefined ? {} : { at }),
});

export const dashboardRefund = (amount: number, result: 'succeeded' | 'pending' = 'succeeded'): Report =>
  about('REFUND', { result, reference: 're_dashboard', amount: eur(amount) });

export const dispute = (amount: number, state: 'OPEN' | 'LOST' | 'WON' = 'OPEN'): Report => ({
  about: 'clawback',
  kind: 'DISPUTE',
  reference: 'dp_1',
  amount: eur(amount),
  state,
});

// Time.

export const lookAgain: Step = (scenario) => scenario.feed({ type: 'look_again' });

/** Time passes with no timer served, as when every process is down. */
export function outage(durationMs: number): Step {
  return (scenario) => void (scenario.now += durationMs);
}

export const nextTimer: Step = (scenario) => {
  const next = scenario.machine.next(scenario.leg);
  if (!next) throw new Error('The leg is at rest');
  scenario.now = Math.max(scenario.now, next.at);
  scenario.feed(next.input);
};

/** Serves timers and answers each call, until the leg is at rest. */
export function toRest(onCall: Step, onLookUp: Step = finds()): Step {
  return (scenario) => {
    for (let steps = 0; !scenario.atRest; steps++) {
      if (steps === 500) throw new Error('The leg does not come to rest');
      const { call } = scenario.leg;
      scenario.when(call === undefined ? nextTimer : call.type === 'lookUp' ? onLookUp : onCall);
    }
  };
}
