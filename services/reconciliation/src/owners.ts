/** The leg services, which own the legs and alone can reach the providers. */
import { type AuditedAccount, AuditServiceService as rpc } from '@legato/contracts/audit-service';
import type { LegSnapshot, ProviderRecord } from '@legato/contracts/leg';
import { recordFromWire, recordToWire, snapshotFromWire } from '@legato/contracts/leg-codec';
import { SECOND, sleep, systemClock } from '@legato/machine';
import { invalid } from '@legato/platform/failure';
import type { Peer } from '@legato/platform/grpc/peer';
import { everyLeg } from '@legato/platform/leg-records';
import type { Window } from './view.ts';

export interface Account extends AuditedAccount {
  readonly listing: (window: Window) => AsyncIterable<ProviderRecord[]>;
  /** By its id or its provider's reference. */
  readonly leg: (id: string) => Promise<LegSnapshot | undefined>;
  readonly hasUnprocessedWebhook: (reference: string) => Promise<boolean>;
  readonly reconsider: (
    legId: string,
    evidence?: { readonly settled?: true; readonly record?: ProviderRecord },
  ) => Promise<LegSnapshot | undefined>;
}

export interface Owners {
  readonly accounts: () => Promise<Account[]>;
  /** Throws INVALID_FIELD if there is none of that name. */
  readonly account: (name: string) => Promise<Account>;
  /** At whichever service has it, even if its account has been removed. */
  readonly leg: (id: string) => Promise<LegSnapshot | undefined>;
  readonly everyLeg: () => AsyncIterable<LegSnapshot[]>;
}

const CALL = { timeoutMs: 20 * SECOND, parent: undefined };
const MAX_PAGE_TRIES = 3;

export function connectOwners(peers: readonly Peer[]): Owners {
  async function accounts(): Promise<Account[]> {
    const lists = peers.map(async (peer) =>
      (await peer.call(rpc.listAccounts, {}, CALL)).accounts.map((one) => at(peer, one)),
    );
    return (await Promise.all(lists)).flat();
  }

  return {
    accounts,
    async account(name) {
      const all = await accounts();
      const found = all.find((account) => account.name === name);
      if (!found)
        throw invalid({ field: 'provider', description: `must be one of: ${all.map((one) => one.name).join(', ')}` });
      return found;
    },
    async leg(id) {
      const replies = await Promise.all(
        peers.map(({ call }) => call(rpc.inspectLeg, { id, withJournal: false }, CALL)),
      );
      const found = replies.find(({ leg }) => leg)?.leg;
      return found && snapshotFromWire(found);
    },
    everyLeg: () => everyLeg(peers),
  };
}

function at({ call }: Peer, account: AuditedAccount): Account {
  async function page(
    window: Window,
    cursor: string,
    tries = 1,
  ): Promise<{ records: ProviderRecord[]; cursor: string }> {
    try {
      const reply = await call(rpc.listRecords, { account: account.name, ...window, cursor }, CALL);
      return { ...reply, records: reply.records.map(recordFromWire) };
    } catch (error) {
      if (tries === MAX_PAGE_TRIES) throw error;
      await sleep(systemClock, tries * SECOND);
      return page(window, cursor, tries + 1);
    }
  }

  return {
    ...account,
    async *listing(window) {
      let cursor = '';
      do {
        const next = await page(window, cursor);
        yield next.records;
        cursor = next.cursor;
      } while (cursor);
    },
    async leg(id) {
      const { leg } = await call(rpc.inspectLeg, { id, withJournal: false }, CALL);
      return leg && snapshotFromWire(leg);
    },
    hasUnprocessedWebhook: async (reference) => (await call(rpc.findWebhook, { reference }, CALL)).unprocessed,
    async reconsider(legId, { settled = false, record } = {}) {
      const { leg } = await call(rpc.reconsider, { legId, settled, record: record && recordToWire(record) }, CALL);
      return leg && snapshotFromWire(leg);
    },
  };
}
