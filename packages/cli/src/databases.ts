import { type Database, openDatabase } from '@legato/machine/postgres';
import { DATABASE_SETTINGS, type Environment, readConfig } from '@legato/platform/config';
import { loadService, type ServiceName } from './services.ts';

/** Opens the database that `env` names, for one job. */
export async function withDatabase<Result>(
  name: ServiceName,
  env: Environment,
  job: (database: Database) => Promise<Result>,
): Promise<Result> {
  const { DATABASE_URL: url, LEGATO_DATABASE_POOL: poolSize } = readConfig(DATABASE_SETTINGS, env);
  const database = await openDatabase({ url, poolSize, schema: (await loadService(name)).schema });
  try {
    return await job(database);
  } finally {
    await database.close();
  }
}
