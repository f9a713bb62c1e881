/** What a service notes about its own database. */
import { type Database, MomentEntity } from '@legato/machine/postgres';

const NOTE = 'insert into moment values (?, ?) on conflict (name) do update set at = greatest(moment.at, excluded.at)';

/** A real write: a standby, a full disk and a primary that waits for a lost standby all still answer reads. */
export function takesWrites({ promptQuery }: Database): Promise<boolean> {
  return promptQuery(NOTE, ['probed', new Date()]).then(
    () => true,
    () => false,
  );
}

/** When the service last started on a restored backup, or 0. What is older may have gone on in ways that were lost. */
export async function lastRestore({ query, em }: Database, isNow: boolean): Promise<number> {
  if (isNow) await query(NOTE, ['restored', new Date()]);
  return (await em().findOne(MomentEntity, { name: 'restored' }))?.at.getTime() ?? 0;
}
