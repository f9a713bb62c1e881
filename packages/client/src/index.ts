/** A typed client for Legato's gRPC API. */
export * from '@legato/contracts/session';
export * from '@legato/contracts/session-service';
export { fromMs, toMs } from '@legato/contracts/time';
export { PAYMENTS_TOPIC } from '@legato/contracts/topics';
export * from './client.ts';
export * from './events.ts';
