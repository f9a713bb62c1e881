/** VaultService: reads cards at their issuers, and trades their secrets for tokens. */
import { createHmac } from 'node:crypto';
import type { ReadCardsRequest, VaultedCard, VaultServiceService } from '@legato/contracts/leg-service';
import type { Accounts } from '@legato/operations/service/accounts';
import { Failure, unavailable } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import type { ActivityOptions, Telemetry } from '@legato/platform/telemetry';
import type { Card, Issuer, Reading } from './issuers/issuer.ts';
import type { LookUp, Misses } from './misses.ts';
import type { Vault } from '@legato/operations/service/vault';

export interface CardReaderOptions {
  readonly accounts: Accounts<Card, Issuer>;
  readonly vault: Vault<Card>;
  readonly misses: Misses;
  readonly fingerprintKey: string;
  readonly telemetry: Telemetry;
  /** The merchant has chosen automatic replacement. */
  readonly replacesExpired: (merchantId: string) => boolean;
}

type Offered = ReadCardsRequest['cards'][number];
type Found = Extract<Reading, { result: 'found' }>;
type Answer = (Found | { result: 'not_found' }) & { readonly card: Offered; readonly fingerprint: string };

export function cardReader(options: CardReaderOptions): Handlers<VaultServiceService> {
  const { accounts, vault, misses, fingerprintKey, telemetry } = options;

  const fingerprintOf = (text: string): string => createHmac('sha256', fingerprintKey).update(text).digest('base64url');

  function lookUpOf(card: Offered, merchantId: string, trace: ActivityOptions): LookUp<Answer> {
    const { account: name, number, pin } = card;
    const { provider, account, settings } = accounts.choose(name, merchantId);
    // By issuer, not by account: two accounts at one issuer see the same card.
    const fingerprint = fingerprintOf(`${settings.provider}\n${provider.identify?.(number) ?? number}`);
    return {
      fingerprint,
      async read() {
        const activity = telemetry.begin(`${name} read`, trace);
        const reading = await account.askFor(merchantId, () => provider.read({ number, pin }, merchantId), {
          number,
          pin,
        });
        const failed = reading.result !== 'found' && reading.result !== 'not_found';
        activity.end({ status: reading.result, failed, log: failed ? 'warn' : 'info' });
        if (failed) throw unavailable(`${name} did not answer.`);
        return { ...reading, card, fingerprint };
      },
    };
  }

  function accept(
    { card: { account: name, number, pin }, fingerprint, ...reading }: Answer,
    merchantId: string,
  ): [Card, VaultedCard] {
    const { provider } = accounts.get(name);
    const lastFour = number.slice(-4);
    const { balance, reference } = usable(reading, lastFour);
    const { minorUnits, currency } = balance;
    const limits = provider.limits(currency);
    if (!limits)
      throw new Failure('FAILED_PRECONDITION', 'CURRENCY_NOT_SUPPORTED', `${name} does not take ${currency}.`);
    return [
      { number, pin, reference },
      {
        account: name,
        token: '',
        fingerprint,
        lastFour,
        balance: minorUnits,
        currency,
        replaceIfExpired: options.replacesExpired(merchantId),
        ...limits,
      },
    ];
  }

  return {
    readCards: {
      access: ['session'],
      async handle(request, { activity, signal }) {
        const { merchantId, cards, tokenize, sessionId, orderReference, idempotencyKey } = request;
        const attributes = {
          'legato.session_id': sessionId || undefined,
          'legato.order_reference': orderReference || undefined,
          'legato.idempotency_key': idempotencyKey || undefined,
        };
        activity.label(attributes);
        const trace = { kind: 'CLIENT', parent: activity.traceparent, attributes } as const;
        const buyer = request.buyer.map((name) => fingerprintOf(`buyer\n${name}`));
        const lookUps = cards.map((card) => lookUpOf(card, merchantId, trace));
        // Nothing is stored unless every card can be read.
        const readings = (await misses.guard({ merchantId, buyer, signal }, lookUps)).map((answer) =>
          accept(answer, merchantId),
        );
        const stored = readings.map(async ([secrets, card]) => ({
          ...card,
          token: tokenize ? await vault.put(secrets) : '',
        }));
        const vaulted = await Promise.all(stored);
        // Nobody would learn these tokens.
        if (signal.aborted) await vault.remove(...vaulted.map(({ token }) => token));
        signal.throwIfAborted();
        return { cards: vaulted };
      },
    },
  };
}

function usable(reading: Found | { result: 'not_found' }, lastFour: string): Found {
  if (reading.result === 'found' && reading.state === 'active') return reading;
  const [reason, why] =
    reading.result === 'not_found'
      ? ['GIFT_CARD_NOT_FOUND', 'has a wrong number or PIN']
      : reading.state === 'expired'
        ? ['GIFT_CARD_EXPIRED', 'has expired']
        : ['GIFT_CARD_BLOCKED', 'is blocked, or not activated yet'];
  const metadata = { last_four: lastFour };
  throw new Failure('FAILED_PRECONDITION', reason, `The gift card ending in ${lastFour} ${why}.`, { metadata });
}
