/** Finds sessions by their typed columns. */
import type { Database } from '@legato/machine/postgres';
import type { FilterQuery } from '@mikro-orm/core';
import { SessionEntity, type SessionRow } from './schema.ts';

/** Returns their ids, newest first. */
export type FindSessions = (where: FilterQuery<SessionRow>, limit: number) => Promise<string[]>;

export function sessionFinder({ em }: Database): FindSessions {
  return async (where, limit) => {
    const rows = await em().find(SessionEntity, where, { fields: ['id'], orderBy: { id: 'desc' }, limit });
    return rows.map(({ id }) => id);
  };
}
