/** Finding sessions, and reading one. */
import { ListSessionsResponse, OperationStatus, Session, SessionStatus } from '@legato/client';
import { type Command, InvalidArgumentError } from 'commander';
import { bare, describeSession, listing, money, print, say } from '../output.ts';
import { enumOption } from './choices.ts';
import { clientCommand, type Reach, withClient } from './connection.ts';

interface ListOptions extends Reach {
  readonly order?: string;
  readonly status?: SessionStatus;
  readonly limit: number;
  readonly page?: string;
}

const MAX_PAGE_SIZE = 200;

export function addSessionCommands(program: Command): void {
  clientCommand(program, 'sessions', 'List sessions, newest first.')
    .option('--order <reference>', 'only those of this order')
    .addOption(enumOption('--status <status>', 'only those in this status', SessionStatus))
    .option('--limit <count>', `how many, up to ${MAX_PAGE_SIZE}`, parseLimit, 50)
    .option('--page <token>', 'go on where an earlier list ended')
    .action(list);

  clientCommand(program, 'show <session>', 'Show a session with its legs, operations and refunds.').action(
    (sessionId: string, options: Reach) =>
      withClient(options, 'operatorKey', async (client) => {
        const session = Session.create((await client.getSession({ sessionId })).session);
        print(options, Session.toJSON(session), () => describeFully(session));
      }),
  );
}

function parseLimit(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_PAGE_SIZE) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_PAGE_SIZE}.`);
}

function list(options: ListOptions): Promise<void> {
  return withClient(options, 'operatorKey', async (client) => {
    const { order: orderReference, status, limit: pageSize, page: pageToken } = options;
    const reply = await client.listSessions({ orderReference, status, pageSize, pageToken });
    const rows = reply.sessions.map((session) => [
      session.id,
      session.orderReference,
      money(session.amount),
      bare(session.status),
      bare(session.waitingOn),
      session.owedToBuyer?.minorUnits ? money(session.owedToBuyer) : '',
    ]);
    print(options, ListSessionsResponse.toJSON(reply), () =>
      listing(['SESSION', 'ORDER', 'AMOUNT', 'STATUS', 'WAITS ON', 'OWES'], rows, 'No session matches.'),
    );
    if (reply.nextPageToken && !options.json) say(`There are more: repeat it with --page ${reply.nextPageToken}`);
  });
}

function describeFully(session: Session): string {
  const operations = session.legs.flatMap((leg) =>
    leg.operations.map(({ id, kind, amount, status, providerReference, failureReason }) => [
      id,
      leg.id,
      bare(kind),
      money(amount),
      bare(status),
      status === OperationStatus.SUCCEEDED ? providerReference : failureReason,
    ]),
  );
  const shares = session.refunds.flatMap(({ id, external, shares: all }) =>
    all.map(({ legId, amount, status }) => [id, legId, money(amount), bare(status), external ? 'provider' : 'Legato']),
  );
  return [
    describeSession(session),
    `Waits on ${bare(session.waitingOn)}. Next action: ${bare(session.nextAction)}.`,
    listing(['OPERATION', 'LEG', 'KIND', 'AMOUNT', 'STATUS', 'DETAIL'], operations, ''),
    listing(['REFUND', 'LEG', 'AMOUNT', 'STATUS', 'ASKED AT'], shares, ''),
  ]
    .filter(Boolean)
    .join('\n\n');
}
