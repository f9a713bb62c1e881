/**
 * A generic row without an id is known by its time, which a spreadsheet or a correction may change. It cannot then be
 * told from a second, equal transaction, so its file is refused.
 */
import type { Database } from '@legato/machine/postgres';
import { formatMoney } from '@legato/money';
import { SettlementError } from './settlement/line.ts';

interface Twin {
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  readonly gross: number;
  readonly currency: string;
  readonly bookedAt: number;
}

/**
 * The stored lines that equal a new one in all but time. An id that Legato made is `kind:reference:movement:time`.
 * Equal fees recur as a matter of course, and so do rows that name nothing.
 */
const TWINS = `
  with arg as not materialized (select ?::text collate "C" as account)
  select distinct old.id, old.kind, coalesce(nullif(old.reference, ''), nullif(old.movement, ''), old.payout) as name,
    old.gross::float8, old.currency, old.booked_at::float8 as "bookedAt"
  from arg, json_to_recordset(?::json) as i(id text, kind text, reference text, movement text, currency text, gross bigint, payout text),
    substring(i.id from '^([^:]*:[^:]*:[^:]*):\\d{12,}(#\\d+){0,1}$') as stem,
    lateral (
      select * from line where id > stem || ':' and id < stem || ';' and account = arg.account
        and (kind, reference, movement, gross, currency) = (i.kind, i.reference, i.movement, i.gross, i.currency)
        and (i.reference || i.movement <> '' or payout = i.payout)
      offset 0
    ) old
  where i.kind <> 'fee' and starts_with(i.id, i.kind || ':') and i.reference || i.movement || i.payout <> ''
    and not exists (select from line where id = i.id and account = arg.account)`;

export async function checkTimes(
  { query }: Database,
  account: string,
  batches: readonly (() => Promise<string>)[],
): Promise<void> {
  const twins = new Map<string, Twin>();
  for (const batch of batches)
    for (const twin of await query<Twin>(TWINS, [account, await batch()])) twins.set(twin.id, twin);
  // A file that has both rows says that there were two.
  for (const batch of twins.size > 0 ? batches : [])
    for (const { id } of JSON.parse(await batch()) as { id: string }[]) twins.delete(id);

  const [twin] = twins.values();
  if (!twin) return;
  const { kind, name, gross: minorUnits, currency, bookedAt } = twin;
  throw new SettlementError(
    `The ${kind} of ${formatMoney({ minorUnits: Math.abs(minorUnits), currency })} for ${name} was imported with the time ${new Date(bookedAt).toISOString()}, ` +
      'and this file has one with another time and no id. If the time was changed, withdraw the earlier import first. If there were two, give this row an id',
  );
}
