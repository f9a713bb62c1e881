/** Takes over cards from another system, in one transaction: all of them, or none. */
import { createHash } from 'node:crypto';
import type {
  CardServiceService,
  ImportCardsRequest,
  ImportCardsResponse,
  ImportedCard,
} from '@legato/contracts/cards';
import { wireMoney } from '@legato/contracts/money';
import type { Query } from '@legato/machine/postgres';
import { Failure, invalid, overloaded, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { z } from 'zod';
import { open } from '../issuers/house/rules/card.ts';
import { type Cards, FIELDS, keyReused, requireAccount } from './context.ts';
import { type CardSecrets, newCardId } from './secrets.ts';
import { digestOf, write } from './store.ts';

const MAX_CARDS = 5_000_000;
const MAX_CARDS_PER_MESSAGE = 1000;
/** An import holds a connection to the database for as long as it lasts. */
const MAX_IMPORTS = 2;

const heading = z.object({ merchantId: FIELDS.owner, idempotencyKey: FIELDS.idempotencyKey, dryRun: z.boolean() });
const importedCard = z.object({
  number: z
    .string()
    .transform((number) => number.replace(/[\s\p{Pd}]/gu, '').toUpperCase())
    .pipe(z.string().regex(/^[0-9A-Z]{8,64}$/, 'must have 8 to 64 letters or digits')),
  pin: text(0, 32).trim(),
  balance: FIELDS.balance,
  expiresAt: FIELDS.time.optional(),
  blocked: z.boolean(),
});

type Heading = z.output<typeof heading>;
type Row = z.output<typeof importedCard> & { readonly line: number };
type Summary = Omit<ImportCardsResponse, 'repeated'> & { readonly fingerprint: string };

/** It waits for an import that is under way with the same key. */
const CLAIM = `insert into card_import values (?, ?, '') on conflict do nothing returning 1`;
const EARLIER = 'select fingerprint from card_import where merchant_id = ? and key = ?';
const FINISH = 'update card_import set fingerprint = ? where merchant_id = ? and key = ?';

export function importHandler(cards: Cards): Handlers<CardServiceService>['importCards'] {
  const underWay = new Set<unknown>();
  return {
    access: ['session'],
    async handle(stream, { principal }) {
      if (underWay.size >= MAX_IMPORTS) throw overloaded();
      underWay.add(stream);
      return importCards(cards, stream[Symbol.asyncIterator](), principal.name).finally(() => underWay.delete(stream));
    },
  };
}

async function importCards(
  cards: Cards,
  messages: AsyncIterator<ImportCardsRequest>,
  actor: string,
): Promise<ImportCardsResponse> {
  const first = await messages.next();
  if (first.done) throw brokenOff();
  const about = parse(heading, first.value);
  requireAccount(cards, about.merchantId);
  const secrets = await cards.secrets();

  return cards.database.orm.em.getKnex().transaction(async (transaction) => {
    const query: Query = async (sql, bindings) => (await transaction.raw(sql, bindings as string[])).rows;
    await query('savepoint untouched', []);
    const reply = await store(query, secrets, about, actor, batches(first.value, messages));
    if (about.dryRun) await query('rollback to untouched', []);
    return reply;
  });
}

async function store(
  query: Query,
  secrets: CardSecrets,
  { merchantId, idempotencyKey }: Heading,
  actor: string,
  all: AsyncIterable<Row[]>,
): Promise<ImportCardsResponse> {
  const key = [merchantId, idempotencyKey];
  const repeated = (await query(CLAIM, key)).length === 0;
  const { fingerprint, ...summary } = await summarise(secrets, all, async (rows) => {
    if (repeated) return;
    const writes = rows.map(({ number, pin, balance: amount, expiresAt, blocked }) => {
      const opening = { kind: 'IMPORTED', merchantId, amount, expiresAt, blocked } as const;
      return open({ id: newCardId(), number, pin }, opening, { actor }, Date.now());
    });
    const taken = await write(query, secrets, writes);
    if (taken === undefined) return;
    const line = rows.findLast(({ number }) => taken.includes(digestOf(secrets, number)))?.line;
    throw badLine(line, 'number', 'is that of an earlier line, or of a card that the merchant has already');
  });

  if (!repeated) await query(FINISH, [fingerprint, ...key]);
  else if ((await query<{ fingerprint: string }>(EARLIER, key))[0]?.fingerprint !== fingerprint) throw keyReused();
  return { ...summary, repeated };
}

async function summarise(
  secrets: CardSecrets,
  all: AsyncIterable<Row[]>,
  take: (rows: Row[]) => Promise<void>,
): Promise<Summary> {
  const content = createHash('sha256');
  const totals = new Map<string, bigint>();
  let count = 0;
  for await (const rows of all) {
    if ((count += rows.length) > MAX_CARDS)
      throw invalid({ field: 'cards', description: `must be at most ${MAX_CARDS}` });
    for (const { line: _, ...row } of rows) {
      const { minorUnits, currency } = row.balance;
      totals.set(currency, (totals.get(currency) ?? 0n) + BigInt(minorUnits));
      content.update(JSON.stringify(row));
    }
    await take(rows);
  }
  if (count === 0) throw invalid({ field: 'cards', description: 'must not be empty' });
  return {
    cards: count,
    totals: [...totals].map(([currency, total]) => wireMoney(total, currency)),
    fingerprint: secrets.digest(content.digest('hex')),
  };
}

async function* batches(first: ImportCardsRequest, others: AsyncIterator<ImportCardsRequest>): AsyncIterable<Row[]> {
  for (let message = first; ;) {
    if (message.cards.length > MAX_CARDS_PER_MESSAGE) {
      throw invalid({ field: 'cards', description: `must be at most ${MAX_CARDS_PER_MESSAGE} in one message` });
    }
    yield message.cards.map(checked);
    const next = await others.next();
    if (Boolean(next.done) !== message.last) throw brokenOff();
    if (next.done) return;
    message = next.value;
  }
}

function checked(card: ImportedCard): Row {
  const { data, error } = importedCard.safeParse(card);
  if (data) return { ...data, line: card.line };
  throw badLine(card.line, String(error.issues[0]?.path[0]), error.issues[0]?.message ?? '');
}

/** It never quotes the line, which holds a number and a PIN. */
function badLine(line: number | undefined, field: string, description: string): Failure {
  const message = `Line ${line}: the ${field} ${description}. Nothing was imported.`;
  return new Failure('INVALID_ARGUMENT', 'INVALID_CARD', message, { metadata: { line: String(line) } });
}

function brokenOff(): Failure {
  return invalid({ field: 'last', description: 'must be set on the last message, and on no other' });
}
