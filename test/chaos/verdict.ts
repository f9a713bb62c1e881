/** Sorts what a run left behind by order, and puts each order to the checker. */
import type { Session } from '@legato/client';
import type { Entry } from '@legato/sandbox';
import { check, type Stage } from '../promise/checker.ts';
import { type BookEntry, nothingTold, type SeenEvent, type Told } from '../promise/evidence.ts';
import type { Finding } from './arena.ts';

export interface Evidence {
  readonly orders: ReadonlyMap<string, Told>;
  readonly sessions: readonly Session[];
  /** By session: the topic from its beginning, repeats included. */
  readonly events: ReadonlyMap<string, readonly SeenEvent[]>;
  /** By session: how many events it has made. */
  readonly made: ReadonlyMap<string, number>;
  /** By provider. */
  readonly books: ReadonlyMap<string, readonly Entry[]>;
}

export function judge({ orders, sessions, events, made, books }: Evidence, stage: Stage): Finding[] {
  const findings: Finding[] = [];
  const sessionsOf = new Map<string, Session[]>();
  const entriesOf = new Map<string, BookEntry[]>();
  const orderOfKey = new Map<string | undefined, string>();
  for (const session of sessions) {
    append(sessionsOf, session.orderReference, session);
    for (const { id } of session.legs.flatMap(({ operations }) => operations))
      orderOfKey.set(id, session.orderReference);
  }

  for (const [provider, entries] of books) {
    const owners = new Map<string, string>();
    for (const entry of entries) {
      const { payment, key, kind, amount } = entry;
      const order = owners.get(payment) ?? orderOfKey.get(key);
      if (order === undefined) {
        const detail = `${provider} has a ${kind} of ${amount} under ${key}, which no session recorded`;
        findings.push({ order: '', rule: 'no stray money', detail });
      } else {
        owners.set(payment, order);
        append(entriesOf, order, { ...entry, provider });
      }
    }
  }

  for (const order of new Set([...orders.keys(), ...sessionsOf.keys()])) {
    const own = (sessionsOf.get(order) ?? []).map((session) => ({
      session,
      events: events.get(session.id) ?? [],
      made: made.get(session.id) ?? 0,
    }));
    const told = orders.get(order) ?? nothingTold();
    findings.push(...check({ order, told, sessions: own, entries: entriesOf.get(order) ?? [] }, stage));
  }
  return findings;
}

export function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
}
