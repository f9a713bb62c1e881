/** The operator's lists and switches. */
import type { Stub } from '@legato/client';
import { pagesOf } from '@legato/client/paging';
import * as admin from '@legato/contracts/admin/admin_service';
import { toMs } from '@legato/contracts/time';
import type { Command } from 'commander';
import { bare, listing, print, say } from '../output.ts';
import { clientCommand, type Reach, withClient } from './connection.ts';

function withAdmin(reach: Reach, job: (stub: Stub<admin.AdminServiceService>) => Promise<void>): Promise<void> {
  return withClient(reach, 'operatorKey', (client) => job(client.service(admin.AdminServiceService, admin)));
}

function reportMissing(missing: readonly string[]): void {
  if (missing.length === 0) return;
  say(`The list is incomplete: ${missing.join(' and ')} did not answer.`);
  process.exitCode = 1;
}

function letters(all: readonly admin.Letter[]): string {
  const rows = all.map(({ id, status, source, receivedAt, merchantId, sessionId, owner, error, history }) => {
    const last = status === admin.LetterStatus.DISMISSED ? history.at(-1) : undefined;
    const why = last ? `${last.text}, by ${last.actor}` : error;
    return [
      id,
      bare(status),
      source,
      receivedAt ? new Date(toMs(receivedAt)).toISOString() : '',
      merchantId,
      sessionId,
      owner,
      why,
    ];
  });
  const headings = ['LETTER', 'STATUS', 'SOURCE', 'RECEIVED', 'MERCHANT', 'SESSION', 'OWNER', 'WHY'];
  return listing(headings, rows, 'There are no dead letters.');
}

async function allLetters(
  stub: Stub<admin.AdminServiceService>,
  dismissed = false,
): Promise<{ letters: admin.Letter[]; missing: string[] }> {
  const pages: admin.ListDeadLettersResponse[] = [];
  for await (const page of pagesOf((pageToken) => stub.listDeadLetters({ dismissed, pageToken }))) pages.push(page);
  return {
    letters: pages.flatMap((page) => page.letters),
    missing: [...new Set(pages.flatMap((page) => page.missing))],
  };
}

function accounts(all: readonly admin.ProviderAccount[]): string {
  const rows = all.map(({ name, provider, service, pausedBy, breakerOpen }) => {
    return [
      name,
      provider,
      service,
      pausedBy ? `paused by ${pausedBy}` : breakerOpen ? 'failing: breaker open' : 'running',
    ];
  });
  return listing(['ACCOUNT', 'PROVIDER', 'SERVICE', 'STATE'], rows, 'There are no provider accounts.');
}

export function addOperatingCommands(program: Command): void {
  const dead = program.command('dead-letters').description('List and replay what could not be processed.');
  clientCommand(dead, 'list', 'List the dead letters.', true)
    .option('--dismissed', 'the dismissed ones instead, with their notes')
    .action((options: Reach & { dismissed?: boolean }) =>
      withAdmin(options, async (stub) => {
        const reply = await allLetters(stub, options.dismissed);
        print(
          options,
          { letters: reply.letters.map((letter) => admin.Letter.toJSON(letter)), missing: reply.missing },
          () => letters(reply.letters),
        );
        reportMissing(reply.missing);
      }),
    );
  clientCommand(dead, 'replay [letter...]', 'Process dead letters again. It exits with 1 if one is still dead.')
    .option('--all', 'every letter on the list')
    .action((given: string[], options: Reach & { all?: boolean }) =>
      withAdmin(options, async (stub) => {
        if (given.length > 0 === Boolean(options.all)) throw new Error('Name the letters, or give --all.');
        const ids = options.all ? (await allLetters(stub)).letters.map(({ id }) => id) : given;
        const replayed: admin.Letter[] = [];
        for (const letterId of ids)
          replayed.push(admin.Letter.create((await stub.replayDeadLetter({ letterId })).letter));
        print(options, { letters: replayed.map((letter) => admin.Letter.toJSON(letter)) }, () => letters(replayed));
        if (replayed.some(({ status }) => status === admin.LetterStatus.DEAD)) process.exitCode = 1;
      }),
    );
  clientCommand(dead, 'assign <letter> <owner>', 'Give a dead letter to someone.').action(
    (letterId: string, owner: string, options: Reach) =>
      withAdmin(options, async (stub) => {
        const letter = admin.Letter.create((await stub.assignDeadLetter({ letterId, owner })).letter);
        print(options, admin.Letter.toJSON(letter), () => letters([letter]));
      }),
  );
  clientCommand(dead, 'dismiss <letter>', 'Take a dead letter off the list without processing it.')
    .requiredOption('--note <text>', 'why nothing is lost')
    .action((letterId: string, options: Reach & { note: string }) =>
      withAdmin(options, async (stub) => {
        const letter = admin.Letter.create((await stub.dismissDeadLetter({ letterId, note: options.note })).letter);
        print(options, admin.Letter.toJSON(letter), () => letters([letter]));
      }),
    );

  const providers = program.command('providers').description('List, pause and resume provider accounts.');
  clientCommand(providers, 'list', 'List the provider accounts.', true).action((options: Reach) =>
    withAdmin(options, async (stub) => {
      const reply = await stub.listProviders({});
      print(options, admin.ListProvidersResponse.toJSON(reply), () => accounts(reply.accounts));
      reportMissing(reply.missing);
    }),
  );
  const switches = {
    pause: 'Send an account nothing but look-ups. Its work waits.',
    resume: 'Let a paused account work again.',
  };
  for (const [verb, description] of Object.entries(switches)) {
    clientCommand(providers, `${verb} <account>`, description).action((name: string, options: Reach) =>
      withAdmin(options, async (stub) => {
        const account = admin.ProviderAccount.create(
          (await stub.setProviderPaused({ name, paused: verb === 'pause' })).account,
        );
        print(options, admin.ProviderAccount.toJSON(account), () => accounts([account]));
      }),
    );
  }
}
