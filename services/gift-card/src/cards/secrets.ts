/**
 * Cards' numbers and PINs. They are encrypted, and found, under one random key that the vault's keys encrypt in turn.
 * So the database alone gives nothing to test a guess against, and no card is lost when a setting is rotated.
 */
import { createHmac, randomBytes, randomInt, randomUUID } from 'node:crypto';
import { MINUTE, sortableId } from '@legato/machine';
import { createKeyRing } from '@legato/operations/service/key-ring';
import { reading } from '@legato/platform/gauges';
import type { Host } from '@legato/platform/host';
import type { Blank } from '../issuers/house/rules/card.ts';
import type { Credentials } from '../issuers/issuer.ts';
import { KeyEntity } from './schema.ts';

export interface CardSecrets {
  readonly digest: (text: string) => string;
  readonly seal: (credentials: Credentials, cardId: string) => Buffer;
  readonly open: (sealed: Buffer, cardId: string) => Credentials;
}

const NAME = 'cards';

/** The key is made when it is first needed. */
export function cardSecrets(host: Host, vaultKeys: readonly [string, ...string[]]): () => Promise<CardSecrets> {
  const { em } = host.database;
  const vault = createKeyRing(vaultKeys);
  let loaded: CardSecrets | undefined;

  const underOldKey = { keyId: { $in: vault.oldKeyIds } };
  host.gauges.add(async () => [
    reading('legato.vault.old_key_rows', await em().count(KeyEntity, underOldKey), { service: host.name, of: NAME }),
  ]);
  host.every(MINUTE, async () => {
    const row = await em().findOne(KeyEntity, underOldKey);
    if (row) await em().nativeUpdate(KeyEntity, { name: NAME }, vault.seal(vault.open(row, NAME), NAME));
  });

  async function load(): Promise<CardSecrets> {
    const fresh = { name: NAME, ...vault.seal(randomBytes(32).toString('hex'), NAME) };
    await em().createQueryBuilder(KeyEntity).insert(fresh).onConflict('name').ignore().execute('run');
    const key = vault.open(await em().findOneOrFail(KeyEntity, { name: NAME }), NAME);
    const { seal, open, currentKeyId: keyId } = createKeyRing([key]);
    return {
      digest: (text) => createHmac('sha256', key).update(text).digest().toString('base64url', 0, 18),
      seal: ({ number, pin }, cardId) => seal(JSON.stringify({ number, pin }), cardId).sealed,
      open: (sealed, cardId) => JSON.parse(open({ keyId, sealed }, cardId)) as Credentials,
    };
  }
  return async () => (loaded ??= await load());
}

export const newCardId = (): string => sortableId('card', Date.now(), randomUUID());

/** Sixteen digits, the last a Luhn check digit. They begin with 9, as no Visa, Mastercard or Amex number does. */
export function drawBlank(): Blank {
  const digits = (count: number): string => String(randomInt(10 ** count)).padStart(count, '0');
  const body = `9${digits(14)}`;
  return { id: newCardId(), number: `${body}${checkDigit(body)}`, pin: digits(8) };
}

function checkDigit(body: string): number {
  const weighed = body
    .split('')
    .reverse()
    .map((digit, place) => Number(digit) * (place % 2 === 0 ? 2 : 1));
  return (10 - (weighed.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10)) % 10;
}
