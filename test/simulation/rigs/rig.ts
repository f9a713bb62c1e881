/** What the simulation needs to know to put a real adapter on a sandbox model. */
import type { Issuer } from '@legato/gift-card/issuers/issuer';
import type { Offer, Psp } from '@legato/leg-psp/providers/psp';
import type { Clock } from '@legato/machine';
import type { Via } from '@legato/machine/memory';
import type { Serials } from '@legato/operations/provider';
import type { BuyerAction, Overrides } from '@legato/operations/rules';
import type { WebhookEvent, Webhooks } from '@legato/operations/webhooks';
import type { Answer, JsonApi } from '@legato/platform/http-client';
import type { Params, ProviderModel, PspModel, Twist, WireEvent, WireRequest } from '@legato/sandbox/models';
import type { Shape } from '../shape.ts';

/** A wire to the model that fails in every way. An error of the provider's is a reply with status 500 and an empty body. */
export type Send = (request: WireRequest) => Promise<Answer>;

/** A way to pay other than the plain tokens. It is vetted by the real adapter, as in a checkout. */
export interface Method {
  readonly name: string;
  /** What the browser would give. The order's details and a return URL are added. */
  readonly offer: (model: ProviderModel, now: number) => Partial<Offer>;
}

export interface Tools {
  readonly serials: Serials;
  readonly clock: Clock;
  /** For a provider that lives in the process's own database, and so has no wire. */
  readonly model: ProviderModel;
  readonly via: Via;
}

export interface Rig {
  readonly kind: ProviderModel['kind'];
  readonly createModel: (shape: Shape) => ProviderModel;
  readonly connect: (send: Send, tools: Tools) => Psp | Issuer;
  /** The rail's own pace, which wins over the run's. */
  readonly timing?: Overrides;
  /** How late a request can still be executed, where that is less than the usual. */
  readonly maxLatenessMs?: number;
  /** Signatures are left out: `trim` takes an event as if its signature had held. */
  readonly webhooks?: { readonly trim: (event: WireEvent) => readonly WebhookEvent[]; readonly read: Webhooks['read'] };
  /** Legato can learn of dashboard actions, disputes and lapsed holds here, by webhook or look-up. */
  readonly showsMeddling: boolean;
  /** A debit may land after its landing time. Only its listing then tells. */
  readonly stalls?: true;
  /** It credits whatever it is asked to, however much has gone back already. */
  readonly isUncapped?: true;
  /** Nothing but a webhook or a file tells that a card's debit was given back. */
  readonly hidesCards?: true;
  /** A payment method that makes the buyer act. */
  readonly challengeToken?: string;
  readonly methods?: readonly Method[];
  /**
   * Plays the buyer at an action, and returns the details for `ConfirmAction`. By default, the last part of the URL
   * names the challenge.
   */
  readonly act?: (
    model: PspModel,
    action: BuyerAction,
    outcome: 'approve' | 'fail',
    now: number,
  ) => Record<string, string>;
  /** Ends a payment whose pending verdict gave `mayTakeMs` and a reference, some days later. */
  readonly finishPending?: (model: PspModel, payment: string, outcome: 'succeeded' | 'failed', now: number) => void;
  /** How long after this request the model will act on it by itself, even if Legato never heard the reply. */
  readonly actsAfterMs?: (request: WireRequest) => number | undefined;
  /** What the model may be made to do, besides refusing. */
  readonly twists?: readonly Twist[];
}

export function jsonApi(send: Send): JsonApi {
  return ({ method, path, params = {} }) => send({ method, path, params: params as Params });
}
