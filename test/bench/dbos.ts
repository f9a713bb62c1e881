/** The same saga as a DBOS workflow: a durable step for each provider call, and the order as the workflow's id. */
import { DBOS } from '@dbos-inc/dbos-sdk';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { providerCalls } from './payment.ts';
import type { Contender, Setting } from './terms.ts';

export async function start({ endpoints, databaseUrl }: Setting): Promise<Contender> {
  const calls = providerCalls(endpoints.sandbox);
  const step = (name: string, call: () => Promise<string>): Promise<string> =>
    DBOS.runStep(call, { name, retriesAllowed: true });

  async function saga(order: string, card: IssuedCard, cardId: string): Promise<boolean> {
    const debit = await step('debit', () => calls.debit(order, card, cardId));
    try {
      const intent = await step('prepare', () => calls.prepare(order));
      await step('authorize', () => calls.authorize(order, intent));
      await step('capture', () => calls.capture(order, intent));
      return true;
    } catch (error) {
      await step('credit', () => calls.credit(order, card, cardId, debit));
      throw error;
    }
  }

  const workflow = DBOS.registerWorkflow(saga, { name: 'pay' });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: databaseUrl,
    runAdminServer: false,
    enableOTLP: false,
    tracingEnabled: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  return async (order, card) => {
    // Reading the card changes nothing, so it needs no checkpoint.
    const cardId = await calls.readCard(card);
    return DBOS.withNextWorkflowID(order, () => workflow(order, card, cardId));
  };
}
