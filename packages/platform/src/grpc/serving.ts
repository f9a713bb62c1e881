/** Serves one call, however it came: authorization, a span and a log line, and an error that is safe to show. */
import type { InputOf, ResponseOf, Service } from '@legato/contracts/service';
import { OverloadError } from '@legato/machine';
import { type Access, type Authenticate, authorize, type Principal, requireEveryMerchant } from '../access.ts';
import { Failure, invalid, overloaded, unavailable } from '../failure.ts';
import type { Activity, Labels, Telemetry } from '../telemetry.ts';

const MAX_REQUEST_BYTES = 256 * 1024;
export const CALLER_LEFT: Failure = new Failure('ABORTED', 'CALLER_LEFT', 'The caller did not wait for the reply.');

export interface CallContext {
  readonly principal: Principal;
  readonly activity: Activity;
  /** Aborts when the caller cancels the call, or its deadline passes. */
  readonly signal: AbortSignal;
  readonly sendHeader: (name: string, value: string) => void;
}

/** Bounds the calls that bring new work. It serves a call in its turn, or gives false to have it turned away unread. */
export type Gate = (principal: Principal, bytes: number, serve: () => Promise<void>) => Promise<boolean>;

export interface Handler<Request, Response> {
  readonly access: Access;
  /** It keeps to the merchants that the caller may see. Without this, a key that is limited to some is refused. */
  readonly scoped?: boolean;
  readonly gate?: Gate | undefined;
  /** May return the reply already encoded. */
  readonly handle: (request: Request, context: CallContext) => Promise<Response | Uint8Array>;
}

export type Handlers<S extends Service> = { readonly [M in keyof S]: Handler<InputOf<S[M]>, ResponseOf<S[M]>> };

export interface Route extends Handler<unknown, unknown> {
  readonly method: Service[string];
}

export interface IncomingCall extends Pick<CallContext, 'signal' | 'sendHeader'> {
  readonly authenticate: Authenticate;
  readonly header: (name: string) => string | undefined;
  /** Nothing is decoded for a caller who has no key. */
  readonly request: Buffer | AsyncIterable<Buffer>;
  readonly labels: () => Labels;
  /** The level of its log line if it succeeds. */
  readonly log: 'debug' | 'info';
}

export async function serve(telemetry: Telemetry, route: Route, call: IncomingCall): Promise<Buffer | Failure> {
  const { method, access, scoped, handle } = route;
  const { authenticate, header, request, signal, sendHeader } = call;
  const name = method.path.slice(1);
  const attributes = { 'rpc.system.name': 'grpc', 'rpc.method': name };
  const activity = telemetry.begin(name, { kind: 'SERVER', parent: header('traceparent'), attributes });
  try {
    const principal = await authorize(authenticate, access, header);
    if (!scoped) requireEveryMerchant(principal);
    if (principal.role === 'SERVICE') activity.label(call.labels());
    const input = Buffer.isBuffer(request) ? decode(method, request) : decodeAll(method, request);
    const reply = await handle(input, { principal, activity, signal, sendHeader });
    const bytes = reply instanceof Uint8Array ? Buffer.from(reply) : method.responseSerialize(reply as never);
    activity.end({ status: 'OK', log: call.log });
    return bytes;
  } catch (error) {
    const failure = toFailure(error);
    const failed = failure.code === 'UNAVAILABLE';
    activity.end({ status: failure.reason, failed, log: failed ? 'error' : 'info', error: failed ? error : undefined });
    return failure;
  }
}

function decode(method: Service[string], bytes: Buffer): unknown {
  if (bytes.length > MAX_REQUEST_BYTES) {
    throw invalid({ field: 'request', description: `must have at most ${MAX_REQUEST_BYTES} bytes` });
  }
  try {
    return method.requestDeserialize(bytes);
  } catch {
    throw invalid({ field: 'request', description: 'is not the protobuf message that this method takes' });
  }
}

async function* decodeAll(method: Service[string], messages: AsyncIterable<Buffer>): AsyncGenerator {
  for await (const bytes of messages) yield decode(method, bytes);
}

/** Whatever went wrong, the request may or may not have been applied, and its key makes it safe to send again. */
export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return error instanceof OverloadError ? overloaded() : unavailable('Legato could not finish the request.');
}
