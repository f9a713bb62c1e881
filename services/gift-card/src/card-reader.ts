/** VaultService: reads cards at their issuers, and trades their secrets for tokens. */
import { createHmac } from 'node:crypto';
import type { ReadCardsRequest, VaultedCard, VaultServiceService } from '@legato/contracts/leg-service';
import type { Accounts } from '@legato/operations/service/accounts';
import { Failure, unavailable } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/server';
import type { ActivityOptions, Telemetry } from '@legato/platform/telemetry';
import type { Card, Issuer, Reading } from './issuers/issuer.ts';
import type { Misses } from './misses.ts';
import type { Vault } from '@legato/operations/service/vault';

export interface CardReaderOptions {
  readonly accounts: Accounts<Card, Issuer>;
  readonly vault: Vault<Card>;
  readonly misses: Misses;
  readonly fingerprintKey: string;
  readonly telemetry: Telemetry;
}

type Offered = ReadCardsRequest['cards'][number];
type Found = Extract<Reading, { result: 'found' }>;

export function cardReader(options: CardReaderOptions): Handlers<VaultServiceService> {
  const { accounts, vault, misses, fingerprintKey, telemetry } = options;

  async function read(card: Offered, merchantId: string, trace: ActivityOptions): Promise<[Card, VaultedCard]> {
    const { account: name, number, pin } = card;
    const { provider, account, settings } = accounts.choose(name, merchantId);
    // By issuer, not by account: two accounts at one issuer see the same card.
    const fingerprint = createHmac('sha256', fingerprintKey)
      .update(`${settings.provider}\n${number}`)
      .digest('base64url');
    const reading = await misses.guard(merchantId, fingerprint, async () => {
      const activity = telemetry.begin(`${name} read`, trace);
      const answer = await account.ask(() => provider.read({ number, pin }), { number, pin });
      const failed = answer.result !== 'found' && answer.result !== 'not_found';
      activity.end({ status: answer.result, failed, log: failed ? 'warn' : 'info' });
      return answer;
    });

    const lastFour = number.slice(-4);
    if (reading.result !== 'found' && reading.result !== 'not_found') throw unavailable(`${name} did not answer.`);
    const { balance, reference } = usable(reading, lastFour);
    const { minorUnits, currency } = balance;
    const limits = provider.limits(currency);
    if (!limits)
      throw new Failure('FAILED_PRECONDITION', 'CURRENCY_NOT_SUPPORTED', `${name} does not take ${currency}.`);
    return [
      { number, pin, reference },
      { account: name, token: '', fingerprint, lastFour, balance: minorUnits, currency, ...limits },
    ];
  }

  return {
    readCards: {
      access: ['session'],
      async handle({ merchantId, cards, tokenize, sessionId, orderReference, idempotencyKey }, { activity }) {
        const attributes = {
          'legato.session_id': sessionId || undefined,
          'legato.order_reference': orderReference || undefined,
          'legato.idempotency_key': idempotencyKey || undefined,
        };
        activity.label(attributes);
        const trace = { kind: 'CLIENT', parent: activity.traceparent, attributes } as const;
        // Nothing is stored unless every card can be read.
        const readings = await Promise.all(cards.map((card) => read(card, merchantId, trace)));
        const stored = readings.map(async ([secrets, card]) => ({
          ...card,
          token: tokenize ? await vault.put(secrets) : '',
        }));
        return { cards: await Promise.all(stored) };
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
