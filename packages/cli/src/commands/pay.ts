/** `legato pay`. */
import { randomUUID } from 'node:crypto';
import { Buyer, CaptureMode, type GiftCard, type Line, type Part, type Psp, SessionStatus } from '@legato/client';
import type { Command } from 'commander';
import { DEFAULT_DIR, readEndpoints } from '../endpoints.ts';
import { LEGATO } from '../output.ts';
import { sandboxControl } from '../sandbox-control.ts';
import { change, changingCommand, type Keyed, parseMoney, repeatable, withClient } from './connection.ts';

interface PayOptions extends Keyed {
  readonly order?: string;
  readonly giftCard?: string[];
  readonly newGiftCard?: string[];
  readonly psp: string;
  readonly card?: string;
  readonly returnUrl?: string;
  readonly paymentData?: string;
  readonly customer?: string;
  readonly saveCard?: boolean;
  readonly nativeActions?: boolean;
  readonly description?: string;
  readonly statementDescriptor?: string;
  readonly line?: string[];
  readonly buyer?: string[];
  readonly manual?: boolean;
  readonly authorizeFirst?: boolean;
  readonly giftCardCap?: string;
}

const ADDRESS_FIELDS = ['name', 'line1', 'line2', 'city', 'region', 'postal_code', 'country'];
const BUYER_FIELDS = ['id', 'email', 'name', 'phone', 'ip', 'locale'].concat(
  ['billing_address', 'shipping_address'].flatMap((address) => ADDRESS_FIELDS.map((field) => `${address}.${field}`)),
);

export function addPayCommand(program: Command): void {
  changingCommand(program, 'pay <amount> <currency>', 'Pay an order. It exits with 1 if the payment is refused.')
    .option('--order <reference>', 'your reference for the order (default: made from the key)')
    .option('--gift-card <issuer:number[:pin]>', 'a gift card; repeat it for several', repeatable)
    .option(
      '--new-gift-card <balance>',
      "a gift card that the local stack's sandbox issues now; repeatable, but not with --key",
      repeatable,
    )
    .option('--card <token>', 'the payment method for the rest, such as pm_card_visa')
    .option('--payment-data <json>', "what the PSP's front-end library gave, such as Adyen's state.data")
    .option('--psp <account>', 'the account that takes it', 'stripe')
    .option('--return-url <url>', 'where the buyer returns after 3-D Secure')
    .option('--customer <id>', "the PSP's id of the buyer, under which methods are saved")
    .option('--save-card', 'save the payment method for later orders')
    .option('--native-actions', "get the action for the PSP's front-end library, in place of a URL")
    .option('--description <text>', 'what was bought')
    .option('--statement-descriptor <text>', "for the buyer's bank statement")
    .option('--line <quantity:price:name>', 'a line of the order, such as 2:19.95:Socks; repeatable', repeatable)
    .option(
      '--buyer <field=value>',
      'such as email=a@example.com or shipping_address.country=NL; repeatable',
      repeatable,
    )
    .option('--manual', 'authorize, and leave the capture for later')
    .option('--authorize-first', 'place the hold before any gift card is debited')
    .option('--gift-card-cap <amount>', 'the most that the gift cards pay together')
    .action(pay);
}

async function pay(amount: string, currency: string, options: PayOptions): Promise<void> {
  if (options.key !== undefined && options.newGiftCard) {
    throw new Error(
      '--new-gift-card issues another card each time, so the payment cannot be repeated under --key. ' +
        'Leave --key out, or name a card with --gift-card.',
    );
  }
  const sharedCap =
    options.giftCardCap === undefined
      ? undefined
      : { name: 'all', maxAmount: parseMoney(options.giftCardCap, currency) };
  const request = {
    amount: parseMoney(amount, currency),
    psp: pspOf(options),
    description: options.description,
    statementDescriptor: options.statementDescriptor,
    lines: options.line?.map((text) => parseLine(text, currency)),
    buyer: options.buyer && parseBuyer(options.buyer),
    captureMode: options.manual ? CaptureMode.MANUAL : CaptureMode.AUTOMATIC,
    authorizeFirst: options.authorizeFirst,
    giftCards: [...(options.giftCard ?? []).map(parseGiftCard), ...(await newGiftCards(currency, options))].map(
      (card) => Object.assign(card, { sharedCap }),
    ),
  };
  const key = options.key ?? randomUUID();
  const orderReference = options.order ?? `order-${key}`.slice(0, 255);
  const advice = options.newGiftCard && `Before you pay again, look with: ${LEGATO} sessions --order ${orderReference}`;
  await withClient(options, 'merchantKey', async (client) => {
    const { status } = await change(client, { ...options, key, advice }, (idempotencyKey) =>
      client.pay({ idempotencyKey, orderReference, ...request }),
    );
    if (status !== SessionStatus.COMPLETED && status !== SessionStatus.PROCESSING) process.exitCode = 1;
  });
}

function pspOf(options: PayOptions): Part<Psp> | undefined {
  const { psp: provider, card: paymentMethod, saveCard: savePaymentMethod } = options;
  const { paymentData, returnUrl, customer, nativeActions } = options;
  if (paymentMethod ?? paymentData) {
    return { provider, paymentMethod, paymentData, returnUrl, customer, savePaymentMethod, nativeActions };
  }
  if (customer ?? savePaymentMethod ?? nativeActions) {
    throw new Error('--customer, --save-card and --native-actions need --card or --payment-data.');
  }
  return undefined;
}

function parseLine(text: string, currency: string): Part<Line> {
  const [, quantity, price, name] = /^(\d{1,7}):([^:]+):(.+)$/.exec(text) ?? [];
  if (!price) throw new Error('Write a line as quantity:price:name, such as 2:19.95:Socks.');
  return { name, quantity: Number(quantity), unitAmount: parseMoney(price, currency) };
}

function parseBuyer(pairs: readonly string[]): Buyer {
  const buyer: Record<string, unknown> = {};
  for (const pair of pairs) {
    const [, path = '', value] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    if (!BUYER_FIELDS.includes(path))
      throw new Error(`Write --buyer as field=value, with one of: ${BUYER_FIELDS.join(', ')}.`);
    const [field = '', inner] = path.split('.');
    buyer[field] = inner ? { ...(buyer[field] as object | undefined), [inner]: value } : value;
  }
  return Buyer.fromJSON(buyer);
}

function parseGiftCard(text: string): Partial<GiftCard> {
  const [provider, number, ...pin] = text.split(':');
  if (!number) throw new Error('Write a gift card as issuer:number, or issuer:number:pin.');
  return { provider, number, pin: pin.join(':') };
}

function newGiftCards(
  currency: string,
  { newGiftCard = [], dir = DEFAULT_DIR }: PayOptions,
): Promise<Partial<GiftCard>[]> {
  return Promise.all(
    newGiftCard.map((text) => {
      const balance = parseMoney(text, currency);
      return sandboxControl(readEndpoints(dir).sandbox).issue('square', Number(balance.minorUnits), balance.currency);
    }),
  );
}
