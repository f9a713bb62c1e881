import { Failure, invalid } from '@legato/platform/failure';
import type { Refusal } from './rules/refusals.ts';

/** The API's error for what the rules refuse. */
export function toFailure({ reason, message, metadata }: Refusal): Failure {
  if (reason === 'INVALID_FIELD') return invalid({ field: metadata?.field ?? '', description: message });
  const missing = reason === 'SESSION_NOT_FOUND' || reason === 'LEG_NOT_FOUND';
  return new Failure(missing ? 'NOT_FOUND' : 'FAILED_PRECONDITION', reason, message, { metadata });
}
