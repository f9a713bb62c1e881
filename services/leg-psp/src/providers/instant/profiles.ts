/** What sets the two rails apart. */
import { isSEPACountry, isValidIBAN } from 'ibantools';
import type { Tree } from './xml.ts';

/** An account, and the bank that keeps it, as a pacs.008 names them. */
export interface BankAccount {
  readonly id: Tree;
  readonly agent: Tree;
}

export interface Profile {
  readonly currency: string;
  /** The text form of account details. The holder's name comes last. */
  readonly fields: readonly string[];
  readonly maxNameLength: number;
  /** Takes the fields before the name, in capitals and without spaces. A string says what is wrong with them. */
  readonly readAccount: (fields: readonly string[]) => BankAccount | string;
  readonly settlement: Tree;
  readonly paymentType: Tree;
  /** The statuses that mean that the payee has the money. */
  readonly accepted: readonly string[];
  readonly defaults: { readonly railClockMs: number; readonly maxAmount: number };
}

export const SCT_INST: Profile = {
  currency: 'EUR',
  fields: ['IBAN', 'NAME'],
  maxNameLength: 70,
  readAccount([iban = '']) {
    if (!isValidIBAN(iban)) return 'must begin with a valid IBAN: its length, form or check digits are wrong';
    if (!isSEPACountry(iban.slice(0, 2))) return 'must begin with the IBAN of an account in a SEPA country';
    return { id: { IBAN: iban }, agent: { Othr: { Id: 'NOTPROVIDED' } } };
  },
  settlement: { SttlmMtd: 'CLRG' },
  paymentType: { SvcLvl: { Cd: 'SEPA' }, LclInstrm: { Cd: 'INST' } },
  accepted: ['ACCP', 'ACSC', 'ACCC'],
  defaults: { railClockMs: 10_000, maxAmount: 99_999_999_999 },
};

export const FEDNOW: Profile = {
  currency: 'USD',
  fields: ['ROUTING NUMBER', 'ACCOUNT NUMBER', 'NAME'],
  maxNameLength: 140,
  readAccount([routing = '', account = '']) {
    if (!isRoutingNumber(routing)) return 'must begin with a routing number: nine digits, with a valid check digit';
    if (!/^[A-Z0-9]{1,34}$/.test(account)) return 'must have an account number of 1 to 34 letters and digits';
    return { id: { Othr: { Id: account } }, agent: { ClrSysMmbId: { ClrSysId: { Cd: 'USABA' }, MmbId: routing } } };
  },
  settlement: { SttlmMtd: 'CLRG', ClrSys: { Cd: 'FDN' } },
  paymentType: { LclInstrm: { Prtry: 'FDNA' }, CtgyPurp: { Prtry: 'CONS' } },
  accepted: ['ACSC', 'ACCC'],
  defaults: { railClockMs: 20_000, maxAmount: 1_000_000_000 },
};

const ROUTING_WEIGHTS = [3, 7, 1, 3, 7, 1, 3, 7, 1];

function isRoutingNumber(text: string): boolean {
  const total = ROUTING_WEIGHTS.reduce((sum, weight, index) => sum + weight * Number(text[index]), 0);
  return /^\d{9}$/.test(text) && total > 0 && total % 10 === 0;
}
