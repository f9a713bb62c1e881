/** Finds sessions by their typed columns. */
import { HOUR, sortableId } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import type { Money } from '@legato/money';
import type { FilterQuery } from '@mikro-orm/core';
import { traceTag } from './rules/machine.ts';
import { SessionEntity, type SessionRow } from './schema.ts';

/** What is empty or left out does not filter. Times are epoch milliseconds. */
export interface SessionFilter {
  readonly merchants: readonly string[];
  readonly ids?: readonly string[];
  /** The last id of the page before. */
  readonly before?: string;
  readonly orderReference?: string;
  readonly status?: string | undefined;
  readonly provider?: string;
  readonly createdAfter?: number | undefined;
  readonly createdBefore?: number | undefined;
  readonly updatedAfter?: number | undefined;
  readonly minAmount?: Money | undefined;
  readonly maxAmount?: Money | undefined;
}

/** Returns their ids, newest first. */
export type FindSessions = (filter: SessionFilter, limit: number) => Promise<string[]>;

/** An id is made from the time a moment before its session is. Bounds on it spare a scan of all newer sessions. */
const idAt = (ms: number): string => sortableId('ses', Math.max(0, ms), '');

function conditionsOf(filter: SessionFilter): FilterQuery<SessionRow>[] {
  const { merchants, ids, before, orderReference, status, provider } = filter;
  const { createdAfter: from, createdBefore: to, updatedAfter, minAmount, maxAmount } = filter;
  const conditions: (FilterQuery<SessionRow> | false | undefined)[] = [
    merchants.length > 0 && { merchantId: { $in: [...merchants] } },
    ids && { id: { $in: [...ids] } },
    !!before && { id: { $lt: before } },
    !!orderReference && { orderReference },
    !!status && { status },
    !!provider && { providers: { $contains: [provider] } },
    from !== undefined && { createdAt: { $gte: new Date(from) }, id: { $gt: idAt(from - HOUR) } },
    to !== undefined && { createdAt: { $lt: new Date(to) }, id: { $lt: idAt(to + HOUR) } },
    updatedAfter !== undefined && { updatedAt: { $gte: new Date(updatedAfter) } },
    minAmount && { currency: minAmount.currency, amount: { $gte: minAmount.minorUnits } },
    maxAmount && { currency: maxAmount.currency, amount: { $lte: maxAmount.minorUnits } },
  ];
  return conditions.flatMap((condition) => condition || []);
}

export function sessionFinder({ em }: Database): FindSessions {
  return async (filter, limit) => {
    const where = { $and: conditionsOf(filter) };
    const rows = await em().find(SessionEntity, where, { fields: ['id'], orderBy: { id: 'desc' }, limit });
    return rows.map(({ id }) => id);
  };
}

/** Returns the sessions of the traces whose ids begin with these hexadecimal digits. */
export type FindTraced = (prefix: string, limit: number) => Promise<string[]>;

export function traceFinder({ query }: Database): FindTraced {
  const sql = 'select distinct instance_id as id from tag where name >= ? and name < ? limit ?';
  return async (prefix, limit) =>
    (await query<{ id: string }>(sql, [traceTag(prefix), traceTag(`${prefix}g`), limit])).map(({ id }) => id);
}
