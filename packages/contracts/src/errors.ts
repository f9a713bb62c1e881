/** Errors as they cross gRPC: a status, with `google.rpc` details in a trailer. */
import { Metadata, type ServiceError, status, type StatusObject } from '@grpc/grpc-js';
import type { Any } from './generated/google/protobuf/any.ts';
import { BadRequest, ErrorInfo, RetryInfo } from './generated/google/rpc/error_details.ts';
import { Status } from './generated/google/rpc/status.ts';
import { fromMs, toMs } from './time.ts';

export interface ErrorFacts {
  readonly code: keyof typeof status;
  /** Stable, for programs. Empty when the error did not come from Legato, as with a broken connection. */
  readonly reason: string;
  readonly message: string;
  readonly metadata?: Readonly<Record<string, string>> | undefined;
  readonly violations?: readonly { readonly field: string; readonly description: string }[] | undefined;
  readonly retryAfterMs?: number | undefined;
}

const TRAILER = 'grpc-status-details-bin';
const typeUrl = (name: string): string => `type.googleapis.com/google.rpc.${name}`;

export function toServiceError(facts: ErrorFacts): StatusObject {
  const { reason, message, metadata = {}, violations, retryAfterMs } = facts;
  const code = status[facts.code];
  const details: Any[] = [];
  const add = (name: string, encoded: { finish(): Uint8Array }): void =>
    void details.push({ typeUrl: typeUrl(name), value: Buffer.from(encoded.finish()) });

  add('ErrorInfo', ErrorInfo.encode({ reason, domain: 'legato', metadata }));
  if (violations?.length) add('BadRequest', BadRequest.encode({ fieldViolations: [...violations] }));
  if (retryAfterMs !== undefined) add('RetryInfo', RetryInfo.encode({ retryDelay: fromMs(retryAfterMs) }));
  const trailers = new Metadata();
  trailers.set(TRAILER, Buffer.from(Status.encode({ code, message, details }).finish()));
  return { code, details: message, metadata: trailers };
}

export function fromServiceError(error: ServiceError): ErrorFacts {
  const [trailer] = error.metadata.get(TRAILER);
  const details = trailer instanceof Buffer ? Status.decode(trailer).details : [];
  const find = <Detail>(name: string, type: { decode(bytes: Uint8Array): Detail }): Detail | undefined => {
    const detail = details.find((candidate) => candidate.typeUrl === typeUrl(name));
    return detail && type.decode(detail.value);
  };
  const info = find('ErrorInfo', ErrorInfo);
  const delay = find('RetryInfo', RetryInfo)?.retryDelay;
  return {
    code: status[error.code] as keyof typeof status,
    reason: info?.reason ?? '',
    message: error.details,
    metadata: info?.metadata,
    violations: find('BadRequest', BadRequest)?.fieldViolations,
    retryAfterMs: delay && toMs(delay),
  };
}
