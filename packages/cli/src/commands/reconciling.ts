/** Runs of reconciliation, and the stuck payments. */
import { fromMs, type Stub } from '@legato/client';
import { stuckCsv } from '@legato/client/csv';
import { allStuck } from '@legato/client/paging';
import * as api from '@legato/contracts/reconciliation';
import { type Command, Option } from 'commander';
import { bare, listing, money, print, say, time } from '../output.ts';
import { enumOption, parseTime } from './choices.ts';
import { clientCommand, type Reach, repeatable, withClient } from './connection.ts';

interface RunOptions extends Reach {
  readonly from?: number;
  readonly to?: number;
  readonly provider?: string;
  readonly rebuild?: boolean;
}

/** A run may take long, and a retry would start a second beside it. */
const LONG_CALL = { timeoutMs: 3_600_000, retry: false };

export function withReconciliation(
  reach: Reach,
  job: (stub: Stub<api.ReconciliationServiceService>) => Promise<void>,
): Promise<void> {
  return withClient(reach, 'operatorKey', (client) => job(client.service(api.ReconciliationServiceService, api)));
}

export function csvOption(): Option {
  return new Option('--csv', 'print CSV, for a spreadsheet').conflicts('json');
}

export function addReconcilingCommands(program: Command): void {
  clientCommand(program, 'reconcile', 'Compare Legato with the providers and their settlement files.')
    .option('--from <date>', 'the first day or time, in UTC (default: 24 hours before the end)', (text) =>
      parseTime(text, 'start'),
    )
    .option('--to <date>', 'the last day, included, or time (default: now)', (text) => parseTime(text, 'end'))
    .option('--provider <account>', 'only this account')
    .option('--rebuild', 'first read every leg again from its owner, as after a restore')
    .action(reconcile);

  clientCommand(program, 'stuck', 'List the payments that have waited for longer than is normal.')
    .addOption(enumOption('--kind <kind>', 'only this kind', api.StuckKind))
    .addOption(csvOption())
    .option('--merchant <id>', "only this merchant's; repeatable", repeatable)
    .action((options: Reach & { kind?: api.StuckKind; merchant?: string[]; csv?: boolean }) =>
      withReconciliation(options, async (stub) => {
        const reply = await allStuck(stub, { kind: options.kind, merchantIds: options.merchant });
        if (options.csv) process.stdout.write(stuckCsv(reply.payments));
        else print(options, api.ListStuckResponse.toJSON(reply), () => describeStuck(reply));
      }),
    );
}

function reconcile(options: RunOptions): Promise<void> {
  return withReconciliation(options, async (stub) => {
    if (options.rebuild) say(`Read ${(await stub.rebuildView({}, LONG_CALL)).legs} legs again.`);
    const [from, to] = [options.from, options.to].map((ms) => (ms === undefined ? undefined : fromMs(ms)));
    const reply = await stub.reconcile({ from, to, provider: options.provider }, LONG_CALL);
    const rows = reply.accounts.map((run) => [run.provider, run.listed, run.casesOpened, run.casesClosed].map(String));
    print(options, api.ReconcileResponse.toJSON(reply), () =>
      listing(['ACCOUNT', 'LISTED', 'CASES OPENED', 'CASES CLOSED'], rows, 'There are no provider accounts.'),
    );
    for (const { provider, error } of reply.accounts.filter((run) => run.error)) {
      say(`The run at ${provider} is incomplete: ${error}`);
      process.exitCode = 1;
    }
  });
}

function describeStuck({ payments, totals }: api.ListStuckResponse): string {
  const rows = payments.map((one) => [
    bare(one.kind),
    one.merchantId,
    one.sessionId,
    one.legId,
    one.orderReference,
    one.provider,
    money(one.amount),
    time(one.since),
    one.caseId,
  ]);
  const headings = ['KIND', 'MERCHANT', 'SESSION', 'LEG', 'ORDER', 'ACCOUNT', 'AMOUNT', 'SINCE', 'CASE'];
  const remedies = totals.map(
    ({ kind, count, amounts }) =>
      `${bare(kind)}: ${payments.find((one) => one.kind === kind)?.remedy}\n  In all ${count}, for ${amounts.map(money).join(' + ')}.`,
  );
  return [listing(headings, rows, 'No payment is stuck.'), ...remedies].join('\n\n');
}
