/** The calls of Adyen's Checkout API that Legato makes. */
import type { BalanceCheckRequest } from '@adyen/api-library/lib/src/typings/checkout/balanceCheckRequest.js';
import type { PaymentAmountUpdateRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentAmountUpdateRequest.js';
import type { PaymentCancelRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentCancelRequest.js';
import type { PaymentCaptureRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentCaptureRequest.js';
import type { PaymentRefundRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentRefundRequest.js';
import type { PaymentRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentRequest.js';
import type { PaymentReversalRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentReversalRequest.js';
import type { StandalonePaymentCancelRequest } from '@adyen/api-library/lib/src/typings/checkout/standalonePaymentCancelRequest.js';
import type { Answer } from '@legato/platform/http-client';

type Enumerated = 'shopperInteraction' | 'recurringProcessingModel' | 'channel';

interface Loosened {
  readonly paymentMethod: Readonly<Record<string, string>>;
  /** An app gives only a part of it. */
  readonly browserInfo?: Partial<PaymentRequest['browserInfo']>;
  readonly authenticationData?: { readonly threeDSRequestData: { readonly nativeThreeDS: 'preferred' | 'disabled' } };
  readonly installments?: { readonly value: number; readonly plan?: string };
}

/** The SDK's enums are values, and importing them would load it. Their texts do as well. */
export type NewPayment = Omit<PaymentRequest, Enumerated | keyof Loosened> & {
  readonly [Field in Enumerated]?: `${NonNullable<PaymentRequest[Field]>}`;
} & Loosened;

export interface Details {
  readonly details: Readonly<Record<string, string>>;
  readonly paymentData?: string | undefined;
}

export interface AdyenApi {
  readonly pay: (params: NewPayment, key: string) => Promise<Answer>;
  readonly submitDetails: (params: Details, key: string) => Promise<Answer>;
  readonly updateAmount: (payment: string, params: PaymentAmountUpdateRequest, key: string) => Promise<Answer>;
  readonly capture: (payment: string, params: PaymentCaptureRequest, key: string) => Promise<Answer>;
  readonly cancel: (payment: string, params: PaymentCancelRequest, key: string) => Promise<Answer>;
  readonly refund: (payment: string, params: PaymentRefundRequest, key: string) => Promise<Answer>;
  readonly cancelOrRefund: (payment: string, params: PaymentReversalRequest, key: string) => Promise<Answer>;
  /** Has no key: a replay would cause no new webhook, and only a late "not found" proves anything. */
  readonly cancelByReference: (params: StandalonePaymentCancelRequest) => Promise<Answer>;
  readonly checkBalance: (params: BalanceCheckRequest) => Promise<Answer>;
}
