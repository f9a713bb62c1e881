/** Calls another of Legato's services. */
import * as grpc from '@grpc/grpc-js';
import { fromServiceError } from '@legato/contracts/errors';
import type { InputOf, ResponseOf, Service } from '@legato/contracts/service';
import { upload } from '@legato/contracts/upload';
import { ON_BEHALF_OF } from '../access.ts';
import { identityFor, type TlsConfig } from '../config.ts';
import { type Code, Failure, type FailureDetails, unavailable } from '../failure.ts';
import type { ActivityOptions, Telemetry } from '../telemetry.ts';
import { writeLabels } from './labels.ts';

export interface PeerCall extends Omit<ActivityOptions, 'kind'> {
  readonly timeoutMs: number;
  /** The operator whose request this passes on. */
  readonly onBehalfOf?: string;
  /** Cancels the call, which then rejects with its reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface Peer {
  readonly name: string;
  /** Rejects with a Failure that is fit to pass on to the caller. */
  readonly call: <Method extends Service[string]>(
    method: Method,
    request: InputOf<Method>,
    options: PeerCall,
  ) => Promise<ResponseOf<Method>>;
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
const MAX_WAIT_FOR_PEER_MS = 30_000;

export function connectPeer({ name, addresses, token, tls, telemetry, embedded }: PeerOptions): Peer {
  const [identity] = addresses.map((address) => identityFor(address, tls));
  const credentials = identity
    ? grpc.credentials.createSsl(identity.ca, identity.key, identity.cert)
    : grpc.credentials.createInsecure();
  const target = addresses.length === 1 ? `dns:${addresses[0]}` : `ipv4:${addresses.join(',')}`;
  const client = new grpc.Client(target, credentials, { ...CHANNEL, ...(!embedded && KEEPALIVE) });

  function send(
    method: Service[string],
    request: unknown,
    metadata: grpc.Metadata,
    deadline: number,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    if (method.requestStream) return upload(client, method, request as AsyncIterable<unknown>, metadata, deadline);
    const { path, requestSerialize, responseDeserialize } = method;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = (): void => (reject(signal?.reason), pending.cancel());
      const done: grpc.requestCallback<unknown> = (error, response) => {
        signal?.removeEventListener('abort', cancel);
        if (error) reject(error);
        else resolve(response);
      };
      signal?.addEventListener('abort', cancel);
      const pending = client.makeUnaryRequest(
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

  return {
    name,
    async call(method, request, { timeoutMs, onBehalfOf, signal, ...trace }) {
      const activity = telemetry.begin(method.path.slice(1), { kind: 'CLIENT', ...trace });
      const deadline = Date.now() + timeoutMs;
      // A long call does not spend its time waiting for a peer that is down.
      const metadata = new grpc.Metadata({ waitForReady: timeoutMs <= MAX_WAIT_FOR_PEER_MS });
      metadata.set('authorization', `Bearer ${token}`);
      if (activity.traceparent) metadata.set('traceparent', activity.traceparent);
      if (onBehalfOf) metadata.set(ON_BEHALF_OF, encodeURIComponent(onBehalfOf));
      writeLabels(metadata, trace.attributes);

      for (let tries = 1; ; tries++) {
        try {
          const response = await send(method, request, metadata, deadline, signal);
          activity.end({ status: 'OK' });
          return response as never;
        } catch (error) {
          const facts = error instanceof Failure ? error : fromServiceError(error as grpc.ServiceError);
          if (facts.reason === '' && !method.requestStream && Date.now() < deadline && tries < MAX_TRIES) continue;
          // A peer that turns down our own credentials is our fault, and no business of the caller's.
          const ours = facts.reason === '' || facts.code === 'UNAUTHENTICATED' || facts.code === 'PERMISSION_DENIED';
          activity.end({ status: facts.reason || facts.code, failed: ours });
          if (error instanceof Failure) throw error;
          throw ours
            ? unavailable(`The ${name} service did not answer.`, error)
            : new Failure(facts.code as Code, facts.reason, facts.message, facts as FailureDetails);
        }
      }
    },
    close: () => client.close(),
  };
}
