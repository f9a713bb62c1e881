/** `legato gift-cards`: the merchant's own cards. */
import { randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { fromMs, LegatoError, type Stub } from '@legato/client';
import * as api from '@legato/contracts/cards';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DateTime } from 'luxon';
import { bare, LEGATO, listing, money, print, say, time } from '../output.ts';
import { parseZone } from './choices.ts';
import { changingCommand, clientCommand, type Keyed, parseMoney, withClient } from './connection.ts';

type Cards = Stub<api.CardServiceService>;
type Options = Keyed & { readonly merchant?: string; readonly note?: string };
type About = { readonly merchantId: string | undefined; readonly note: string | undefined };
type ImportOptions = Options & { readonly dryRun?: boolean; readonly currency?: string; readonly timeZone: string };

/** At their longest, they still fit in one request. */
const CARDS_PER_MESSAGE = 500;

export function addGiftCardCommands(program: Command): void {
  const group = program.command('gift-cards').description("Issue and manage the merchant's own gift cards.");
  const forMerchant = (command: Command): Command =>
    command.option('--merchant <id>', 'whose cards, for a key that belongs to no single merchant');
  const reading = (usage: string, what: string): Command => forMerchant(clientCommand(group, usage, what));
  const changing = (usage: string, what: string): Command =>
    forMerchant(changingCommand(group, usage, what)).option('--note <text>', "for the card's history");

  changing('issue <amount> <currency>', 'Issue a card, and print its number and PIN if the key may see them.')
    .option('--expires <day>', 'the last day on which it pays, in UTC, such as 2030-12-31', parseLastDay)
    .action((text: string, currency: string, options: Options & { expires?: number }) => {
      const terms = {
        amount: parseMoney(text, currency),
        expiresAt: options.expires ? fromMs(options.expires) : undefined,
      };
      return change(options, async (cards, about) =>
        showNew(cards, options, await cards.issueCard({ ...about, ...terms })),
      );
    });

  reading('reveal <card>', "Print a card's number and PIN. Its history notes that you did.")
    .option('--note <text>', "for the card's history")
    .action((cardId: string, options: Options) =>
      withCards(options, async (cards, about) => showSecrets(options, await cards.revealCard({ ...about, cardId }))),
    );

  changing('top-up <card> <amount> <currency>', 'Add money to a card.').action(
    (cardId: string, text: string, currency: string, options: Options) => {
      const amount = parseMoney(text, currency);
      return change(options, async (cards, about) =>
        show(options, await cards.topUpCard({ ...about, cardId, amount })),
      );
    },
  );

  for (const [verb, blocked, what] of [
    ['block', true, 'Stop a card from paying.'],
    ['unblock', false, 'Let a blocked card pay again.'],
  ] as const) {
    changing(`${verb} <card>`, what).action((cardId: string, options: Options) =>
      change(options, async (cards, about) => show(options, await cards.setCardBlocked({ ...about, cardId, blocked }))),
    );
  }

  changing('replace <card>', 'Close a card, and move its balance to a new one.').action(
    (cardId: string, options: Options) =>
      change(options, async (cards, about) => showNew(cards, options, await cards.replaceCard({ ...about, cardId }))),
  );

  reading('find [query]', 'List cards, newest first: all, or by id, whole number or last four digits.')
    .option('--after <card>', 'the last card of the page before')
    .action((query: string | undefined, options: Options & { after?: string }) =>
      withCards(options, async (cards, about) => {
        const found = await cards.listCards({
          merchantIds: about.merchantId ? [about.merchantId] : [],
          query,
          pageToken: options.after,
        });
        print(options, api.ListCardsResponse.toJSON(found), () => describe(found.cards));
        if (found.nextPageToken) say(`There are more. Add --after ${found.nextPageToken}`);
      }),
    );

  reading('show <card>', 'Print a card and its history.').action((cardId: string, options: Options) =>
    withCards(options, (cards, about) => showHistory(cards, options, { ...about, cardId })),
  );

  reading('totals', 'Print what is outstanding, by currency.').action((options: Options) =>
    withCards(options, async (cards, about) => {
      const reply = await cards.getCardTotals(about, { timeoutMs: 40_000 });
      const rows = reply.totals.map((one) => [
        one.merchantId,
        ...[one.issued, one.spent, one.expired, one.outstanding].map(money),
      ]);
      print(options, api.GetCardTotalsResponse.toJSON(reply), () =>
        listing(['MERCHANT', 'ISSUED', 'SPENT', 'EXPIRED', 'OUTSTANDING'], rows, 'No card has been issued.'),
      );
    }),
  );

  forMerchant(
    changingCommand(group, 'import <file>', 'Take over existing cards from a CSV file: all of them, or none.'),
  )
    .option('--dry-run', 'check every line, and store nothing')
    .option('--currency <code>', 'for a file with no such column', (code) => parseMoney('0', code).currency)
    .option('--time-zone <zone>', 'of the expiry dates', parseZone, 'UTC')
    .addOption(
      new Option('--date-order <order>', 'for dates that read both ways').choices(['day-first', 'month-first']),
    )
    .action(importFile);
}

/** On a local stack the merchant's own key is used, unless another merchant is named. */
function withCards(options: Options, job: (cards: Cards, about: About) => Promise<void>): Promise<void> {
  return withClient(options, options.merchant ? 'operatorKey' : 'merchantKey', (client) =>
    job(client.service(api.CardServiceService, api), { merchantId: options.merchant, note: options.note }),
  );
}

async function change(
  options: Options,
  job: (cards: Cards, about: About & { readonly idempotencyKey: string }) => Promise<void>,
): Promise<void> {
  const idempotencyKey = options.key ?? randomUUID();
  try {
    await withCards(options, (cards, about) => job(cards, { ...about, idempotencyKey }));
  } catch (error) {
    if (error instanceof LegatoError && error.retryable) {
      say(`It may have been applied. To be safe, repeat it with --key ${idempotencyKey}`);
    }
    throw error;
  }
}

function describe(cards: readonly api.Card[]): string {
  const rows = cards.map((card) => [
    card.id,
    card.merchantId,
    `…${card.lastFour}`,
    money(card.balance),
    `${bare(card.status)}${card.replacedBy && ` by ${card.replacedBy}`}`,
    time(card.expiresAt) || 'never',
  ]);
  return listing(['CARD', 'MERCHANT', 'NUMBER', 'BALANCE', 'STATUS', 'EXPIRES'], rows, 'There is no such card.');
}

function show(options: Options, reply: { card: api.Card | undefined }): void {
  const card = api.Card.create(reply.card);
  print(options, api.Card.toJSON(card), () => describe([card]));
}

function showSecrets(options: Options, { card: shown, number, pin }: api.RevealCardResponse): void {
  const { id, provider, balance } = api.Card.create(shown);
  print(options, { id, provider, number, pin }, () =>
    listing(['CARD', 'PROVIDER', 'NUMBER', 'PIN', 'BALANCE'], [[id, provider, number, pin, money(balance)]], ''),
  );
}

async function showNew(cards: Cards, options: Options, reply: { card: api.Card | undefined }): Promise<void> {
  try {
    showSecrets(options, await cards.revealCard({ cardId: reply.card?.id }));
  } catch (error) {
    if (!(error instanceof LegatoError && error.code === 'PERMISSION_DENIED')) throw error;
    show(options, reply);
    say(`This key may not see its number. With one that may: ${LEGATO} gift-cards reveal ${reply.card?.id}`);
  }
}

async function showHistory(cards: Cards, options: Options, request: Partial<api.GetCardRequest>): Promise<void> {
  const { card, entries } = await cards.getCard(request);
  for (let oldest; (oldest = entries.at(-1)?.number ?? 1) > 1;) {
    entries.push(...(await cards.getCard({ ...request, beforeEntry: oldest })).entries);
  }
  const rows = entries
    .toReversed()
    .map(({ at, kind, amount, actor, sessionId, note }) => [
      time(at),
      bare(kind),
      amount?.minorUnits ? money(amount) : '',
      actor || sessionId,
      note,
    ]);
  print(options, api.GetCardResponse.toJSON({ card, entries }), () =>
    [describe([api.Card.create(card)]), listing(['TIME', 'WHAT', 'AMOUNT', 'BY', 'NOTE'], rows, '')].join('\n\n'),
  );
}

async function importFile(path: string, options: ImportOptions): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file at ${path}.`);
  const { readCardFile } = await import('../card-file.ts');
  const progress = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}\r`);

  async function* messages(about: Partial<api.ImportCardsRequest>): AsyncIterable<Partial<api.ImportCardsRequest>> {
    const cards: api.ImportedCard[] = [];
    try {
      for await (const card of readCardFile(createReadStream(path), options)) {
        if (cards.push(card) < CARDS_PER_MESSAGE) continue;
        progress(`Line ${card.line}`);
        yield { ...about, cards: cards.splice(0) };
      }
    } catch (error) {
      throw new Error(`${(error as Error).message}. Nothing was imported.`, { cause: error });
    } finally {
      progress('');
    }
    yield { ...about, cards, last: true };
  }

  await change(options, async (cards, about) => {
    const reply = await cards.importCards(messages({ ...about, dryRun: options.dryRun }));
    const done = reply.repeated ? 'Imported before' : options.dryRun ? 'Would import' : 'Imported';
    const count = `${reply.cards} card${reply.cards === 1 ? '' : 's'}`;
    print(
      options,
      api.ImportCardsResponse.toJSON(reply),
      () => `${done}: ${count}, with ${reply.totals.map(money).join(' and ')}.`,
    );
  });
}

function parseLastDay(text: string): number {
  const day = DateTime.fromFormat(text, 'yyyy-MM-dd', { zone: 'UTC' });
  if (day.isValid) return day.plus({ days: 1 }).toMillis();
  throw new InvalidArgumentError('It must be a day such as 2030-12-31.');
}
