/** The gRPC server: its methods, health and reflection. */
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { ReflectionService } from '@grpc/reflection';
import { FILE_DESCRIPTORS } from '@legato/contracts/descriptors';
import { toServiceError } from '@legato/contracts/errors';
import { ExchangeServiceService } from '@legato/contracts/exchange-service';
import type { Service } from '@legato/contracts/service';
import { HealthImplementation } from 'grpc-health-check';
import { type Authenticate, authorize } from '../access.ts';
import { ConfigError, type TlsConfig } from '../config.ts';
import { Failure, overloaded } from '../failure.ts';
import type { Telemetry } from '../telemetry.ts';
import { identityFor } from '../tls.ts';
import { type ExchangeStream, serveExchange } from './exchange-server.ts';
import { readLabels } from './labels.ts';
import { CALLER_LEFT, type Handler, type Handlers, type Route, serve, toFailure } from './serving.ts';

/** Up to here a request that is too large gets a proper error. Past it, gRPC drops it unread. */
const MAX_READ_BYTES = 8 * 1024 * 1024;

const OVERLOADED = statusOf(overloaded());
const same = (bytes: Buffer): Buffer => bytes;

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

  const unaryRoutes = new Map<string, Route>();

  async function serveAlone(
    route: Route,
    call: grpc.ServerUnaryCall<Buffer, Buffer> | grpc.ServerReadableStream<Buffer, Buffer>,
    respond: grpc.sendUnaryData<Buffer>,
  ): Promise<void> {
    const caller = new AbortController();
    const leave = (): void => caller.abort(CALLER_LEFT);
    if (call.cancelled) leave();
    call.once('cancelled', leave);
    const result = await serve(telemetry, route, {
      authenticate,
      header: headersOf(call),
      request: 'request' in call ? call.request : call.iterator({ destroyOnReturn: false }),
      labels: () => readLabels(call.metadata),
      signal: caller.signal,
      sendHeader: (key, value) => call.sendMetadata(metadataOf(key, value)),
      log: 'info',
    });
    call.off('cancelled', leave);
    if (result instanceof Failure) respond(statusOf(result));
    else respond(null, result);
  }

  function register(route: Route): void {
    const { method, access, gate } = route;
    names.add(method.path.split('/')[1] ?? '');
    if (!method.requestStream) unaryRoutes.set(method.path, route);
    const handler: grpc.handleUnaryCall<Buffer, Buffer> = (call, respond) => {
      const take = (): Promise<void> => serveAlone(route, call, respond);
      if (!gate) return void take();
      // Turning a call away must cost almost nothing, or a flood starves the work that was taken. So it gets no span.
      void authorize(authenticate, access, headersOf(call)).then(async (principal) => {
        if (!(await gate(principal, call.request.length, take))) respond(OVERLOADED);
      }, take);
    };
    server.register(method.path, handler, same, same, method.requestStream ? 'clientStream' : 'unary');
  }

  function exchange(stream: ExchangeStream): void {
    authorize(authenticate, ['session'], headersOf(stream)).then(
      (principal) => serveExchange(stream, principal, unaryRoutes, telemetry),
      (error: unknown) => stream.emit('error', statusOf(toFailure(error))),
    );
  }
  const { path, responseSerialize } = ExchangeServiceService.exchange;
  if (internal) server.register(path, exchange, responseSerialize, same, 'bidi');

  function setHealthy(healthy: boolean): void {
    for (const name of ['', ...names]) health.setStatus(name, healthy ? 'SERVING' : 'NOT_SERVING');
  }

  return {
    add(service, handlers) {
      for (const [name, method] of Object.entries(service))
        register({ method, ...(handlers[name] as Handler<unknown, unknown>) });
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
