/** A typed client for Legato's gRPC API. */
export * from '@legato/contracts/session';
export * from '@legato/contracts/session-service';
export { fromMs, toMs } from '@legato/contracts/time';
export { PAYMENTS_TOPIC } from '@legato/contracts/topics';
export * from './client.ts';
export * from './events.ts';
export * from './journal.ts';

// The operators' services. Each is reached as `client.service(admin.AdminServiceService, admin)`.
export * as admin from '@legato/contracts/admin/admin_service';
export * as cards from '@legato/contracts/cards';
export * as explain from '@legato/contracts/admin/explain_service';
export * as finance from '@legato/contracts/finance';
export * as keys from '@legato/contracts/admin/key_service';
export * as reconciliation from '@legato/contracts/reconciliation';
