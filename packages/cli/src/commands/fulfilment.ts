/** The commands for an order that is charged on shipment. Each exits with 1 if the provider refuses. */
import { NextAction, SessionStatus } from '@legato/client';
import type { Command } from 'commander';
import { change, changingCommand, currencyOf, type Keyed, parseMoney, withClient } from './connection.ts';

interface ReauthorizeOptions extends Keyed {
  readonly card?: string;
  readonly psp: string;
  readonly returnUrl?: string;
}

export function addFulfilmentCommands(program: Command): void {
  changingCommand(
    program,
    'capture <session> [amount]',
    'Capture a manual payment. The amount is what to keep of the whole order so far (default: all).',
  )
    .option('--keep-hold', 'more captures will follow')
    .action(capture);
  changingCommand(program, 'amount <session> <amount>', 'Change what an unfinished order costs.')
    .option('--buyer-agreed', 'the buyer has agreed to a higher hold')
    .action(updateAmount);
  changingCommand(program, 'reauthorize <session>', 'Hold the uncaptured rest of a manual payment again.')
    .option('--card <token>', 'the payment method (default: the saved one)')
    .option('--psp <account>', 'the account that takes --card', 'stripe')
    .option('--return-url <url>', 'where the buyer returns after 3-D Secure')
    .action(reauthorize);
}

function capture(sessionId: string, text: string | undefined, options: Keyed & { keepHold?: boolean }): Promise<void> {
  return withClient(options, 'merchantKey', async (client) => {
    const amount = text === undefined ? undefined : parseMoney(text, await currencyOf(client, sessionId));
    const session = await change(client, options, (idempotencyKey) =>
      client.captureSession({ idempotencyKey, sessionId, amount, keepHold: options.keepHold }),
    );
    const isCaptured = (session.captureTotal?.minorUnits ?? 0n) >= ((amount ?? session.amount)?.minorUnits ?? 0n);
    const isUnderWay = session.status === SessionStatus.PROCESSING && session.nextAction === NextAction.WAIT;
    if (!isCaptured && !isUnderWay) process.exitCode = 1;
  });
}

function updateAmount(sessionId: string, text: string, options: Keyed & { buyerAgreed?: boolean }): Promise<void> {
  return withClient(options, 'merchantKey', async (client) => {
    const amount = parseMoney(text, await currencyOf(client, sessionId));
    const session = await change(client, options, (idempotencyKey) =>
      client.updateAmount({ idempotencyKey, sessionId, amount, buyerAgreed: options.buyerAgreed }),
    );
    if (session.amount?.minorUnits !== amount.minorUnits) process.exitCode = 1;
  });
}

function reauthorize(sessionId: string, options: ReauthorizeOptions): Promise<void> {
  const { card: paymentMethod, psp: provider, returnUrl } = options;
  const psp = paymentMethod === undefined ? undefined : { provider, paymentMethod, returnUrl };
  return withClient(options, psp ? 'merchantKey' : 'operatorKey', async (client) => {
    const { status } = await change(client, options, (idempotencyKey) =>
      client.reauthorizeSession({ idempotencyKey, sessionId, psp }),
    );
    if (status !== SessionStatus.PROCESSING) process.exitCode = 1;
  });
}
