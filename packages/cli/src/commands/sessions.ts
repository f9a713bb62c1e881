/** Finding sessions, and reading one. */
import {
  fromMs,
  type ListSessionsRequest,
  ListSessionsResponse,
  OperationStatus,
  type Part,
  Session,
  SessionStatus,
} from '@legato/client';
import { sessionsCsv } from '@legato/client/csv';
import { pagesOf } from '@legato/client/paging';
import { type Command, InvalidArgumentError } from 'commander';
import { bare, describeSession, listing, money, print, say, time } from '../output.ts';
import { enumOption, parseTime } from './choices.ts';
import { clientCommand, parseMoney, type Reach, withClient } from './connection.ts';
import { csvOption } from './reconciling.ts';

interface ListOptions extends Reach {
  readonly order?: string;
  readonly status?: SessionStatus;
  readonly merchant?: string;
  readonly provider?: string;
  readonly min?: string;
  readonly max?: string;
  readonly currency?: string;
  readonly from?: number;
  readonly to?: number;
  readonly changedSince?: number;
  readonly csv?: boolean;
  readonly limit: number;
  readonly page?: string;
}

const MAX_PAGE_SIZE = 200;

export function addSessionCommands(program: Command): void {
  clientCommand(program, 'sessions', 'List sessions, newest first. With --csv it lists all that match.')
    .option('--order <reference>', 'only those of this order')
    .addOption(enumOption('--status <status>', 'only those in this status', SessionStatus))
    .option('--merchant <id>', "only this merchant's")
    .option('--provider <account>', 'only those with a leg at this account')
    .option('--min <amount>', 'only those for at least this much')
    .option('--max <amount>', 'only those for at most this much')
    .option('--currency <code>', 'only those in this currency; required with --min or --max')
    .option('--from <date>', 'created on or after this day or time, in UTC', (text) => parseTime(text, 'start'))
    .option('--to <date>', 'created up to this day, included, or before this time', (text) => parseTime(text, 'end'))
    .option('--changed-since <date>', 'last changed on or after it', (text) => parseTime(text, 'start'))
    .addOption(csvOption().conflicts(['limit', 'page']))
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

function filterIn(options: ListOptions): Part<ListSessionsRequest> {
  const { order: orderReference, status, merchant: merchantId, provider, min, max, currency } = options;
  if ((min ?? max) !== undefined && !currency) throw new Error('--min and --max need --currency.');
  const [createdAfter, createdBefore, updatedAfter] = [options.from, options.to, options.changedSince].map((ms) =>
    ms === undefined ? undefined : fromMs(ms),
  );
  const amounts = currency && {
    minAmount: parseMoney(min ?? '0', currency),
    maxAmount: max === undefined ? undefined : parseMoney(max, currency),
  };
  return { orderReference, status, merchantId, provider, createdAfter, createdBefore, updatedAfter, ...amounts };
}

function list(options: ListOptions): Promise<void> {
  return withClient(options, 'operatorKey', async (client) => {
    const filter = filterIn(options);
    if (options.csv) {
      const heading = sessionsCsv([]);
      const pages = pagesOf((pageToken) => client.listSessions({ ...filter, pageSize: MAX_PAGE_SIZE, pageToken }));
      process.stdout.write(heading);
      for await (const { sessions } of pages) process.stdout.write(sessionsCsv(sessions).slice(heading.length));
      return;
    }
    const reply = await client.listSessions({ ...filter, pageSize: options.limit, pageToken: options.page });
    const rows = reply.sessions.map((session) => [
      session.id,
      session.orderReference,
      money(session.amount),
      bare(session.status),
      session.merchantId,
      time(session.createdAt),
      bare(session.waitingOn),
      session.owedToBuyer?.minorUnits ? money(session.owedToBuyer) : '',
    ]);
    print(options, ListSessionsResponse.toJSON(reply), () =>
      listing(
        ['SESSION', 'ORDER', 'AMOUNT', 'STATUS', 'MERCHANT', 'CREATED', 'WAITS ON', 'OWES'],
        rows,
        'No session matches.',
      ),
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
