/** What a run pays with. */
import { randomInt } from 'node:crypto';
import type { Card, Credentials, Issuer, Reading } from '@legato/gift-card/issuers/issuer';
import type { Offer, Psp, PspTender, Vetting } from '@legato/leg-psp/providers/psp';
import { formatMoney, type Money } from '@legato/money';
import { parseJson } from '@legato/platform/http-client';
import { describeOutcome } from './payment.ts';
import { Broken, type Subject } from './subject.ts';
import { testAmount } from './verify.ts';

export type Tenders<Tender> = Pick<Subject<Tender>, 'provider' | 'currency' | 'tender' | 'declined' | 'cards'>;

/** Each is a token, or the JSON of a front-end library. */
export interface Methods {
  readonly card?: string | undefined;
  readonly declinedCard?: string | undefined;
}

export const SANDBOX_METHODS: Methods = { card: 'sandbox_ok', declinedCard: 'sandbox_refused' };

const adyenTestCard = (holderName: string): string =>
  JSON.stringify({
    paymentMethod: {
      type: 'scheme',
      encryptedCardNumber: 'test_4111111111111111',
      encryptedExpiryMonth: 'test_03',
      encryptedExpiryYear: 'test_2030',
      encryptedSecurityCode: 'test_737',
      holderName,
    },
  });

/** From the providers' own pages on testing. Elsewhere each test account has methods of its own. */
export const TEST_METHODS: Readonly<Record<string, Methods>> = {
  stripe: { card: 'pm_card_visa', declinedCard: 'pm_card_chargeDeclined' },
  adyen: { card: adyenTestCard('Legato Verify'), declinedCard: adyenTestCard('DECLINED') },
};

const ADDRESS = {
  name: '',
  line1: 'Teststraat 1',
  line2: '',
  city: 'Amsterdam',
  region: '',
  postalCode: '1011 AB',
  country: 'NL',
};
/** The address is from a range that is kept for documentation. */
const BUYER = {
  id: 'legato-verify',
  email: 'buyer@example.com',
  name: 'Test Buyer',
  phone: '',
  ip: '192.0.2.1',
  locale: 'en-GB',
};

/** The provider that it gives has only the verbs and abilities that the payment method has. */
export async function pspTenders(
  psp: Psp,
  { card, declinedCard }: Methods,
  currency: string,
): Promise<Tenders<PspTender>> {
  if (!card) throw new Error('Give a test payment method that needs no action by a buyer, with --card.');
  const sample = { minorUnits: psp.limits(currency)?.minimum ?? 1, currency };
  const good = await vet(psp, '--card', offerOf(card, sample), currency);
  const bad = declinedCard && (await vet(psp, '--declined-card', offerOf(declinedCard, sample), currency));
  const abilities = { ...psp.abilities, partialCapture: psp.abilities.partialCapture && !good.wholeCaptureOnly };
  return {
    provider: { ...psp, abilities, ...(good.takesAtOnce && { authorize: undefined }) },
    currency,
    tender: (amount) => ({ ...offerOf(card, amount), methodType: good.methodType }),
    declined: bad
      ? async (amount) => ({ tender: { ...offerOf(declinedCard, amount), methodType: bad.methodType }, amount })
      : undefined,
  };
}

/** With an order's details, as a real checkout sends them. */
function offerOf(method: string, { minorUnits: unitAmount }: Money): Offer {
  const line = { name: 'Test item', quantity: 1, unitAmount, unitTax: 0, sku: 'test', url: '', imageUrl: '' };
  return {
    ...(method.trimStart().startsWith('{') ? { paymentMethod: '', paymentData: method } : { paymentMethod: method }),
    returnUrl: 'https://shop.example.com/return',
    order: {
      description: 'A test payment by legato verify',
      lines: [line],
      buyer: { ...BUYER, billingAddress: ADDRESS, shippingAddress: ADDRESS },
    },
  };
}

async function vet(
  psp: Psp,
  option: string,
  offer: Offer,
  currency: string,
): Promise<Extract<Vetting, { result: 'accepted' }>> {
  if (offer.paymentData && !psp.vet) throw new Error(`${option} must be a token: this provider takes no JSON.`);
  if (offer.paymentData && parseJson(offer.paymentData) === undefined) throw new Error(`${option} is not valid JSON.`);
  const isPlain = !offer.paymentData && !psp.secretMethod && (psp.plainToken?.test(offer.paymentMethod) ?? true);
  const vetting = isPlain ? undefined : await psp.vet?.(offer, currency);
  if (!vetting || vetting.result === 'accepted') return { result: 'accepted', ...vetting };
  if (vetting.result === 'invalid')
    throw new Error(`${option} cannot be used: ${vetting.field} ${vetting.description}.`);
  throw new Error(`The question whether ${option} can be used ${describeOutcome(vetting)}.`);
}

/** Every check gives back what it took, so one card serves them all. */
export async function cardTenders(issuer: Issuer, credentials: Credentials): Promise<Tenders<Card>> {
  async function read(): Promise<Extract<Reading, { result: 'found' }>> {
    const reading = await issuer.read(credentials);
    if (reading.result === 'found') return reading;
    const cause = reading.result === 'not_found' ? 'found no such card' : describeOutcome(reading);
    throw new Broken(`Reading the gift card ${cause}`);
  }
  const { balance, state, reference } = await read();
  if (state !== 'active') throw new Error(`The gift card is ${state}. Give an active one.`);
  const needed = testAmount(issuer, balance.currency);
  if (needed && balance.minorUnits < needed.minorUnits) {
    throw new Error(`The gift card holds ${formatMoney(balance)}, and the checks need ${formatMoney(needed)}.`);
  }
  const card = { ...credentials, reference };
  const step = issuer.limits(balance.currency)?.multiple ?? 1;
  const balanceOf = async (): Promise<number> => (await read()).balance.minorUnits;
  return {
    provider: issuer,
    currency: balance.currency,
    tender: () => card,
    async declined(amount) {
      return { tender: card, amount: { ...amount, minorUnits: (Math.floor((await balanceOf()) / step) + 1) * step } };
    },
    cards: {
      balanceOf,
      async readUnknown() {
        const number = credentials.number.replace(/(?<=.{6})./g, () => String(randomInt(10)));
        return (await issuer.read({ ...credentials, number })).result;
      },
    },
  };
}
