/** TenderService, and its other half: what a buyer pays with goes into the vault, and comes out for each call. */
import type { AcceptTenderRequest, TenderServiceService } from '@legato/contracts/leg-service';
import type { OrderDetails } from '@legato/contracts/order';
import type { Leg } from '@legato/operations/rules';
import type { Accounts } from '@legato/operations/service/accounts';
import type { Vault } from '@legato/operations/service/vault';
import { invalid, unavailable } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import type { Offer, Psp, PspTender, Vetting } from './providers/psp.ts';

export interface Tenders {
  readonly handlers: Handlers<TenderServiceService>;
  /** Undefined once the vault has given up something that the leg cannot do without. */
  readonly tenderOf: (leg: Leg) => Promise<PspTender | undefined>;
  readonly forgetPaymentData: (leg: Leg) => Promise<void>;
}

export function createTenders(accounts: Accounts<PspTender, Psp>, vault: Vault<string>): Tenders {
  async function orderAt(token: string | undefined): Promise<OrderDetails | undefined> {
    const json = token && (await vault.get(token));
    return json ? (JSON.parse(json) as OrderDetails) : undefined;
  }

  async function vet(request: AcceptTenderRequest): Promise<Extract<Vetting, { result: 'accepted' }>> {
    const { account: name, paymentMethod, returnUrl, savePaymentMethod, nativeActions, currency } = request;
    const { account, provider } = accounts.get(name);
    const offer: Offer = {
      paymentMethod,
      returnUrl,
      savePaymentMethod,
      nativeActions,
      paymentData: request.paymentData || undefined,
      customer: request.customer || undefined,
      order: await orderAt(request.detailsToken),
    };
    const vetting = await account.consult(
      async () => provider.vet?.(offer, currency) ?? vetTokenOnly(name, offer),
      offer,
    );
    if (vetting.result === 'accepted') return vetting;
    throw vetting.result === 'invalid'
      ? invalid({ field: vetting.field, description: vetting.description })
      : unavailable(`${name} could not be asked about the payment method (${vetting.code}).`);
  }

  return {
    handlers: {
      storeOrderDetails: { access: ['session'], handle: async ({ json }) => ({ token: await vault.put(json) }) },
      acceptTender: {
        access: ['session'],
        async handle(request) {
          const { methodType = '', takesAtOnce = false, wholeCaptureOnly = false } = await vet(request);
          const { account, paymentMethod, paymentData } = request;
          const [token, dataToken] = await Promise.all([
            accounts.get(account).provider.secretMethod ? vault.put(paymentMethod) : paymentMethod,
            paymentData && vault.putOneTime(paymentData),
          ]);
          return { token, dataToken, methodType, takesAtOnce, wholeCaptureOnly };
        },
      },
    },

    async tenderOf({ status, order: { account, token, returnUrl, checkout } }) {
      const dataToken = status === 'PENDING' && checkout?.dataToken;
      const [paymentMethod, paymentData, order] = await Promise.all([
        accounts.get(account).provider.secretMethod ? vault.get(token) : token,
        dataToken ? vault.get(dataToken) : undefined,
        orderAt(checkout?.detailsToken),
      ]);
      if (paymentMethod === undefined) return undefined;
      const { customer, methodType, savePaymentMethod, nativeActions, offSession } = checkout ?? {};
      return {
        paymentMethod,
        returnUrl,
        paymentData,
        order,
        savePaymentMethod,
        nativeActions,
        offSession,
        customer: customer || undefined,
        methodType: methodType || undefined,
      };
    },

    async forgetPaymentData({ order: { checkout } }) {
      if (checkout?.dataToken) await vault.remove(checkout.dataToken);
    },
  };
}

function vetTokenOnly(account: string, { paymentData, savePaymentMethod }: Offer): Vetting {
  const field = paymentData ? 'psp.payment_data' : savePaymentMethod ? 'psp.save_payment_method' : undefined;
  return field ? { result: 'invalid', field, description: `is not taken by ${account}` } : { result: 'accepted' };
}
