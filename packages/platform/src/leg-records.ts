/**
 * The records of the legs' topic. A snapshot holds the leg's whole history, so publishing each one would grow with the
 * square of its length. A long one is only announced, and its readers ask the leg's owner.
 */
import { AuditServiceService } from '@legato/contracts/audit-service';
import type { LegKind, LegSnapshot } from '@legato/contracts/leg';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import * as wire from '@legato/contracts/leg-service';
import { LegKind as WireKind } from '@legato/contracts/session';
import { createTurns, SECOND } from '@legato/machine';
import type { BusRecord } from './bus/bus.ts';
import type { Peer } from './grpc/peer.ts';
import type { RecordHandler } from './letters/consuming.ts';
import { errorText } from './letters/inbox.ts';
import type { Delivery } from './letters/letter.ts';

const MAX_SNAPSHOT_BYTES = 3000;
const ANNOUNCED = 'legato-announced';
const MAX_FETCHES = 8;

export function toLegRecord(snapshot: Uint8Array): Pick<BusRecord, 'headers' | 'value'> {
  const headers = { 'content-type': 'application/protobuf' };
  if (snapshot.length <= MAX_SNAPSHOT_BYTES) return { headers, value: snapshot };
  const { legId, sessionId, kind, version } = wire.LegSnapshot.decode(snapshot);
  const announcement = wire.LegSnapshot.create({ legId, sessionId, kind, version });
  return { headers: { ...headers, [ANNOUNCED]: 'true' }, value: wire.LegSnapshot.encode(announcement).finish() };
}

/** `take` gets the record's snapshot, or a newer one. */
export function legRecordHandler(
  owners: Readonly<Record<LegKind, Peer>>,
  take: (snapshot: LegSnapshot, record: BusRecord, isFormat1?: boolean) => Promise<Delivery>,
): RecordHandler {
  // The bus bounds how many records are in hand.
  const inTurn = createTurns(MAX_FETCHES, Infinity);

  async function fetchAndTake({ legId: id, kind }: wire.LegSnapshot, record: BusRecord): Promise<Delivery> {
    const owner = kind === WireKind.PSP ? owners.PSP : owners.GIFT_CARD;
    const call = { timeoutMs: 2 * SECOND, parent: record.headers.traceparent };
    return inTurn(owner.name, async () => {
      const { leg } = await owner.call(AuditServiceService.inspectLeg, { id, withJournal: false }, call);
      return leg ? take(snapshotFromWire(leg), record) : { result: 'dead', error: `${owner.name} has no leg ${id}.` };
    });
  }

  return async (record) => {
    let snapshot: LegSnapshot;
    let isFormat1: boolean;
    try {
      const sent = wire.LegSnapshot.decode(record.value);
      if (record.headers[ANNOUNCED]) return fetchAndTake(sent, record);
      snapshot = snapshotFromWire(sent);
      isFormat1 = sent.format < 2;
    } catch (error) {
      return { result: 'dead', error: `It is not a leg snapshot: ${errorText(error)}` };
    }
    return take(snapshot, record, isFormat1);
  };
}

/** Reads every leg from its owner, a page at a time, for a reader that has lost records. */
export async function* everyLeg(owners: readonly Peer[]): AsyncIterable<LegSnapshot[]> {
  const options = { timeoutMs: 20 * SECOND, parent: undefined };
  for (const { call } of owners) {
    for (let before: string | undefined = ''; before !== undefined;) {
      const legs: wire.LegSnapshot[] = (await call(AuditServiceService.listLegs, { before }, options)).legs;
      yield legs.map(snapshotFromWire);
      before = legs.at(-1)?.legId;
    }
  }
}
