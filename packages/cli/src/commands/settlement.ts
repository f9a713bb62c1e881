/** Importing a settlement file, or only reading it. */
import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import * as api from '@legato/contracts/reconciliation';
import { formatMoney } from '@legato/money';
import type { DateOrder, Line } from '@legato/reconciliation/settlement/line';
import { type Command, Option } from 'commander';
import { LEGATO, listing, money, print, say, time } from '../output.ts';
import { parseZone } from './choices.ts';
import { clientCommand, type Reach } from './connection.ts';
import { withReconciliation } from './reconciling.ts';

interface ImportOptions extends Reach {
  readonly provider: string;
  readonly timeZone: string;
  readonly dateOrder?: DateOrder;
  readonly dryRun?: boolean;
}

interface File {
  readonly name: string;
  readonly size: number;
  readonly open: () => AsyncIterable<Buffer>;
}

const MAX_FILE_BYTES = 2 ** 31;
const PREVIEW_LINES = 20;
const WITHDRAW_CALL = { timeoutMs: 3_600_000 };

export function addSettlementCommands(program: Command): void {
  const settlement = program.command('settlement').description("Import the providers' settlement files.");
  clientCommand(settlement, 'import <file>', 'Import a settlement file, and match its lines. A repeat changes nothing.')
    .requiredOption('--provider <account>', 'the account that it is of')
    .option('--time-zone <zone>', 'for times that the file gives without one', parseZone, 'UTC')
    .addOption(
      new Option('--date-order <order>', 'if every date reads both ways').choices(['day-first', 'month-first']),
    )
    .option('--dry-run', 'only read it, and print its lines; this needs no stack')
    .action((path: string, options: ImportOptions) => (options.dryRun ? preview : upload)(openFile(path), options));
  clientCommand(settlement, 'list', 'List the latest imports.')
    .option('--provider <account>', 'only this account')
    .action(list);
  clientCommand(settlement, 'withdraw <import>', 'Take an import back, with its cases. Its file can be imported again.')
    .requiredOption('--note <text>', 'why')
    .action(withdraw);
}

function openFile(path: string): File {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`There is no file at ${path}.`);
  if (stats.size === 0) throw new Error(`${path} is empty.`);
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than 2 GiB. Split it.`);
  return { name: basename(path), size: stats.size, open: () => withProgress(path, stats.size) };
}

async function* withProgress(path: string, size: number): AsyncIterable<Buffer> {
  const show = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  const stream = createReadStream(path);
  try {
    for await (const chunk of stream) {
      // The cursor goes back, so that an error takes this line's place.
      show(`${Math.floor((100 * stream.bytesRead) / size)}% read\r`);
      yield chunk;
    }
  } finally {
    show('');
  }
}

function upload({ name: fileName, size, open }: File, options: ImportOptions): Promise<void> {
  async function* messages(): AsyncIterable<Partial<api.ImportSettlementRequest>> {
    yield { provider: options.provider, timeZone: options.timeZone, dateOrder: options.dateOrder, fileName, size };
    for await (const chunk of open()) yield { chunk };
    if (process.stderr.isTTY) say('Sent. Checking and matching its lines…');
  }
  return withReconciliation(options, async (stub) => {
    const reply = await stub.importSettlement(messages());
    print(options, api.ImportSettlementResponse.toJSON(reply), () => describe(reply));
  });
}

function describe(reply: api.ImportSettlementResponse): string {
  const { format, created, updated, skipped, casesOpened, casesClosed } = reply;
  const days = reply.days.map(({ day, lines, matched, gross }) => [day, String(lines), String(matched), money(gross)]);
  return [
    reply.repeated && 'This file was imported before.',
    `Lines, in the ${format} layout: ${created} new, ${updated} corrected, ${skipped} known.`,
    listing(['DAY', 'LINES', 'MATCHED', 'GROSS'], days, ''),
    ...reply.findings,
    ...reply.notes,
    `Cases: ${casesOpened} opened, ${casesClosed} closed.${casesOpened > 0 ? ` See "${LEGATO} cases".` : ''}`,
    `To take it back: ${LEGATO} settlement withdraw ${reply.importId} --note WHY`,
  ]
    .filter(Boolean)
    .join('\n');
}

function list(options: Reach & { readonly provider?: string }): Promise<void> {
  return withReconciliation(options, async (stub) => {
    const reply = await stub.listImports({ provider: options.provider, pageSize: 1000 });
    const rows = reply.imports.map((one) => [
      one.id,
      one.provider,
      one.fileName,
      one.timeZone,
      `${time(one.importedAt)} ${one.importedBy}`,
      one.withdrawnAt ? `withdrawn by ${one.withdrawnBy}: ${one.note}` : one.done ? 'imported' : 'unfinished',
    ]);
    print(options, api.ListImportsResponse.toJSON(reply), () =>
      listing(['IMPORT', 'ACCOUNT', 'FILE', 'ZONE', 'MADE', 'STATE'], rows, 'No file has been imported.'),
    );
    if (reply.nextPageToken) say(`Only the latest ${rows.length} are listed.`);
  });
}

function withdraw(importId: string, options: Reach & { readonly note: string }): Promise<void> {
  return withReconciliation(options, async (stub) => {
    const reply = await stub.withdrawImport({ importId, note: options.note }, WITHDRAW_CALL);
    const { repeated, removed, restored, casesWithdrawn } = reply;
    print(
      options,
      api.WithdrawImportResponse.toJSON(reply),
      () =>
        `${repeated ? 'It was withdrawn before' : 'Withdrawn'}. Lines: ${removed} removed, ${restored} as an earlier ` +
        `file gave them. Cases: ${casesWithdrawn} withdrawn.`,
    );
  });
}

/** Prints nothing until the whole file is read, since its last row may refuse it. */
async function preview({ open }: File, { json, timeZone, dateOrder }: ImportOptions): Promise<void> {
  const { readSettlement } = await import('@legato/reconciliation/settlement/read');
  const first: Line[] = [];
  const pieces: Buffer[] = [];
  let count = 0;
  const { format, findings, notes } = await readSettlement(open, { timeZone, dateOrder }, (lines) => {
    if (json) pieces.push(Buffer.from(`${count > 0 ? ',' : ''}${lines.map(toJson).join()}`));
    first.push(...lines.slice(0, PREVIEW_LINES - first.length));
    count += lines.length;
  });

  if (json) for (const piece of ['{"lines":[', ...pieces, ']}\n']) process.stdout.write(piece);
  else {
    const rows = first.map(({ kind, reference, currency, gross, fee, net, bookedAt }) => [
      kind,
      reference,
      ...[gross, fee, net].map((minorUnits) => formatMoney({ minorUnits, currency })),
      new Date(bookedAt).toISOString(),
    ]);
    print({}, undefined, () => listing(['KIND', 'REFERENCE', 'GROSS', 'FEE', 'NET', 'BOOKED'], rows, 'No lines.'));
    say(`Lines, in the ${format} layout: ${count} read, ${first.length} shown. Nothing was imported.`);
  }
  for (const finding of [...findings, ...notes]) say(finding);
}

function toJson({ kind, reference, currency, gross, fee, net, bookedAt }: Line): string {
  const amounts = { gross: String(gross), fee: String(fee), net: String(net) };
  return JSON.stringify({ kind, reference, currency, ...amounts, bookedAt: new Date(bookedAt).toISOString() });
}
