/** The calls that Legato makes to PayPal. Bodies are in the SDK's spelling, and answers in that of the wire. */
import type { Answer } from '@legato/platform/http-client';
import type {
  CaptureRequest,
  OrderAuthorizeRequest,
  OrderRequest,
  ReauthorizeRequest,
  RefundRequest,
} from '@paypal/paypal-server-sdk';

export interface Search {
  readonly startDate: string;
  readonly endDate: string;
  readonly page: number;
  readonly pageSize: number;
}

export interface PayPalApi {
  readonly createOrder: (body: OrderRequest, key: string) => Promise<Answer>;
  readonly getOrder: (orderId: string) => Promise<Answer>;
  readonly authorizeOrder: (orderId: string, body: OrderAuthorizeRequest, key: string) => Promise<Answer>;
  readonly reauthorize: (authorizationId: string, body: ReauthorizeRequest, key: string) => Promise<Answer>;
  readonly capture: (authorizationId: string, body: CaptureRequest, key: string) => Promise<Answer>;
  readonly void: (authorizationId: string, key: string | undefined) => Promise<Answer>;
  readonly refund: (captureId: string, body: RefundRequest, key: string) => Promise<Answer>;
  readonly searchTransactions: (search: Search) => Promise<Answer>;
  readonly listDisputes: (captureId: string) => Promise<Answer>;
  readonly getDispute: (disputeId: string) => Promise<Answer>;
}
