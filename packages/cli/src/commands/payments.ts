/** The payment API from a shell. */
import { createInterface } from 'node:readline/promises';
import {
  OperationOutcome,
  Party,
  PreviewRefundResponse,
  RefundDestination,
  RefundStatus,
  RefundStrategy,
} from '@legato/client';
import * as explaining from '@legato/contracts/admin/explain_service';
import { type Command, Option } from 'commander';
import { money, print, say, table } from '../output.ts';
import { change, changingCommand, currencyOf, type Keyed, parseMoney, repeatable, withClient } from './connection.ts';
import { addFulfilmentCommands } from './fulfilment.ts';
import { addPayCommand } from './pay.ts';
import { addSessionCommands } from './sessions.ts';

interface RefundOptions extends Keyed {
  readonly all?: boolean;
  readonly leg?: string[];
  readonly strategy: keyof typeof STRATEGIES;
  readonly to: keyof typeof DESTINATIONS;
  readonly reason?: string;
  readonly preview?: boolean;
}

interface ResolveOptions extends Keyed {
  readonly note: string;
  readonly moveTo?: string;
  readonly replaceCard?: boolean;
  readonly operation?: string;
  readonly outcome?: keyof typeof OUTCOMES;
  readonly reference?: string;
  readonly amount?: string;
  readonly against?: string[];
  readonly preview?: boolean;
}

const STRATEGIES = {
  'gift-cards-first': RefundStrategy.GIFT_CARDS_FIRST,
  'psp-first': RefundStrategy.PSP_FIRST,
  'pro-rata': RefundStrategy.PRO_RATA,
};
const DESTINATIONS = {
  original: RefundDestination.ORIGINAL,
  'new-gift-card': RefundDestination.NEW_GIFT_CARD,
  outside: RefundDestination.OUTSIDE,
};
const OUTCOMES = { succeeded: OperationOutcome.SUCCEEDED, 'not-executed': OperationOutcome.NOT_EXECUTED };

export function addPaymentCommands(program: Command): void {
  addPayCommand(program);
  addSessionCommands(program);
  addFulfilmentCommands(program);

  changingCommand(program, 'cancel <session>', 'Give back all that has not been captured.').action(cancel);

  changingCommand(program, 'refund <session> [amount]', 'Refund what has been captured.')
    .option('--all', 'everything that is refundable')
    .option('--leg <leg=amount>', 'an amount for one leg; repeatable', repeatable)
    .addOption(
      new Option('--strategy <name>', 'how to spread the amount')
        .choices(Object.keys(STRATEGIES))
        .default('gift-cards-first'),
    )
    .addOption(
      new Option('--to <destination>', 'where it goes; outside records one that you paid yourself')
        .choices(Object.keys(DESTINATIONS))
        .default('original'),
    )
    .option('--reason <text>', 'why')
    .option('--preview', 'show the shares, and refund nothing')
    .action(refund);

  changingCommand(program, 'retry <session> <leg>', 'Try again to give back what a leg owes.').action(
    (sessionId: string, legId: string, options: Keyed) =>
      withClient(options, 'operatorKey', async (client) => {
        const { legs } = await change(client, options, (idempotencyKey) =>
          client.retryLeg({ idempotencyKey, sessionId, legId }),
        );
        if (legs.find(({ id }) => id === legId)?.owedToBuyer?.minorUnits) process.exitCode = 1;
      }),
  );

  changingCommand(
    program,
    'resolve <session> <leg>',
    'Settle a debt, by default as paid outside Legato, or record how an unknown operation ended.',
  )
    .requiredOption('--note <text>', 'what was done or learnt, for the journal')
    .option(
      '--amount <amount>',
      'what you settled, which must be what the leg owes; with --operation, what the provider took',
    )
    .option('--move-to <leg>', 'pay the debt as a refund of that other leg')
    .option('--replace-card', 'pay the debt with a new gift card of your own')
    .option('--operation <id>', 'the unknown operation')
    .addOption(new Option('--outcome <outcome>', 'what the provider confirmed about it').choices(Object.keys(OUTCOMES)))
    .option('--reference <id>', "with a success, the provider's id for it")
    .option('--against <evidence>', 'the id of evidence that the outcome goes against; repeatable', repeatable)
    .option('--preview', 'show what would follow, and record nothing')
    .action(resolve);
}

function cancel(sessionId: string, options: Keyed): Promise<void> {
  return withClient(options, 'operatorKey', async (client) => {
    const { waitingOn } = await change(client, options, (idempotencyKey) =>
      client.cancelSession({ idempotencyKey, sessionId }),
    );
    if (waitingOn === Party.OPERATOR) process.exitCode = 1;
  });
}

function refund(sessionId: string, amount: string | undefined, options: RefundOptions): Promise<void> {
  return withClient(options, 'operatorKey', async (client) => {
    const currency = await currencyOf(client, sessionId);
    const request = {
      sessionId,
      strategy: STRATEGIES[options.strategy],
      amount: amount === undefined ? undefined : parseMoney(amount, currency),
      all: options.all,
      shares: options.leg?.map((text) => {
        const [legId, share = ''] = text.split('=');
        return { legId, amount: parseMoney(share, currency) };
      }),
    };
    if (options.preview) {
      const preview = await client.previewRefund(request);
      const rows = preview.shares.map((share) => [share.legId, money(share.amount)]);
      return print(options, PreviewRefundResponse.toJSON(preview), () => table(rows));
    }
    let refundId: string | undefined;
    const { refunds } = await change(client, options, async (idempotencyKey) => {
      const reply = await client.refundSession({
        idempotencyKey,
        reason: options.reason,
        destination: DESTINATIONS[options.to],
        ...request,
      });
      refundId = reply.refund?.id;
      return reply;
    });
    const { status } = refunds.find(({ id }) => id === refundId) ?? {};
    if (status === RefundStatus.FAILED || status === RefundStatus.REJECTED) process.exitCode = 1;
  });
}

function resolve(sessionId: string, legId: string, options: ResolveOptions): Promise<void> {
  return withClient(options, 'operatorKey', async (client) => {
    const { note, operation: operationId, reference: providerReference } = options;
    const amount =
      options.amount === undefined ? undefined : parseMoney(options.amount, await currencyOf(client, sessionId));
    const outcome = options.outcome && OUTCOMES[options.outcome];
    const resolution = {
      sessionId,
      legId,
      note,
      operationId,
      outcome,
      providerReference,
      amount,
      againstEvidence: options.against,
      moveToLegId: options.moveTo,
      replaceCard: options.replaceCard,
    };
    const preview = (): Promise<explaining.PreviewResolutionResponse> =>
      client.service(explaining.ExplainServiceService, explaining).previewResolution({ resolution });
    if (options.preview) {
      const reply = await preview();
      return print(options, explaining.PreviewResolutionResponse.toJSON(reply), () => describeEffects(reply));
    }
    // A repeat under a key has to be the very same request, and what it would do is done already.
    const expectedVersion = options.key === undefined && process.stdin.isTTY ? await confirm(await preview()) : 0n;
    const advice = expectedVersion ? 'Run `legato explain` before you repeat it.' : undefined;
    await change(client, { ...options, advice }, (idempotencyKey) =>
      client.resolveLeg({ idempotencyKey, expectedVersion, ...resolution }),
    );
  });
}

function describeEffects({ effects }: explaining.PreviewResolutionResponse): string {
  return effects.map(({ summary }) => summary).join('\n') || 'No money moves.';
}

/** Asks first where money will move. Returns the version of the session that was shown. */
async function confirm(preview: explaining.PreviewResolutionResponse): Promise<bigint> {
  say(describeEffects(preview));
  if (!preview.effects.some(({ movesMoney }) => movesMoney)) return preview.version;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Go on? [y/N] ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was recorded.');
  return preview.version;
}
