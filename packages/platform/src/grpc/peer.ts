/** Calls another of Legato's services. */
import * as grpc from '@grpc/grpc-js';
import { type ErrorFacts, fromServiceError } from '@legato/contracts/errors';
import { onOwnConnection } from '@legato/contracts/long-call';
import type { InputOf, ResponseOf, Service } from '@legato/contracts/service';
import { upload } from '@legato/contracts/upload';
import { ON_BEHALF_OF } from '../access.ts';
import type { TlsConfig } from '../config.ts';
import { type Code, Failure, type FailureDetails, unavailable } from '../failure.ts';
import type { ActivityOptions, Telemetry } from '../telemetry.ts';
import { identityFor } from '../tls.ts';
import { exchangeOn } from './exchange-client.ts';
import { writeLabels } from './labels.ts';

export interface PeerCall extends Omit<ActivityOptions, 'kind'> {
  readonly timeoutMs: number;
  /** The operator whose request this passes on. */
  readonly onBehalfOf?: string;
}

export interface SharedCall extends Omit<PeerCall, 'onBehalfOf'> {
  /** Cancels the call, which then rejects with its reason. */
  readonly signal?: AbortSignal | undefined;
}

/** Rejects with a Failure that is fit to pass on to the caller. */
type Call<Options> = <Method extends Service[string]>(
  method: Method,
  request: InputOf<Method>,
  options: Options,
) => Promise<ResponseOf<Method>>;

export interface Peer {
  readonly name: string;
  readonly call: Call<PeerCall>;
  /** For the small, short calls that every payment makes. They share a stream. */
  readonly callShared: Call<SharedCall>;
  readonly close: () => void;
}

export interface PeerOptions {
  readonly name: string;
  /** A name that resolves to several addresses counts as all of them. */
  readonly addresses: readonly string[];
  readonly token: string;
  readonly tls: TlsConfig;
  readonly telemetry: Telemetry;
  /** The peer shares this process, so it is silent only while the caller is too. */
  readonly embedded?: boolean;
}

const CHANNEL: grpc.ChannelOptions = {
  'grpc.service_config': JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.dns_min_time_between_resolutions_ms': 2000,
  'grpc.max_receive_message_length': 64 * 1024 * 1024,
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
  'grpc.enable_http_proxy': 0,
};

/** A replica that has gone silent is dropped, and its calls fail as if it had died. */
const KEEPALIVE: grpc.ChannelOptions = { 'grpc.keepalive_time_ms': 2000, 'grpc.keepalive_timeout_ms': 4000 };

/** Every call between services is safe to repeat, so one that meets a replica going down tries another. */
const MAX_TRIES = 3;
const MAX_SHORT_CALL_MS = 30_000;

type Send = (deadline: number, traceparent: string) => Promise<{ response: unknown } | { error: ErrorFacts }>;

export function connectPeer({ name, addresses, token, tls, telemetry, embedded }: PeerOptions): Peer {
  const [identity] = addresses.map((address) => identityFor(address, tls));
  const credentials = identity
    ? grpc.credentials.createSsl(identity.ca, identity.key, identity.cert)
    : grpc.credentials.createInsecure();
  const target = addresses.length === 1 ? `dns:${addresses[0]}` : `ipv4:${addresses.join(',')}`;
  const open = (options: grpc.ChannelOptions): grpc.Client =>
    new grpc.Client(target, credentials, { ...CHANNEL, ...options });
  const client = open(embedded ? {} : KEEPALIVE);

  function metadataFor(waitForReady: boolean): grpc.Metadata {
    const metadata = new grpc.Metadata({ waitForReady });
    metadata.set('authorization', `Bearer ${token}`);
    return metadata;
  }
  const exchange = exchangeOn(client, () => metadataFor(true));

  function sendAlone(
    connection: grpc.Client,
    method: Service[string],
    request: unknown,
    metadata: grpc.Metadata,
    deadline: number,
  ): Promise<unknown> {
    if (method.requestStream) return upload(connection, method, request as AsyncIterable<unknown>, metadata, deadline);
    const { path, requestSerialize, responseDeserialize } = method;
    return new Promise((resolve, reject) => {
      const done: grpc.requestCallback<unknown> = (error, response) => (error ? reject(error) : resolve(response));
      connection.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request as never,
        metadata,
        { deadline },
        done,
      );
    });
  }

  async function call(
    method: Service[string],
    { timeoutMs, parent, link, attributes }: PeerCall,
    send: Send,
  ): Promise<never> {
    const activity = telemetry.begin(method.path.slice(1), { kind: 'CLIENT', parent, link, attributes });
    const deadline = Date.now() + timeoutMs;
    for (let tries = 1; ; tries++) {
      const outcome = await send(deadline, activity.traceparent).catch((cause: unknown) => ({
        error: factsOf(cause),
      }));
      if ('response' in outcome) {
        activity.end({ status: 'OK' });
        return outcome.response as never;
      }
      const { error } = outcome;
      if (error.reason === '' && !method.requestStream && Date.now() < deadline && tries < MAX_TRIES) continue;
      // A peer that turns down our own credentials is our fault, and no business of the caller's.
      const ours = error.reason === '' || error.code === 'UNAUTHENTICATED' || error.code === 'PERMISSION_DENIED';
      activity.end({ status: error.reason || error.code, failed: ours });
      if (error instanceof Failure) throw error;
      throw ours
        ? unavailable(`The ${name} service did not answer.`, `${error.code}: ${error.message}`)
        : new Failure(error.code as Code, error.reason, error.message, error as FailureDetails);
    }
  }

  return {
    name,
    call: (method, request, options) =>
      call(method, options, async (deadline, traceparent) => {
        const { timeoutMs, onBehalfOf, attributes } = options;
        const isShort = timeoutMs <= MAX_SHORT_CALL_MS;
        // A long call does not spend its time waiting for a peer that is down.
        const metadata = metadataFor(isShort);
        metadata.set('traceparent', traceparent);
        if (onBehalfOf) metadata.set(ON_BEHALF_OF, encodeURIComponent(onBehalfOf));
        writeLabels(metadata, attributes);
        const send = (connection: grpc.Client): Promise<unknown> =>
          sendAlone(connection, method, request, metadata, deadline);
        return { response: await (isShort ? send(client) : onOwnConnection(open, send)) };
      }),
    callShared: (method, input, options) =>
      call(method, options, async (deadline, traceparent) => {
        const [request, labels] = [method.requestSerialize(input as never), JSON.stringify(options.attributes ?? {})];
        const outcome = await exchange({ method: method.path, request, traceparent, labels }, deadline, options.signal);
        return 'error' in outcome ? outcome : { response: method.responseDeserialize(outcome.response) };
      }),
    close: () => client.close(),
  };
}

function factsOf(error: unknown): ErrorFacts {
  if (error instanceof Failure) return error;
  if (error instanceof Error && 'metadata' in error) return fromServiceError(error as grpc.ServiceError);
  return { code: 'INTERNAL', reason: '', message: String(error) };
}
