/** ReconciliationService. The session service has checked the caller's key, and passes on the operator's name. */
import { namesOf } from '@legato/contracts/enums';
import * as api from '@legato/contracts/reconciliation';
import { fromMs, toMs } from '@legato/contracts/time';
import { DAY, toProse } from '@legato/machine';
import { noteField } from '@legato/platform/admin';
import { invalid, parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import type { StoredCase } from './cases.ts';
import type { Bookkeeper } from './finance/bookkeeper.ts';
import type { History } from './history.ts';
import type { Import } from './importing.ts';
import type { Owners } from './owners.ts';
import type { Books } from './pass.ts';
import type { Reconcile } from './runs.ts';
import type { ListStuck } from './stuck.ts';
import type { Imports } from './withdrawing.ts';

export interface Workings {
  readonly books: Books;
  readonly bookkeeper: Bookkeeper;
  readonly owners: Owners;
  readonly reconcile: Reconcile;
  readonly importFile: Import;
  readonly imports: Imports;
  readonly history: History;
  readonly listStuck: ListStuck;
}

const access = ['session'] as const;
const MAX_WINDOW_DAYS = 92;
const MAX_FILE_BYTES = 2 ** 31;

const size = z
  .int()
  .max(1000, 'must be at most 1000')
  .transform((value) => value || 100);
const pageToken = z
  .string()
  .regex(/^\d{0,9}$/, 'is not one that this call gave')
  .transform(Number);
const optional = (max: number): z.ZodType<string | undefined> => text(0, max).transform((value) => value || undefined);
const merchantIds = z.array(text(1, 64)).max(100, 'must have at most 100 entries');
const time = z
  .object({
    seconds: z
      .bigint()
      .min(0n)
      .max(10n ** 11n, 'is too far ahead'),
    nanos: z.int(),
  })
  .transform(toMs);

function choice<Enum extends Record<string, string>>(
  values: Enum,
): z.ZodType<ReturnType<ReturnType<typeof namesOf<Enum>>> | undefined> {
  const name = namesOf(values);
  return z
    .string()
    .refine((value) => value !== values.UNRECOGNIZED, 'is not a value that this version knows')
    .transform((value) => (value === values.UNSPECIFIED ? undefined : name(value as Enum[keyof Enum])));
}

const REQUESTS = {
  reconcile: z.object({ from: time.optional(), to: time.optional(), provider: optional(64) }),
  upload: z.object({
    provider: text(1, 64),
    fileName: text(0, 255),
    timeZone: z
      .string()
      .refine((zone) => zone === '' || IANAZone.isValidZone(zone), 'must be an IANA name, such as Europe/Paris'),
    dateOrder: z
      .enum(['', 'day-first', 'month-first'], 'must be day-first or month-first')
      .transform((order) => order || undefined),
    size: z.int().min(1, 'is required').max(MAX_FILE_BYTES, 'must be at most 2 GiB'),
  }),
  listImports: z.object({ provider: optional(64), pageSize: size, pageToken }),
  withdrawImport: z.object({ importId: text(1, 64), note: noteField }),
  listCases: z.object({
    closed: z.boolean(),
    kind: choice(api.CaseKind),
    family: choice(api.Family),
    provider: optional(64),
    sessionId: optional(64),
    reference: optional(255),
    merchantIds,
    pageSize: size,
    pageToken,
  }),
  getCase: z.object({ caseId: text(1, 64) }),
  assignCase: z.object({ caseId: text(1, 64), owner: text(0, 200).trim().min(1, 'is required') }),
  resolveCase: z.object({ caseId: text(1, 64), note: noteField }),
  listStuck: z
    .object({
      kind: choice(api.StuckKind),
      limit: size,
      pageToken: z.string().regex(/^(\d{1,15}_\w{1,64})?$/, 'is not one that this call gave'),
      merchantIds,
      provider: optional(64),
    })
    .refine(({ kind, pageToken }) => kind || !pageToken, { path: ['kind'], error: 'is required with a page_token' }),
  getIndicators: z.object({ hours: z.int().max(168, 'must be at most 168') }),
};

export function handlers({
  books,
  bookkeeper,
  owners,
  reconcile,
  importFile,
  imports,
  history,
  listStuck,
}: Workings): Handlers<api.ReconciliationServiceService> {
  const { cases, view } = books;
  return {
    reconcile: {
      access,
      async handle(request) {
        const { to = Date.now(), from = to - DAY, provider } = parse(REQUESTS.reconcile, request);
        if (from >= to || to - from > MAX_WINDOW_DAYS * DAY) {
          throw invalid({ field: 'from', description: `must be before \`to\`, by at most ${MAX_WINDOW_DAYS} days` });
        }
        const accounts = provider ? [await owners.account(provider)] : await owners.accounts();
        return { accounts: await Promise.all(accounts.map((account) => reconcile(account, { from, to }))) };
      },
    },

    importSettlement: {
      access,
      async handle(requests, { principal }) {
        const messages = requests[Symbol.asyncIterator]();
        const first = await messages.next();
        const {
          provider,
          fileName,
          timeZone,
          dateOrder,
          size: expected,
        } = parse(REQUESTS.upload, first.value ?? api.ImportSettlementRequest.create());
        async function* bytes(): AsyncIterable<Uint8Array> {
          let received = 0;
          for (let next = first; !next.done && received <= expected; next = await messages.next()) {
            received += next.value.chunk.length;
            yield next.value.chunk;
          }
          if (received !== expected)
            throw invalid({ field: 'size', description: `is ${expected}, but ${received} bytes came` });
        }
        const account = await owners.account(provider);
        return importFile({
          account,
          fileName,
          timeZone: timeZone || 'UTC',
          dateOrder,
          operator: principal.name,
          bytes: bytes(),
        });
      },
    },
    listImports: {
      access,
      async handle(request) {
        const { provider, pageSize, pageToken: offset } = parse(REQUESTS.listImports, request);
        const found = await imports.list(provider, offset, pageSize + 1);
        return {
          imports: found.slice(0, pageSize),
          nextPageToken: found.length > pageSize ? String(offset + pageSize) : '',
        };
      },
    },
    withdrawImport: {
      access,
      async handle(request, { principal }) {
        const { importId, note } = parse(REQUESTS.withdrawImport, request);
        return imports.withdraw(importId, note, principal.name);
      },
    },

    listCases: {
      access,
      async handle(request) {
        const { provider: account, pageSize, pageToken: offset, ...filter } = parse(REQUESTS.listCases, request);
        const found = await cases.list({ ...filter, account, offset, limit: pageSize + 1 });
        return {
          cases: found.slice(0, pageSize).map(toWire),
          nextPageToken: found.length > pageSize ? String(offset + pageSize) : '',
        };
      },
    },
    getCase: {
      access,
      async handle(request) {
        const found = await cases.get(parse(REQUESTS.getCase, request).caseId);
        const events = found.history.flatMap(({ at, actor = '', notes }) =>
          notes.map((note) => ({ at: fromMs(at), actor, text: toProse(note).text })),
        );
        return { case: toWire(found), history: events };
      },
    },
    assignCase: {
      access,
      async handle(request, { principal }) {
        const { caseId, owner } = parse(REQUESTS.assignCase, request);
        return { case: toWire(await cases.act(caseId, { type: 'assign', owner }, principal.name)) };
      },
    },
    resolveCase: {
      access,
      async handle(request, { principal }) {
        const { caseId, note } = parse(REQUESTS.resolveCase, request);
        return { case: toWire(await cases.act(caseId, { type: 'resolve', note }, principal.name)) };
      },
    },

    listStuck: { access, handle: async (request) => listStuck(parse(REQUESTS.listStuck, request)) },
    getIndicators: {
      access,
      handle: async (request) => history.since(parse(REQUESTS.getIndicators, request).hours),
    },
    rebuildView: {
      access,
      handle: async () => ({ legs: await view.rebuild(bookkeeper.overhear(owners.everyLeg())) }),
    },
  };
}

function toWire({
  id,
  kind,
  family,
  severity,
  status,
  account,
  amount,
  openedAt,
  dueAt,
  ...rest
}: StoredCase): api.Case {
  return api.Case.create({
    ...rest,
    id,
    kind: api.CaseKind[kind],
    family: family && api.Family[family],
    severity: api.Severity[severity],
    status: api.CaseStatus[status],
    provider: account,
    amount: amount && { ...amount, minorUnits: BigInt(amount.minorUnits) },
    openedAt: fromMs(openedAt),
    dueAt: fromMs(dueAt),
  });
}
