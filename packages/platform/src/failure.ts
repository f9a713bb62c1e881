import { z } from 'zod';

export type Code =
  | 'INVALID_ARGUMENT'
  | 'NOT_FOUND'
  | 'ALREADY_EXISTS'
  | 'PERMISSION_DENIED'
  | 'RESOURCE_EXHAUSTED'
  | 'FAILED_PRECONDITION'
  | 'ABORTED'
  | 'UNAVAILABLE'
  | 'UNAUTHENTICATED';

export interface Violation {
  readonly field: string;
  readonly description: string;
}

export interface FailureDetails {
  readonly metadata?: Readonly<Record<string, string>> | undefined;
  readonly violations?: readonly Violation[] | undefined;
  readonly retryAfterMs?: number | undefined;
  /** Logged, and never shown to the caller. */
  readonly cause?: unknown;
}

/** An error that is meant for the caller. Any other error's message stays in the log. */
export class Failure extends Error {
  readonly code: Code;
  readonly reason: string;
  readonly details: FailureDetails;

  constructor(code: Code, reason: string, message: string, details: FailureDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.reason = reason;
    this.details = details;
  }
}

const MAX_VIOLATIONS = 10;

export function invalid(...all: Violation[]): Failure {
  const violations = all.slice(0, MAX_VIOLATIONS);
  const message = violations.map(({ field, description }) => `${field} ${description}`).join('; ');
  return new Failure('INVALID_ARGUMENT', 'INVALID_FIELD', `${message}.`, { violations });
}

export function unavailable(what: string, cause?: unknown): Failure {
  return new Failure('UNAVAILABLE', 'UNAVAILABLE', `${what} Send the same request again.`, {
    retryAfterMs: 1000,
    cause,
  });
}

export function overloaded(): Failure {
  return new Failure('RESOURCE_EXHAUSTED', 'OVERLOADED', 'Legato has more work than it can take.', {
    retryAfterMs: 1000,
  });
}

/** Checks a request, and names any wrong field as the .proto file does. */
export function parse<Output>(schema: z.ZodType<Output>, request: unknown): Output {
  const result = schema.safeParse(request);
  if (result.success) return result.data;
  throw invalid(
    ...result.error.issues.map(({ path, message }) => ({
      field: z.core.toDotPath(path.map(snakeCase)),
      description: message,
    })),
  );
}

function snakeCase(part: PropertyKey): PropertyKey {
  return typeof part === 'string' ? part.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`) : part;
}

/** Text that a caller wrote. Control characters are refused: they break storage, logs and terminals. */
export function text(min: number, max: number, { multiline = false } = {}): z.ZodString {
  return z
    .string()
    .min(min, 'is required')
    .max(max, `must have at most ${max} characters`)
    .regex(multiline ? /^[\P{Cc}\t\n\r]*$/u : /^\P{Cc}*$/u, 'must not contain NUL or another control character');
}
