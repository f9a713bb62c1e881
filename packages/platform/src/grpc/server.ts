/** Serves RPCs: authentication, a span and a log line for each, safe errors, health and reflection. */
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { FILE_DESCRIPTORS } from '@legato/contracts/descriptors';
import { toServiceError } from '@legato/contracts/errors';
import type { InputOf, ResponseOf, Service } from '@legato/contracts/service';
import { OverloadError } from '@legato/machine';
import { HealthImplementation } from 'grpc-health-check';
import { type Access, type Authenticate, authorize, type Principal, requireEveryMerchant } from '../access.ts';
import { ConfigError, identityFor, type TlsConfig } from '../config.ts';
import { Failure, invalid, overloaded, unavailable } from '../failure.ts';
import type { Activity, Telemetry } from '../telemetry.ts';
import { readLabels } from './labels.ts';

export const MAX_REQUEST_BYTES = 256 * 1024;
/** Up to here a request that is too large gets a proper error. Past it, gRPC drops it unread. */
const MAX_READ_BYTES = 8 * 1024 * 1024;

const OVERLOADED = statusOf(overloaded());
const CALLER_LEFT = new Failure('ABORTED', 'CALLER_LEFT', 'The caller did not wait for the reply.');

export interface CallContext {
  readonly principal: Principal;
  readonly activity: Activity;
  /** Aborts when the caller cancels the call, or its deadline passes. */
  readonly signal: AbortSignal;
  readonly sendHeader: (name: string, value: string) => void;
}

/** Bounds the calls that bring new work. False when the call is to be turned away unread. */
export type Gate = (principal: Principal) => boolean;

export interface Handler<Request, Response> {
  readonly access: Access;
  /** It keeps to the merchants that the caller may see. Without this, a key that is limited to some is refused. */
  readonly scoped?: boolean;
  readonly gate?: Gate | undefined;
  /** May return the reply already encoded. */
  readonly handle: (request: Request, context: CallContext) => Promise<Response | Uint8Array>;
}

export type Handlers<S extends Service> = { readonly [M in keyof S]: Handler<InputOf<S[M]>, ResponseOf<S[M]>> };

export interface ServerOptions {
  readonly listen: string;
  readonly tls: TlsConfig;
  /** Only other services call it, so it demands a certificate where there is an authority to check one against. */
  readonly internal: boolean;
  readonly authenticate: Authenticate;
  readonly telemetry: Telemetry;
}

export interface Server {
  readonly add: <S extends Service>(service: S, handlers: Handlers<S>) => void;
  /** Returns the address. */
  readonly listen: () => Promise<string>;
  readonly setHealthy: (healthy: boolean) => void;
  /** Takes no new calls, and resolves when those under way have ended. */
  readonly drain: () => Promise<void>;
  readonly close: () => void;
}

export function createServer({ listen, tls, internal, authenticate, telemetry }: ServerOptions): Server {
  const identity = identityFor(listen, tls);
  const credentials = identity
    ? grpc.ServerCredentials.createSsl(
        identity.ca ?? null,
        [{ cert_chain: identity.cert, private_key: identity.key }],
        internal && identity.ca !== undefined,
      )
    : grpc.ServerCredentials.createInsecure();
  const server = new grpc.Server({
    'grpc.max_receive_message_length': MAX_READ_BYTES,
    'grpc.enable_channelz': 0,
    // Callers look for new replicas only when a connection ends. Calls under way may still finish.
    'grpc.max_connection_age_ms': 120_000,
  });
  const health = new HealthImplementation({ '': 'NOT_SERVING', liveness: 'SERVING' });
  const names = new Set<string>();

  function register(method: Service[string], { access, scoped, gate, handle }: Handler<unknown, unknown>): void {
    const name = method.path.slice(1);
    const [service = ''] = name.split('/');
    const attributes = { 'rpc.system.name': 'grpc', 'rpc.method': name };
    names.add(service);

    async function serve(
      call: grpc.ServerUnaryCall<Buffer, Buffer> | grpc.ServerReadableStream<Buffer, Buffer>,
      respond: grpc.sendUnaryData<Buffer>,
    ): Promise<void> {
      const header = headersOf(call);
      const caller = new AbortController();
      const leave = (): void => caller.abort(CALLER_LEFT);
      if (call.cancelled) leave();
      call.once('cancelled', leave);
      const activity = telemetry.begin(name, { kind: 'SERVER', parent: header('traceparent'), attributes });
      try {
        const principal = await authorize(authenticate, access, header);
        if (!scoped) requireEveryMerchant(principal);
        if (principal.role === 'SERVICE') activity.label(readLabels(call.metadata));
        const reply = await handle('request' in call ? decode(method, call.request) : decodeAll(method, call), {
          principal,
          activity,
          signal: caller.signal,
          sendHeader: (key, value) => call.sendMetadata(metadataOf(key, value)),
        });
        respond(null, reply instanceof Uint8Array ? Buffer.from(reply) : method.responseSerialize(reply as never));
        activity.end({ status: 'OK', log: 'info' });
      } catch (error) {
        const failure = toFailure(error);
        const failed = failure.code === 'UNAVAILABLE';
        respond(statusOf(failure));
        activity.end({
          status: failure.reason,
          failed,
          log: failed ? 'error' : 'info',
          error: failed ? error : undefined,
        });
      } finally {
        call.off('cancelled', leave);
      }
    }

    // Bytes in and out, so that nothing is decoded for a caller who has no key.
    const same = (bytes: Buffer): Buffer => bytes;
    const handler: grpc.handleUnaryCall<Buffer, Buffer> = (call, respond) => {
      if (!gate) return void serve(call, respond);
      // Turning a call away must cost almost nothing, or a flood starves the work that was taken. So it gets no span.
      authorize(authenticate, access, headersOf(call)).then(
        (principal) => (gate(principal) ? serve(call, respond) : respond(OVERLOADED)),
        () => serve(call, respond),
      );
    };
    server.register(method.path, handler, same, same, method.requestStream ? 'clientStream' : 'unary');
  }

  function setHealthy(healthy: boolean): void {
    for (const name of ['', ...names]) health.setStatus(name, healthy ? 'SERVING' : 'NOT_SERVING');
  }

  return {
    add(service, handlers) {
      for (const [name, method] of Object.entries(service))
        register(method, handlers[name] as Handler<unknown, unknown>);
    },
    async listen() {
      health.addToServer(server);
      reflect(server, [...names]);
      const port = await promisify(server.bindAsync.bind(server))(listen, credentials).catch((cause: unknown) => {
        throw new ConfigError(`Cannot listen on ${listen}. Is the port in use?`, { cause });
      });
      return listen.replace(/\d+$/, String(port));
    },
    setHealthy,
    drain() {
      setHealthy(false);
      return new Promise((resolve) => server.tryShutdown(() => resolve()));
    },
    close: () => server.forceShutdown(),
  };
}

function reflect(server: grpc.Server, services: string[]): void {
  const fileDescriptorProtos = FILE_DESCRIPTORS.map((file) => Buffer.from(file, 'base64'));
  const definition = { legato: { fileDescriptorProtos } } as unknown as ConstructorParameters<
    typeof ReflectionService
  >[0];
  new ReflectionService(definition, { services: [...services, 'grpc.health.v1.Health'] }).addToServer(server);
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

async function* decodeAll(method: Service[string], call: grpc.ServerReadableStream<Buffer, Buffer>): AsyncGenerator {
  for await (const bytes of call.iterator({ destroyOnReturn: false })) yield decode(method, bytes as Buffer);
}

function headersOf({ metadata }: { metadata: grpc.Metadata }): (key: string) => string | undefined {
  return (key) => metadata.get(key)[0]?.toString();
}

function metadataOf(key: string, value: string): grpc.Metadata {
  const metadata = new grpc.Metadata();
  metadata.set(key, value);
  return metadata;
}

function statusOf({ code, reason, message, details }: Failure): grpc.StatusObject {
  return toServiceError({ code, reason, message, ...details });
}

/** Whatever went wrong, the request may or may not have been applied, and its key makes it safe to send again. */
function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return error instanceof OverloadError ? overloaded() : unavailable('Legato could not finish the request.');
}
