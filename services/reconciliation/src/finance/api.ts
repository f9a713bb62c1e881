/** FinanceService. The session service has checked the caller's key, and has narrowed the period to its merchant. */
import { namesOf } from '@legato/contracts/enums';
import * as api from '@legato/contracts/finance';
import { Failure, invalid, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { z } from 'zod';
import { lastDayBefore } from '../calendar.ts';
import type { Bookkeeper, BookkeeperOptions } from './bookkeeper.ts';
import { cursorField, exportPiece, startOf } from './exporting.ts';
import { FORMATS } from './formats.ts';
import { getPayout, listPayouts } from './payouts.ts';
import { dayField, daysIn, periodField } from './period.ts';
import { balances, reportRows } from './reports.ts';

const access = ['session'] as const;
const MAX_DAYS_APART = 366;
const formatName = namesOf(api.JournalFormat);

export function financeHandlers(
  bookkeeper: Bookkeeper,
  { database: { query }, calendar }: BookkeeperOptions,
): Handlers<api.FinanceServiceService> {
  const period = periodField(calendar);
  const requests = {
    getReport: z.object({ period, byDay: z.boolean() }),
    exportJournal: z.object({
      period,
      pageToken: cursorField,
      format: z
        .enum(api.JournalFormat)
        .refine((format) => format !== api.JournalFormat.UNRECOGNIZED, 'is not a value that this version knows')
        .transform((format) => FORMATS[format === api.JournalFormat.UNSPECIFIED ? 'JSON' : formatName(format)]),
    }),
    listPayouts: z.object({
      period: period.refine(({ merchantIds }) => merchantIds.length === 0, 'must name no merchant: payouts are shared'),
    }),
    getPayout: z.object({
      provider: text(1, 64),
      payoutId: text(1, 255),
      pageToken: z
        .string()
        .regex(/^\d{0,9}$/, 'is not one that this call gave')
        .transform(Number),
    }),
    closeBooks: z.object({ through: dayField(calendar).refine(Boolean, 'is required') }),
  };

  return {
    getReport: {
      access,
      async handle(request) {
        const { period: days, byDay } = parse(requests.getReport, request);
        if (byDay && daysIn(days) > MAX_DAYS_APART)
          throw invalid({
            field: 'period',
            description: `must have at most ${MAX_DAYS_APART} days to be shown by day`,
          });
        await bookkeeper.catchUp();
        return {
          period: days,
          rows: await reportRows(query, days, byDay),
          balances: await balances(query, days, (await bookkeeper.names())(days.to)),
          timeZone: calendar.timeZone,
          closedThrough: await bookkeeper.closedThrough(),
        };
      },
    },
    exportJournal: {
      access,
      async handle(request) {
        const { period: days, pageToken, format } = parse(requests.exportJournal, request);
        if (!pageToken) await bookkeeper.catchUp();
        const cursor = pageToken ?? (await startOf(query, days));
        return exportPiece(query, cursor, days.merchantIds, format, await bookkeeper.names());
      },
    },
    listPayouts: {
      access,
      handle: async (request) => listPayouts(query, calendar, parse(requests.listPayouts, request).period),
    },
    getPayout: {
      access,
      async handle(request) {
        const wanted = parse(requests.getPayout, request);
        await bookkeeper.catchUp();
        return getPayout(query, calendar, wanted);
      },
    },
    closeBooks: {
      access,
      async handle(request, { principal }) {
        const { through } = parse(requests.closeBooks, request);
        const ended = lastDayBefore(Date.now(), calendar).name;
        if (through > ended) {
          const message = `${through} has not ended in ${calendar.timeZone}. The last day that can be closed is ${ended}.`;
          throw new Failure('FAILED_PRECONDITION', 'DAY_NOT_ENDED', message);
        }
        await bookkeeper.catchUp();
        await bookkeeper.close(through, principal.name);
        return { closedThrough: await bookkeeper.closedThrough() };
      },
    },
  };
}
