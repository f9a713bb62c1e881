export interface Bank {
  readonly currency: string;
  readonly acceptedStatus: string;
  readonly openStatus: string;
  readonly notReceivedCode: string;
  readonly reportsOnGroup: boolean;
  /** Any other account pays. */
  readonly accounts: { readonly merchant: string; readonly funded: string; readonly empty: string };
  /** What comes before the account's number in a payment method. */
  readonly prefix: string;
}

export const SCT_INST_BANK: Bank = {
  currency: 'EUR',
  acceptedStatus: 'ACCP',
  openStatus: 'PDNG',
  notReceivedCode: 'AG09',
  reportsOnGroup: true,
  accounts: { merchant: 'NL91ABNA0417164300', funded: 'DE89370400440532013000', empty: 'BE68539007547034' },
  prefix: '',
};

export const FEDNOW_BANK: Bank = {
  currency: 'USD',
  acceptedStatus: 'ACSC',
  openStatus: 'ACWP',
  notReceivedCode: 'NOOR',
  reportsOnGroup: false,
  accounts: { merchant: '900000000001', funded: '900000000002', empty: '900000000003' },
  prefix: '123456780; ',
};

/** The account details that Legato is configured with. */
export function detailsAt({ prefix, accounts }: Bank): Record<'merchant' | 'sandbox_ok' | 'sandbox_refused', string> {
  return {
    merchant: `${prefix}${accounts.merchant}; Sandbox Shop`,
    sandbox_ok: `${prefix}${accounts.funded}; Sandbox Buyer`,
    sandbox_refused: `${prefix}${accounts.empty}; Sandbox Buyer`,
  };
}
