export { pack, unpack } from './body.ts';
export type { Kind, OutboxMessage } from './commit.ts';
export * from './database.ts';
export * from './entities.ts';
export type { Journals } from './journal.ts';
export { concurrentIndex, migration, wakeToUpgrade } from './migrations.ts';
export { postgresOutbox } from './outbox.ts';
export * from './store.ts';
