/** What a request would lead to. The real rules of the session and its legs are played through, and nothing is stored. */
import { randomUUID } from 'node:crypto';
import type { Effect } from '@legato/contracts/admin/explain_service';
import { AuditServiceService } from '@legato/contracts/audit-service';
import type { Command, OperationSnapshot } from '@legato/contracts/leg';
import { commandToWire, snapshotFromWire } from '@legato/contracts/leg-codec';
import { wireMoney } from '@legato/contracts/money';
import { plainReason } from '@legato/contracts/plain-words';
import { SECOND } from '@legato/machine';
import { formatMoney } from '@legato/money';
import { toFailure } from '../failures.ts';
import { balancesOn } from '../rules/legs.ts';
import { sessionMachine } from '../rules/machine.ts';
import type { Session, SessionInput, SessionLeg } from '../rules/session.ts';
import type { Sources } from './sources.ts';

const CALL = { timeoutMs: 3 * SECOND, parent: undefined };

/** The session once every leg has taken its commands, and before any provider has answered. */
export async function rehearse({ legPeers }: Sources, before: Session, input: SessionInput): Promise<Session> {
  let session = before;
  function take(next: SessionInput): void {
    const context = { id: session.id, now: Date.now(), origin: 'OPERATOR', newId: randomUUID } as const;
    const decision = sessionMachine.decide(session, next, context);
    if (decision.type === 'refusal') throw toFailure(decision.refusal);
    if (decision.type === 'change') session = decision.state;
  }

  // A leg remembers nothing of a rehearsal, so it is given all of its commands each time.
  const given = new Map<string, readonly Command[]>();
  const unseen = ({ id, commands }: SessionLeg): Command[] =>
    commands.filter(({ number }) => number > (given.get(id)?.at(-1)?.number ?? 0));
  const due = (): SessionLeg | undefined => session.legs.find((leg) => unseen(leg).length > 0);

  take(input);
  for (let leg = due(); leg; leg = due()) {
    const commands = [...(given.get(leg.id) ?? []), ...unseen(leg)];
    given.set(leg.id, commands);
    const request = { legId: leg.id, commands: commands.map(commandToWire) };
    const reply = await legPeers[leg.tender.kind].call(AuditServiceService.rehearse, request, CALL);
    if (reply.leg) take({ type: 'snapshot', snapshot: snapshotFromWire(reply.leg) });
  }
  return session;
}

const VERBS: Readonly<Partial<Record<OperationSnapshot['kind'], string>>> = {
  REFUND: 'give the buyer back',
  RELEASE: 'release',
  CAPTURE: 'capture',
};

export function effectsBetween(before: Session, after: Session): Effect[] {
  const { currency } = after;
  const effects = after.legs.flatMap((leg) => {
    const was = { summary: before.legs.find(({ id }) => id === leg.id)?.summary };
    const { account } = leg.tender;
    const effect = (minorUnits: number, movesMoney: boolean, say: (money: string) => string): Effect => ({
      legId: leg.id,
      amount: wireMoney(minorUnits, currency),
      movesMoney,
      summary: say(formatMoney({ minorUnits, currency })),
    });
    const { movements = [], operations = [] } = leg.summary ?? {};
    const debt = balancesOn(leg).owed - balancesOn(was).owed;
    return [
      ...movements
        .slice(was.summary?.movements.length)
        .map(({ kind, amount }) =>
          effect(
            amount,
            false,
            (money) => `Legato records ${money} at ${account}: ${plainReason(kind.toLowerCase())}.`,
          ),
        ),
      ...operations
        .slice(was.summary?.operations.length)
        .map(({ kind, amount }) =>
          effect(amount, true, (money) => `Legato will ask ${account} to ${VERBS[kind] ?? 'collect'} ${money}.`),
        ),
      ...(debt > 0 ? [effect(debt, false, (money) => `${money} becomes owed to the buyer.`)] : []),
    ];
  });
  const summary = `The session's status becomes: ${plainReason(after.status.toLowerCase())}.`;
  return after.status === before.status
    ? effects
    : [...effects, { legId: '', amount: undefined, movesMoney: false, summary }];
}
