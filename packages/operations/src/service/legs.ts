/** The edges that both leg services share: the machine's runtime, its provider calls, its snapshots and LegService. */
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { encode } from '@legato/contracts/encode';
import { commandFromWire, originName, snapshotToWire } from '@legato/contracts/leg-codec';
import { LegServiceService, LegSnapshot } from '@legato/contracts/leg-service';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import { type Committed, type Reply, type Runtime, type TraceContext } from '@legato/machine';
import type { OutboxMessage, PostgresStore } from '@legato/machine/postgres';
import { Failure } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import type { Host } from '@legato/platform/host';
import { toLegRecord } from '@legato/platform/leg-records';
import { toOutboxMessages, type Trace } from '@legato/platform/publishing';
import type { Labels } from '@legato/platform/telemetry';
import { traceIdOf } from '@legato/platform/trace-id';
import { callName } from '../dispatcher.ts';
import { drive } from '../drive.ts';
import type { Provider, Report } from '../provider.ts';
import {
  type Call,
  type CallResult,
  cardTag,
  type Leg,
  type LegInput,
  legMachine,
  type LegShape,
  type Life,
  movedByOthers,
  operationIn,
  PAST_RETENTION,
  snapshotOf,
} from '../rules/index.ts';
import type { Accounts } from './accounts.ts';
import { LEGS } from './stored.ts';
import { tallyReports } from './tally.ts';
import type { Vault } from './vault.ts';

export interface LegOptions<Tender, P> {
  readonly life: Life;
  readonly accounts: Accounts<Tender, P>;
  /** Undefined once the vault has given it up. */
  readonly tenderOf: (leg: Leg) => Promise<Tender | undefined>;
  readonly vault: Pick<Vault<unknown>, 'remove'>;
  /** Called once the operation that opens the payment has ended, and perhaps again later. */
  readonly onOpened?: (leg: Leg) => Promise<void>;
}

export interface Legs {
  readonly life: Life;
  readonly runtime: Runtime<LegShape>;
  readonly store: PostgresStore<Leg>;
  readonly toWire: (leg: Leg) => LegSnapshot;
}

const MAX_LEGS_OF_CARD = 1000;
const OPERATIONS_OF_ORDINARY_LEG = 8;

export function legLabels({ id, order }: Leg, { idempotencyKey }: TraceContext): Labels {
  return {
    'legato.session_id': order.sessionId,
    'legato.order_reference': order.orderReference,
    'legato.idempotency_key': idempotencyKey,
    'legato.leg_id': id,
  };
}

function traceOf({ state, traceContext, woken }: Committed<Leg>): Trace {
  const parent = traceContext.traceparent;
  return { parent, link: woken ? parent : undefined, attributes: legLabels(state, traceContext) };
}

export function serveLegs<Tender, P extends Provider<Tender>>(host: Host, options: LegOptions<Tender, P>): Legs {
  const { life, accounts, tenderOf } = options;
  const { telemetry } = host;
  const durations = telemetry.meter.createHistogram('legato.provider.duration', {
    description: 'Seconds that calls to providers take',
    advice: { explicitBucketBoundaries: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30] },
  });
  const toWire = (leg: Leg): LegSnapshot => snapshotToWire(snapshotOf(leg, accounts.policyOf(leg.order.account)));
  /** A commit's record and the reply to the session carry the same snapshot. */
  const encodings = new WeakMap<Leg, Uint8Array>();
  function encoded(leg: Leg): Uint8Array {
    const bytes = encodings.get(leg) ?? encode(LegSnapshot, toWire(leg));
    encodings.set(leg, bytes);
    return bytes;
  }

  async function ask(leg: Leg, call: Call): Promise<CallResult> {
    const { account } = accounts.find(leg.order.account) ?? {};
    if (!account) return { result: 'deferred', code: 'account_removed' };
    const tender = await tenderOf(leg);
    if (tender === undefined) return PAST_RETENTION;
    const answer = await account.call(leg, call, tender);
    return answer.result === 'found' && account.policy.readsBalance ? withoutOtherLegs(leg, answer.reports) : answer;
  }

  /** A card's balance as it would be if no other order had used the card. */
  async function withoutOtherLegs(leg: Leg, reports: readonly Report[]): Promise<CallResult> {
    const legs = await store.page({ tag: cardTag(leg.order.card?.fingerprint ?? ''), limit: MAX_LEGS_OF_CARD });
    const moved = movedByOthers(
      leg,
      legs.map(({ state }) => state),
    );
    const adjusted = reports.map((report) =>
      report.about === 'balance'
        ? { ...report, amount: { ...report.amount, minorUnits: report.amount.minorUnits - moved } }
        : report,
    );
    return { result: 'found', reports: adjusted };
  }

  async function perform(call: Call, commit: Committed<Leg>): Promise<Reply<LegInput>> {
    const { state: leg, traceContext } = commit;
    const { account: name } = leg.order;
    const operation = operationIn(leg, call.operationId);
    const trace = traceOf(commit);
    const activity = telemetry.begin(`${name} ${callName(leg, call)}`, {
      kind: 'CLIENT',
      ...trace,
      attributes: {
        'legato.operation_id': (operation ?? leg.operations.at(-1))?.id,
        'legato.account': name,
        'legato.resend_reason': call.type === 'send' && operation && operation.sends > 1 ? operation.code : undefined,
        ...trace.attributes,
      },
    });

    let answer: CallResult;
    let error: unknown;
    try {
      answer = await ask(leg, call);
    } catch (cause) {
      error = cause;
      answer = { result: 'deferred', code: 'tender_unreadable' };
    }
    const failed = answer.result === 'unknown' || answer.result === 'not_executed' || error !== undefined;
    if ('code' in answer) activity.label({ 'legato.provider_code': answer.code });
    const latencyMs = activity.end({ status: answer.result, failed, log: failed ? 'warn' : 'info', error });
    durations.record(latencyMs / 1000, { provider: name, call: callName(leg, call), result: answer.result });
    return { input: { type: 'answer', call, answer }, origin: operation ? 'PROVIDER_REPLY' : 'POLL', traceContext };
  }

  function toMessages(_: unknown, commit: Committed<Leg>): OutboxMessage[] {
    const { state: leg, traceContext } = commit;
    const { headers: own, value } = toLegRecord(encoded(leg));
    const headers = { 'legato-idempotency-key': traceContext.idempotencyKey ?? '', ...own };
    // Each trace keeps a record of its own, so that it leads on to the session.
    const stateOf = `${leg.id} ${traceIdOf(traceContext.traceparent)}`;
    return toOutboxMessages({ topic: LEGS_TOPIC, key: leg.order.sessionId, headers, value, stateOf }, traceOf(commit));
  }

  const machine = legMachine(life, accounts.policyOf, host.restoredAt);
  const tally = tallyReports(host);
  const { runtime, store } = host.run(LEGS, {
    machine,
    perform,
    toMessages,
    weigh: ({ operations }) => 1 + Math.floor(operations.length / OPERATIONS_OF_ORDINARY_LEG),
    onCommit(write) {
      const { state: leg } = write.instance;
      tally(write);
      if (leg.status === 'PENDING' || write.messages.length === 0) return;
      options.onOpened?.(leg).catch((error) => telemetry.log.warn({ error }, 'Payment data stays until it is purged'));
    },
  });

  const handlers: Handlers<LegServiceService> = {
    drive: {
      access: ['session'],
      async handle({ legId, idempotencyKey, origin, ...request }, { activity }) {
        const commands = request.commands.map(commandFromWire);
        const first = commands[0]?.action;
        // A new leg takes its endpoint from its account, so it waits for one that is missing.
        if (first?.$case === 'start') accounts.get(first.value.account);
        const traceContext = { traceparent: activity.traceparent, idempotencyKey };
        const leg = await drive(runtime, legId, commands, { origin: originName(origin), traceContext });
        if (!leg) throw new Failure('NOT_FOUND', 'LEG_NOT_FOUND', 'The leg, or an earlier command, is unknown.');
        activity.label(legLabels(leg, traceContext));
        // A DriveResponse, whose only field is the snapshot.
        return new BinaryWriter().tag(1, WireType.LengthDelimited).bytes(encoded(leg)).finish();
      },
    },
    discardSecrets: { access: ['session'], handle: ({ tokens }) => options.vault.remove(...tokens).then(() => ({})) },
  };
  host.server.add(LegServiceService, handlers);
  return { life, runtime, store, toWire };
}
