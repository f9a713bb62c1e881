/** Calls another of Legato's services. */
import * as grpc from '@grpc/grpc-js';
import { fromServiceError } from '@legato/contracts/errors';
import type { RequestOf, ResponseOf, Service } from '@legato/contracts/service';
import { ON_BEHALF_OF } from '../access.ts';
import { identityFor, type TlsConfig } from '../config.ts';
import { type Code, Failure, unavailable } from '../failure.ts';
import type { ActivityOptions, Telemetry } from '../telemetry.ts';
import { writeLabels } from './labels.ts';

export interface PeerCall extends Omit<ActivityOptions, 'kind'> {
  readonly timeoutMs: number;
  /** The operator whose request this passes on. */
  readonly onBehalfOf?: string;
}

export interface Peer {
  readonly name: string;
  /** Rejects with a Failure that is fit to pass on to the caller. */
  readonly call: <Method extends Service[string]>(
    method: Method,
    request: RequestOf<Method>,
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

/** Every call between services is safe to repeat, so one that meets a replica going down tries another. */
const MAX_TRIES = 3;

export function connectPeer({ name, addresses, token, tls, telemetry }: PeerOptions): Peer {
  const [identity] = addresses.map((address) => identityFor(address, tls));
  const credentials = identity
    ? grpc.credentials.createSsl(identity.ca, identity.key, identity.cert)
    : grpc.credentials.createInsecure();
  const target = addresses.length === 1 ? `dns:${addresses[0]}` : `ipv4:${addresses.join(',')}`;
  const client = new grpc.Client(target, credentials, CHANNEL);

  return {
    name,
    call: (method, request, { timeoutMs, onBehalfOf, ...trace }) =>
      new Promise((resolve, reject) => {
        const activity = telemetry.begin(method.path.slice(1), { kind: 'CLIENT', ...trace });
        const deadline = Date.now() + timeoutMs;
        const metadata = new grpc.Metadata({ waitForReady: true });
        metadata.set('authorization', `Bearer ${token}`);
        if (activity.traceparent) metadata.set('traceparent', activity.traceparent);
        if (onBehalfOf) metadata.set(ON_BEHALF_OF, encodeURIComponent(onBehalfOf));
        writeLabels(metadata, trace.attributes);

        const send = (tries: number): void =>
          void client.makeUnaryRequest(
            method.path,
            method.requestSerialize,
            method.responseDeserialize,
            request as never,
            metadata,
            { deadline },
            (error, response) => {
              if (!error) {
                activity.end({ status: 'OK' });
                return resolve(response as never);
              }
              const facts = fromServiceError(error);
              if (facts.reason === '' && Date.now() < deadline && tries < MAX_TRIES) return send(tries + 1);
              // A peer that turns down our own credentials is our fault, and no business of the caller's.
              const ours =
                facts.reason === '' || facts.code === 'UNAUTHENTICATED' || facts.code === 'PERMISSION_DENIED';
              activity.end({ status: facts.reason || facts.code, failed: ours });
              reject(
                ours
                  ? unavailable(`The ${name} service did not answer.`, error)
                  : new Failure(facts.code as Code, facts.reason, facts.message, facts),
              );
            },
          );
        send(1);
      }),
    close: () => client.close(),
  };
}
