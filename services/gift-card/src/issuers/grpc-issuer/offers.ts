/** What an account relies on. It is a setting, so that Legato starts and decides alike while the issuer is down. */
import { type DescribeResponse, IssuerServiceService as rpc } from '@legato/contracts/issuer-service';
import { MINUTE } from '@legato/machine';
import { unavailable } from '@legato/operations/outcomes';
import { z } from 'zod';
import type { Call } from './channel.ts';

export const offersSetting = z.strictObject({
  keyRetentionSeconds: z.int().nonnegative(),
  lookUp: z.boolean().default(false),
  reversalSeconds: z.int().nonnegative().default(0),
  listing: z.boolean().default(false),
});

export type Offers = z.output<typeof offersSetting>;

const RECHECK_MS = MINUTE;

/** Sends nothing to an issuer that offers less than the account relies on. */
export function agreedCalls(call: Call, account: { readonly offers: Offers; readonly testMode: boolean }): Call {
  let agreedUntil = 0;
  return async (method, request) => {
    if (Date.now() >= agreedUntil) {
      const answer = await call(rpc.describe, {});
      if (answer.result !== 'answered') return unavailable(answer.code);
      const lacking = lackOf({ ...account.offers, testMode: account.testMode }, answer.reply);
      if (lacking) return unavailable(`issuer_lacks_${lacking}`);
      agreedUntil = Date.now() + RECHECK_MS;
    }
    return call(method, request);
  };
}

function lackOf(wanted: DescribeResponse, offered: DescribeResponse): string | undefined {
  if (wanted.testMode && !offered.testMode) return 'test_mode';
  if (wanted.keyRetentionSeconds > offered.keyRetentionSeconds) return 'key_retention';
  if (wanted.lookUp && !offered.lookUp) return 'look_up';
  if (wanted.reversalSeconds > offered.reversalSeconds) return 'reversal';
  return wanted.listing && !offered.listing ? 'listing' : undefined;
}
