/** The tenders that a buyer brings to one order. */
import { Checkout } from '@legato/contracts/leg-service';
import type { OrderDetails } from '@legato/contracts/order';
import type { Psp } from '@legato/leg-psp/providers/psp';
import type { Money } from '@legato/money';
import type { IssuerModel } from '@legato/sandbox/models';
import type { GiftCardTender, OfferedCard, PspChoice, PspTender } from '@legato/session/rules/session';
import { rigOf } from './providers.ts';
import type { Stage } from './stage.ts';

export const CURRENCY = 'EUR';

const RETURN_URL = 'https://shop.invalid/back';

function orderOf(amount: number): OrderDetails {
  const address = {
    name: '',
    line1: 'Teststraat 1',
    line2: '',
    city: 'Amsterdam',
    region: '',
    postalCode: '1011 AA',
    country: 'NL',
  };
  const buyer = {
    id: 'buyer-1',
    email: 'buyer@shop.invalid',
    name: 'Test Buyer',
    phone: '',
    ip: '192.0.2.1',
    locale: 'nl-NL',
  };
  return {
    description: 'A basket',
    lines: [
      {
        name: 'Goods',
        quantity: 1,
        unitAmount: amount,
        unitTax: Math.floor(amount / 6),
        sku: '',
        url: '',
        imageUrl: '',
      },
    ],
    buyer: { ...buyer, billingAddress: address, shippingAddress: address },
  };
}

export class Wallet {
  readonly #stage: Stage;
  readonly #order: string;
  /** What meal vouchers may pay for. */
  readonly #food: Money;

  constructor(stage: Stage, order: string) {
    this.#stage = stage;
    this.#order = order;
    this.#food = { minorUnits: stage.world.random.ms(100, 20_000), currency: CURRENCY };
  }

  /** A new card, as the gift-card service would vault it. Now and then it has been spent since its balance was read. */
  giftCard(balance: number, issuer?: string): OfferedCard {
    const { world, providers, cluster, cardOwners } = this.#stage;
    const { random } = world;
    const account = issuer ?? random.pick(world.shape.issuers);
    const number = String(1e15 + cluster.vault.size);
    const left = world.tends('declined') && random.chance(0.2) ? 1 : balance;
    const issued = (providers.model(account) as IssuerModel).issueCard(
      { number, pin: '1234', balance: left, currency: CURRENCY },
      world.now,
    );
    if (!issued.ok) throw new Error(`${account} issued no card`);
    cardOwners.set(issued.reference, this.#order);
    cluster.vault.set(number, { number, pin: '1234', reference: issued.reference });
    if (world.tends('card_expires')) {
      world.scheduler.after(random.ms(20, 1e8), () => this.expire({ account, token: number }));
    }
    const card = {
      account,
      token: number,
      fingerprint: number,
      lastFour: number.slice(-4),
      balance,
      currency: CURRENCY,
      replaceIfExpired: world.tends('replace_expired'),
      ...providers.limitsOf(account, CURRENCY),
    };
    const sharedCap = world.tends('shared_cap') ? { name: 'food', maxAmount: this.#food } : undefined;
    return { card, cap: undefined, sharedCap };
  }

  expire({ account, token }: Pick<GiftCardTender, 'account' | 'token'>): void {
    (this.#stage.providers.model(account) as IssuerModel).expireCard(token);
    this.#stage.expired.add(token);
  }

  async psp(amount: number): Promise<PspTender> {
    const { world } = this.#stage;
    const account = world.random.pick(world.shape.psps);
    const first = (world.tends('other_method') && (await this.#otherMethod(account, amount))) || this.#choice(account);
    const others = world.tends('failover') ? world.shape.psps.filter((other) => other !== account) : [];
    return { kind: 'PSP', ...first, returnUrl: RETURN_URL, fallbacks: others.map((other) => this.#choice(other)) };
  }

  /** As leg-psp would accept it. Undefined where the provider has none, or could not be asked about it. */
  async #otherMethod(account: string, amount: number): Promise<PspChoice | undefined> {
    const { world, providers, cluster } = this.#stage;
    const { methods } = rigOf(account);
    if (!methods) return undefined;
    const method = world.random.pick(methods);
    const offer = {
      paymentMethod: '',
      returnUrl: RETURN_URL,
      order: orderOf(amount),
      ...method.offer(providers.model(account), world.now),
    };
    const vetting = await (providers.adapters[account] as Psp).vet?.(offer, CURRENCY);
    if (vetting?.result === 'invalid')
      throw new Error(`${account} takes no ${method.name}: ${vetting.field} ${vetting.description}`);
    if (vetting?.result !== 'accepted') return undefined;
    const { methodType, takesAtOnce = false, wholeCaptureOnly } = vetting;
    const dataToken = String(cluster.tenders.size);
    cluster.tenders.set(dataToken, { ...offer, methodType });
    const usual = providers.termsOf(account, CURRENCY);
    const terms = {
      ...usual,
      holds: usual.holds && !takesAtOnce,
      partialCapture: usual.partialCapture && !wholeCaptureOnly,
    };
    return {
      account,
      token: method.name,
      terms,
      checkout: Checkout.create({ dataToken, takesAtOnce, methodType, customer: offer.customer }),
    };
  }

  #choice(account: string): PspChoice {
    const { world, providers } = this.#stage;
    const challenge = world.tends('challenged') ? rigOf(account).challengeToken : undefined;
    const token = world.tends('declined') ? 'sandbox_refused' : (challenge ?? 'sandbox_ok');
    const isSaved = (providers.adapters[account] as Psp).plainTokenIsSaved === 'always';
    return { account, token, isSaved, terms: providers.termsOf(account, CURRENCY) };
  }
}
