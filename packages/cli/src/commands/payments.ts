/** The payment API from a shell. */
import {
  OperationOutcome,
  Party,
  PreviewRefundResponse,
  RefundDestination,
  RefundStatus,
  RefundStrategy,
} from '@legato/client';
import { type Command, Option } from 'commander';
import { money, print, table } from '../output.ts';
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
  readonly operation?: string;
  readonly outcome?: keyof typeof OUTCOMES;
  readonly reference?: string;
  readonly amount?: string;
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
    'Record that a debt was settled outside Legato, or how an unknown operation ended.',
  )
    .requiredOption('--note <text>', 'what was done or learnt, for the journal')
    .option(
      '--amount <amount>',
      'what you settled, which must be what the leg owes; with --operation, what the provider took',
    )
    .option('--operation <id>', 'the unknown operation')
    .addOption(new Option('--outcome <outcome>', 'what the provider confirmed about it').choices(Object.keys(OUTCOMES)))
    .option('--reference <id>', "with a success, the provider's id for it")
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
    await change(client, options, (idempotencyKey) =>
      client.resolveLeg({ idempotencyKey, sessionId, legId, note, operationId, outcome, providerReference, amount }),
    );
  });
}
