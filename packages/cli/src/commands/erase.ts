import { Session } from '@legato/client';
import type { Command } from 'commander';
import { print } from '../output.ts';
import { clientCommand, type Reach, withClient } from './connection.ts';

export function addEraseCommand(program: Command): void {
  const description =
    "Remove a session's personal data for good, and keep its money. A gift card of it then takes no refund.";
  clientCommand(program, 'erase <session>', description).action((sessionId: string, options: Reach) =>
    withClient(options, 'operatorKey', async (client) => {
      const session = Session.create((await client.eraseSession({ sessionId })).session);
      print(options, Session.toJSON(session), () => `${session.id} is erased. Its amounts and references are kept.`);
    }),
  );
}
