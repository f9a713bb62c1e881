#!/usr/bin/env node
import { LegatoError } from '@legato/client';
import { Command } from 'commander';
import { addCaseCommands } from './commands/cases.ts';
import { addEraseCommand } from './commands/erase.ts';
import { addEventsCommand } from './commands/events.ts';
import { addExplainCommand } from './commands/explain.ts';
import { addFinanceCommands } from './commands/finance.ts';
import { addGiftCardCommands } from './commands/gift-cards.ts';
import { addKeyCommands } from './commands/keys.ts';
import { addOperatingCommands } from './commands/operating.ts';
import { addPaymentCommands } from './commands/payments.ts';
import { addReconcilingCommands } from './commands/reconciling.ts';
import { addRunningCommands } from './commands/running.ts';
import { addSettlementCommands } from './commands/settlement.ts';
import { addVerifyCommand } from './commands/verify.ts';
import { say } from './output.ts';

const program = new Command('legato').description('One order, paid with several gift cards and a card.');
addRunningCommands(program);
addVerifyCommand(program);
addPaymentCommands(program);
addGiftCardCommands(program);
addExplainCommand(program);
addEraseCommand(program);
addEventsCommand(program);
addOperatingCommands(program);
addReconcilingCommands(program);
addCaseCommands(program);
addSettlementCommands(program);
addFinanceCommands(program);
addKeyCommands(program);

// A reader such as `head` that has seen enough is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  const reason = error instanceof LegatoError ? ` (${error.reason || error.code})` : '';
  say(`legato: ${error instanceof Error ? error.message : String(error)}${reason}`);
  process.exit(1);
}
