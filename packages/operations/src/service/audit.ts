/** AuditService: what reconciliation and `explain` may learn of the legs, and the little that they may ask of them. */
import { randomUUID } from 'node:crypto';
import { type AuditServiceService, InspectLegResponse } from '@legato/contracts/audit-service';
import { commandFromWire, recordFromWire, recordToWire } from '@legato/contracts/leg-codec';
import { SECOND } from '@legato/machine';
import { Failure, unavailable } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { entryToWire } from '@legato/platform/journal';
import type { DeadLetters } from '@legato/platform/letters/dead-letters';
import type { Provider } from '../provider.ts';
import {
  describeNextStep,
  type Leg,
  type LegInput,
  legMachine,
  legPhrases,
  referenceTag,
  waitingOn,
} from '../rules/index.ts';
import { lastResortOf } from '../rules/last-resort.ts';
import type { Accounts } from './accounts.ts';
import type { Legs } from './legs.ts';

/** A leg with the longest history has about 50 kB. */
const PAGE_SIZE = 100;
const RECONSIDER_WAIT_MS = 2 * SECOND;
const access = ['reconciliation'] as const;

export function auditHandlers<Tender, P extends Provider<Tender>>(
  { runtime, store, toWire, life }: Legs,
  accounts: Accounts<Tender, P>,
  letters: Pick<DeadLetters, 'mentions'>,
): Handlers<AuditServiceService> {
  const moves = Object.entries(life.moves).flatMap(([from, targets]) =>
    Object.entries(targets).map(([to, when]) => ({ from, to, when })),
  );

  async function find(id: string): Promise<Leg | undefined> {
    const tags = id.startsWith('leg_') ? [] : accounts.all.map(({ name }) => referenceTag(name, id));
    const [legId = id] = (await Promise.all(tags.map((tag) => store.tagged(tag, 1)))).flat();
    return (await runtime.read(legId))?.state;
  }

  return {
    listAccounts: {
      access,
      handle: async () => ({
        accounts: accounts.all.map(({ name, provider, settings, account: { policy, pausedBy } }) => {
          const { lagMs, settlementMs } = policy;
          return {
            name,
            lists: !!provider.list,
            notifies: !!provider.webhooks,
            provider: settings.provider,
            shared: settings.shared,
            lagMs,
            settlementMs,
            paused: pausedBy !== undefined,
          };
        }),
      }),
    },

    listRecords: {
      access,
      async handle({ account: name, from, to, cursor }) {
        const { account, provider } = accounts.get(name);
        const { list } = provider;
        const page = list && (await account.ask(() => list({ from, to }, cursor || undefined)));
        if (page?.result !== 'listed') throw unavailable(`${name} did not list its payments (${page?.code}).`);
        return { records: page.records.map(recordToWire), cursor: page.cursor ?? '' };
      },
    },

    listLegs: {
      access: ['reconciliation', 'session'],
      async handle({ before }) {
        const legs = await store.page({ before: before || undefined, limit: PAGE_SIZE });
        return { legs: legs.map(({ state }) => toWire(state)) };
      },
    },

    inspectLeg: {
      access: ['reconciliation', 'session'],
      async handle({ id, withJournal }) {
        const leg = await find(id);
        if (!leg) return InspectLegResponse.create({ moves: withJournal ? moves : [] });
        const { account, currency } = leg.order;
        const { policy = accounts.policyOf(account), pausedBy = '' } = accounts.find(account)?.account ?? {};
        const { text: nextStep = '', at: nextAt = 0 } = describeNextStep(leg, policy) ?? {};
        const journal = withJournal
          ? (await store.journal(leg.id)).map((entry) => entryToWire(entry, legPhrases(currency)))
          : [];
        const { text: lastResort = '', at: givesUpAt = 0 } =
          (withJournal && lastResortOf(leg, policy, Date.now())) || {};
        const sending = leg.call?.type === 'send' && !pausedBy ? (leg.call.operationId ?? '') : '';
        const plans = { nextStep, nextAt, lastResort, givesUpAt, sending };
        return { leg: toWire(leg), journal, pausedBy, moves: withJournal ? moves : [], ...plans };
      },
    },

    rehearse: {
      access: ['session'],
      async handle({ legId: id, commands }) {
        const { decide } = legMachine(life, accounts.policyOf);
        const context = { id, now: Date.now(), origin: 'OPERATOR', newId: randomUUID } as const;
        let leg = (await runtime.read(id))?.state;
        for (const command of commands) {
          const decision = decide(leg, { type: 'commands', commands: [commandFromWire(command)] }, context);
          if (decision.type === 'change') leg = decision.state;
        }
        return { leg: leg && toWire(leg) };
      },
    },

    findWebhook: {
      access,
      handle: async ({ reference }) => ({ unprocessed: await letters.mentions(reference) }),
    },

    reconsider: {
      access,
      async handle({ legId, settled, record }) {
        const input: LegInput = settled
          ? { type: 'reports', reports: [{ about: 'settled' }] }
          : { type: 'look_again', record: record && recordFromWire(record) };
        const result = await runtime.apply(legId, input, { origin: 'RECONCILIATION' });
        const instance = 'instance' in result ? result.instance : undefined;
        if (!instance) throw new Failure('NOT_FOUND', 'LEG_NOT_FOUND', 'There is no such leg.');
        const isQuiet = (leg: Leg): boolean => !leg.call && waitingOn(leg) !== 'PROVIDER';
        return { leg: toWire((await runtime.watch(instance, isQuiet, RECONSIDER_WAIT_MS)).state) };
      },
    },
  };
}
