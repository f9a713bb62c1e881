export * from './backoff.ts';
export * from './batcher.ts';
export * from './clock.ts';
export * from './ids.ts';
export * from './loop.ts';
export * from './machine.ts';
export * from './relay.ts';
export * from './runtime.ts';
export type * from './store.ts';
