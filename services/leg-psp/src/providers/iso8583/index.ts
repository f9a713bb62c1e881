import { batched } from '@legato/machine';
import type { Adapter, Surroundings } from '@legato/operations/service/accounts';
import { createHttpClient, parseJson } from '@legato/platform/http-client';
import type { z } from 'zod';
import type { Psp } from '../psp.ts';
import { createDualMessage, createSingleMessage } from './adapter.ts';
import { clearingFile, clearingOutcomes, type ClearingRecord } from './clearing.ts';
import { createLink } from './link.ts';
import { dualSettings, singleSettings } from './settings.ts';

export const dualMessage: Adapter<Psp> = {
  settings: dualSettings,
  timing: { refundsAwaitSettlement: true },
  connect(settings: z.output<typeof dualSettings>, { timeoutMs, serials }: Surroundings) {
    const link = createLink({ ...settings, timeoutMs, serials });
    const client = createHttpClient({ baseUrl: settings.clearingUrl, timeoutMs });
    const headers = { 'content-type': 'text/csv', authorization: `Bearer ${settings.clearingKey}` };
    const clear = batched(async (records: ClearingRecord[]) => {
      const body = clearingFile(settings, records);
      const reply = await client.exchange({ method: 'POST', path: '/clearing-files', headers, body });
      return clearingOutcomes(reply.kind === 'reply' ? { ...reply, body: parseJson(reply.text) } : reply, records);
    });
    return {
      ...createDualMessage({ ...settings, serials, exchange: link.exchange }, clear),
      close() {
        link.close();
        return client.close();
      },
    };
  },
};

/** Its refunds do not await settlement: a sale is final at its 0210, and a refund is the only way to roll it back. */
export const singleMessage: Adapter<Psp> = {
  settings: singleSettings,
  connect(settings: z.output<typeof singleSettings>, { timeoutMs, serials }: Surroundings) {
    const link = createLink({ ...settings, timeoutMs, serials });
    return {
      ...createSingleMessage({ ...settings, serials, exchange: link.exchange }),
      close: () => Promise.resolve(link.close()),
    };
  },
};
