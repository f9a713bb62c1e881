/** What sets one run apart. Each fault and each habit is off in many runs and strong in a few, so none hides another. */
import { DAY, HOUR, MINUTE, SECOND } from '@legato/machine';
import type { Overrides } from '@legato/operations/rules';
import type { Random } from './random.ts';
import { RIGS } from './rigs/index.ts';
import type { Rig } from './rigs/rig.ts';

/** The highest chance of each fault, for each occasion on which it could strike. */
const FAULTS = {
  crash_before_commit: 0.02,
  crash_after_commit: 0.02,
  crash_in_call: 0.04,
  freeze: 0.01,
  clock_step: 0.01,
  store_error: 0.03,
  commit_unacknowledged: 0.03,
  store_slow: 0.1,
  message_lost: 0.15,
  reply_lost: 0.15,
  message_repeated: 0.15,
  message_late: 0.1,
  publish_failed: 0.2,
  publish_unacknowledged: 0.2,
  kafka_outage: 0.01,
  provider_unreachable: 0.2,
  provider_error: 0.15,
  provider_request_lost: 0.1,
  provider_reply_lost: 0.2,
  provider_request_late: 0.08,
  debit_stalls: 0.1,
  provider_reply_late: 0.08,
  provider_refusal: 0.15,
  provider_twist: 0.06,
  provider_outage: 0.01,
  look_up_failed: 1,
  refund_pending: 0.4,
  account_paused: 0.003,
  webhook_lost: 1,
  webhook_repeated: 0.3,
  webhook_late: 0.5,
  clocks_jump: 0.002,
};
export type Fault = keyof typeof FAULTS;

/** The highest chance of each thing that a buyer, a merchant or a provider may do. */
const HABITS = {
  stepwise: 0.8,
  manual_capture: 0.6,
  twin: 0.4,
  rival: 0.2,
  sudden_cancel: 0.3,
  edit: 0.5,
  declined: 0.5,
  challenged: 0.5,
  other_method: 0.8,
  leaves_action: 0.5,
  failover: 0.8,
  gift_cards_only: 0.3,
  card_expires: 0.2,
  race_for_card: 1,
  refund: 0.7,
  dashboard: 0.3,
  dispute: 0.4,
  card_refunded_early: 0.3,
  card_purged: 0.2,
  refund_fails_later: 0.4,
  captured_elsewhere: 0.4,
  hold_lapses: 0.4,
  parcels: 0.8,
  amend: 0.5,
  reauthorize: 0.8,
  authorize_first: 0.6,
  shared_cap: 0.6,
  other_destination: 0.4,
  replace_expired: 0.8,
  eager_operator: 1,
};
export type Habit = keyof typeof HABITS;

export interface Shape {
  readonly orders: number;
  readonly arrivalsMs: number;
  /** How long faults may go on. Buyers who have not finished by then do so in the calm. */
  readonly stormMs: number;
  /** How long a statement takes when it is not slow. */
  readonly statementMs: number;
  readonly replicas: number;
  readonly cacheSize: number;
  /** The accounts that buyers use. */
  readonly psps: readonly string[];
  readonly issuers: readonly string[];
  /** When the provider lets a hold lapse. Mostly never, so that a forgotten hold cannot heal itself. */
  readonly holdLifeMs: number;
  readonly timing: Overrides;
  readonly faults: Readonly<Record<Fault, number>>;
  readonly habits: Readonly<Record<Habit, number>>;
}

export function drawShape(random: Random, only: readonly string[]): Shape {
  const some = (kind: Rig['kind']): string[] => {
    const all = Object.keys(RIGS).filter((name) => RIGS[name]?.kind === kind);
    const allowed = all.some((name) => only.includes(name)) ? all.filter((name) => only.includes(name)) : all;
    return [...new Set(Array.from({ length: random.int(1, 3) }, () => random.pick(allowed)))];
  };
  const draw = <Name extends string>(most: Record<Name, number>, on: number, weakest: number): Record<Name, number> =>
    Object.fromEntries(
      Object.entries<number>(most).map(([name, max]) => [
        name,
        random.chance(on) ? random.scale(max * weakest, max) : 0,
      ]),
    ) as Record<Name, number>;
  return {
    orders: random.int(10, 90),
    arrivalsMs: random.ms(5, 10 * SECOND),
    stormMs: random.ms(HOUR, 12 * DAY),
    statementMs: random.pick([0, 0, 0, 1]),
    replicas: random.int(1, 3),
    cacheSize: random.pick([2, 200, 200]),
    psps: some('psp'),
    issuers: some('issuer'),
    holdLifeMs: random.chance(0.15) ? 48 * HOUR : 10_000 * HOUR,
    timing: {
      attempts: random.int(1, 5),
      patientAttempts: random.pick([1, 2, 5, 30]),
      retryDelayMs: random.ms(100, 10 * SECOND),
      maxDelayMs: random.pick([HOUR, DAY, DAY]),
      slowPollMs: random.pick([HOUR, DAY, DAY]),
      holdMs: random.pick([10 * MINUTE, 5 * DAY, 8 * DAY]),
      normalMs: random.ms(SECOND, 10 * MINUTE),
    },
    faults: draw(FAULTS, random.pick([0.2, 0.4, 0.7]), 1 / 20),
    habits: draw(HABITS, 0.6, 1 / 5),
  };
}
