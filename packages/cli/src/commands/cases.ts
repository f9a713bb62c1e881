/** The differences that reconciliation found. */
import { casesCsv } from '@legato/client/csv';
import { pagesOf } from '@legato/client/paging';
import * as api from '@legato/contracts/reconciliation';
import type { Command } from 'commander';
import { bare, listing, money, print, table, time } from '../output.ts';
import { enumOption } from './choices.ts';
import { clientCommand, type Reach, repeatable } from './connection.ts';
import { csvOption, withReconciliation } from './reconciling.ts';

interface ListOptions extends Reach {
  readonly closed?: boolean;
  readonly kind?: api.CaseKind;
  readonly family?: api.Family;
  readonly provider?: string;
  readonly merchant?: string[];
  readonly csv?: boolean;
}

const PAGE_SIZE = 1000;

export function addCaseCommands(program: Command): void {
  const cases = program.command('cases').description('List and handle the differences that reconciliation found.');
  clientCommand(cases, 'list', 'List the open cases: the most severe first, then the oldest.', true)
    .option('--closed', 'the closed cases instead, the latest first')
    .addOption(enumOption('--kind <kind>', 'only this kind', api.CaseKind))
    .addOption(enumOption('--family <family>', 'only this family', api.Family))
    .option('--provider <account>', 'only those of this account')
    .option('--merchant <id>', "only this merchant's; repeatable", repeatable)
    .addOption(csvOption())
    .action(list);

  clientCommand(cases, 'show <case>', 'Show a case with its history.').action((caseId: string, options: Reach) =>
    withReconciliation(options, async (stub) => {
      const reply = await stub.getCase({ caseId });
      const history = reply.history.map(({ at, actor, text }) => [time(at), actor || 'Legato', text]);
      print(options, api.GetCaseResponse.toJSON(reply), () =>
        [describe(api.Case.create(reply.case)), listing(['AT', 'BY', 'WHAT'], history, '')].join('\n\n'),
      );
    }),
  );

  clientCommand(cases, 'assign <case> <owner>', 'Give a case to someone.').action(
    (caseId: string, owner: string, options: Reach) =>
      withReconciliation(options, async (stub) => printCase(options, await stub.assignCase({ caseId, owner }))),
  );

  clientCommand(cases, 'resolve <case>', 'Close a case. It moves no money.')
    .requiredOption('--note <text>', 'what was found, and done')
    .action((caseId: string, options: Reach & { note: string }) =>
      withReconciliation(options, async (stub) =>
        printCase(options, await stub.resolveCase({ caseId, note: options.note })),
      ),
    );
}

function list(options: ListOptions): Promise<void> {
  return withReconciliation(options, async (stub) => {
    const { closed, kind, family, provider, merchant: merchantIds } = options;
    const filter = { closed, kind, family, provider, merchantIds, pageSize: PAGE_SIZE };
    const cases: api.Case[] = [];
    for await (const page of pagesOf((pageToken) => stub.listCases({ ...filter, pageToken })))
      cases.push(...page.cases);

    const headings = [
      'CASE',
      'KIND',
      'SEVERITY',
      'STATUS',
      'MERCHANT',
      'ACCOUNT',
      'REFERENCE',
      'AMOUNT',
      'OWNER',
      'DUE',
    ];
    const rows = cases.map((one) => [
      one.id,
      kindOf(one),
      bare(one.severity),
      bare(one.status),
      one.merchantId,
      one.provider,
      one.reference,
      money(one.amount),
      one.owner,
      time(one.dueAt),
    ]);
    if (options.csv) process.stdout.write(casesCsv(cases));
    else {
      const data = { cases: cases.map((one) => api.Case.toJSON(one)) };
      print(options, data, () => listing(headings, rows, 'No case matches.'));
    }
  });
}

function printCase(options: Reach, reply: { readonly case: api.Case | undefined }): void {
  const one = api.Case.create(reply.case);
  print(options, api.Case.toJSON(one), () => describe(one));
}

function kindOf({ kind, family }: api.Case): string {
  return family === api.Family.UNSPECIFIED ? bare(kind) : `${bare(kind)} (${bare(family)})`;
}

function describe(one: api.Case): string {
  const facts = Object.entries({
    Merchant: one.merchantId,
    Account: one.provider,
    Reference: one.reference,
    Session: one.sessionId,
    Leg: one.legId,
    Owner: one.owner,
    Opened: time(one.openedAt),
    Due: time(one.dueAt),
  }).filter(([, value]) => value);
  const head = [one.id, kindOf(one), money(one.amount), bare(one.severity), bare(one.status)];
  return [head.filter(Boolean).join('  '), one.summary, table(facts, '  ')].join('\n');
}
