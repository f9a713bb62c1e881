import type { Answer } from '@legato/platform/http-client';
import type Stripe from 'stripe';

/** The calls that Legato makes to Stripe. None rejects: an error is a reply whose body is `{ error }`. */
export interface StripeApi {
  readonly createIntent: (params: Stripe.PaymentIntentCreateParams, key: string) => Promise<Answer>;
  readonly confirmIntent: (id: string, params: Stripe.PaymentIntentConfirmParams, key: string) => Promise<Answer>;
  readonly captureIntent: (id: string, params: Stripe.PaymentIntentCaptureParams, key: string) => Promise<Answer>;
  readonly incrementIntent: (
    id: string,
    params: Stripe.PaymentIntentIncrementAuthorizationParams,
    key: string,
  ) => Promise<Answer>;
  /** With no key, each send is a new request. */
  readonly cancelIntent: (id: string, key?: string) => Promise<Answer>;
  readonly retrieveIntent: (id: string, params: Stripe.PaymentIntentRetrieveParams) => Promise<Answer>;
  readonly retrieveConfirmationToken: (id: string) => Promise<Answer>;
  readonly retrievePaymentMethod: (id: string) => Promise<Answer>;
  readonly retrieveCustomer: (id: string) => Promise<Answer>;
  readonly createRefund: (params: Stripe.RefundCreateParams, key: string) => Promise<Answer>;
  readonly listIntents: (params: Stripe.PaymentIntentListParams) => Promise<Answer>;
  readonly listRefunds: (params: Stripe.RefundListParams) => Promise<Answer>;
  readonly listDisputes: (params: Stripe.DisputeListParams) => Promise<Answer>;
}
