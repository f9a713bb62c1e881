/** What one service offers operators, and the RPCs in front of it. */
import type {
  AdminServiceService,
  GetReadingsResponse,
  ListDeadLettersRequest,
  ListDeadLettersResponse,
  ListProvidersResponse,
  Letter,
  ProviderAccount,
} from '@legato/contracts/admin/admin_service';
import { z } from 'zod';
import { Failure, parse, text } from './failure.ts';
import type { Handlers } from './grpc/serving.ts';
import type { Host } from './host.ts';
import { type DeadLetters, LETTERS_PER_PAGE, noSuchLetter, placeOf } from './letters/dead-letters.ts';

export interface Admin {
  readonly getReadings: () => Promise<GetReadingsResponse>;
  readonly listDeadLetters: (request: ListDeadLettersRequest) => Promise<ListDeadLettersResponse>;
  readonly assignDeadLetter: (id: string, operator: string, owner: string) => Promise<Letter | undefined>;
  readonly replayDeadLetter: (id: string, operator: string) => Promise<Letter | undefined>;
  readonly dismissDeadLetter: (id: string, operator: string, note: string) => Promise<Letter | undefined>;
  readonly listProviders: () => Promise<ListProvidersResponse>;
  readonly setProviderPaused: (name: string, paused: boolean, operator: string) => Promise<ProviderAccount | undefined>;
}

export interface Providers {
  readonly list: () => Promise<ProviderAccount[]>;
  readonly setPaused: Admin['setProviderPaused'];
}

export function noSuchAccount(): Failure {
  return new Failure('NOT_FOUND', 'ACCOUNT_NOT_FOUND', 'There is no such provider account.');
}

/** The newest of these that fit on a page. */
export function pageOf(all: readonly Letter[], hasMore = false): Omit<ListDeadLettersResponse, 'missing'> {
  const letters = all.toSorted((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1)).slice(0, LETTERS_PER_PAGE);
  const last = hasMore || all.length > letters.length ? letters.at(-1) : undefined;
  return { letters, nextPageToken: last ? placeOf(last) : '' };
}

/** A service has only some of these. */
export function localAdmin(
  { gauges }: Pick<Host, 'gauges'>,
  { letters, providers }: { letters?: DeadLetters; providers?: Providers },
): Admin {
  const noLetter = (): Promise<never> => Promise.reject(noSuchLetter());
  return {
    getReadings: async () => ({ readings: await gauges.read() }),
    listDeadLetters: async (request) => ({ ...pageOf((await letters?.list(request)) ?? []), missing: [] }),
    assignDeadLetter: letters?.assign ?? noLetter,
    replayDeadLetter: letters?.replay ?? noLetter,
    dismissDeadLetter: letters?.dismiss ?? noLetter,
    listProviders: async () => ({ accounts: (await providers?.list()) ?? [], missing: [] }),
    setProviderPaused: providers?.setPaused ?? (() => Promise.reject(noSuchAccount())),
  };
}

/** The session service checks an operator's key, and passes the request on. */
export const MAY_LOOK = ['OPERATOR', 'VIEWER', 'session'] as const;
export const MAY_ACT = ['OPERATOR', 'session'] as const;

export const noteField = text(0, 2000, { multiline: true }).trim().min(1, 'is required');

const replay = z.object({ letterId: text(1, 64) });
const dismissal = replay.extend({ note: noteField });
const assignment = replay.extend({ owner: text(0, 200).trim().min(1, 'is required') });
const listing = z.object({ dismissed: z.boolean(), pageToken: text(0, 80), letterId: text(0, 64) });
const pause = z.object({ name: text(1, 64), paused: z.boolean() });

export function adminHandlers(admin: Admin): Handlers<AdminServiceService> {
  return {
    getReadings: { access: [...MAY_LOOK, 'reconciliation'], handle: admin.getReadings },
    listDeadLetters: { access: MAY_LOOK, handle: (request) => admin.listDeadLetters(parse(listing, request)) },
    assignDeadLetter: {
      access: MAY_ACT,
      async handle(request, { principal }) {
        const { letterId, owner } = parse(assignment, request);
        return { letter: await admin.assignDeadLetter(letterId, principal.name, owner) };
      },
    },
    listProviders: { access: MAY_LOOK, handle: admin.listProviders },
    replayDeadLetter: {
      access: MAY_ACT,
      handle: async (request, { principal }) => ({
        letter: await admin.replayDeadLetter(parse(replay, request).letterId, principal.name),
      }),
    },
    dismissDeadLetter: {
      access: MAY_ACT,
      async handle(request, { principal }) {
        const { letterId, note } = parse(dismissal, request);
        return { letter: await admin.dismissDeadLetter(letterId, principal.name, note) };
      },
    },
    setProviderPaused: {
      access: MAY_ACT,
      async handle(request, { principal }) {
        const { name, paused } = parse(pause, request);
        return { account: await admin.setProviderPaused(name, paused, principal.name) };
      },
    },
  };
}

/** Also for another merchant's case, which must look the same. */
export function noSuchCase(): Failure {
  return new Failure('NOT_FOUND', 'CASE_NOT_FOUND', 'There is no such case.');
}
