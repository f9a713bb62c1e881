/** What one service offers operators, and the RPCs in front of it. */
import type {
  AdminServiceService,
  GetReadingsResponse,
  ListDeadLettersResponse,
  ListProvidersResponse,
  Letter,
  ProviderAccount,
} from '@legato/contracts/admin/admin_service';
import { z } from 'zod';
import { Failure, parse, text } from './failure.ts';
import type { Handlers } from './grpc/server.ts';
import type { Host } from './host.ts';
import { type DeadLetters, noSuchLetter } from './letters/dead-letters.ts';

export interface Admin {
  readonly getReadings: () => Promise<GetReadingsResponse>;
  readonly listDeadLetters: () => Promise<ListDeadLettersResponse>;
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

/** A service has only some of these. */
export function localAdmin(
  { gauges }: Pick<Host, 'gauges'>,
  { letters, providers }: { letters?: DeadLetters; providers?: Providers },
): Admin {
  const noLetter = (): Promise<never> => Promise.reject(noSuchLetter());
  return {
    getReadings: async () => ({ readings: await gauges.read() }),
    listDeadLetters: async () => ({ letters: (await letters?.list()) ?? [], missing: [] }),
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
const pause = z.object({ name: text(1, 64), paused: z.boolean() });

export function adminHandlers(admin: Admin): Handlers<AdminServiceService> {
  return {
    getReadings: { access: [...MAY_LOOK, 'reconciliation'], handle: admin.getReadings },
    listDeadLetters: { access: MAY_LOOK, handle: admin.listDeadLetters },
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
