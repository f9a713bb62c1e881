/** A request's secrets go into the vaults before it is decided. If it is refused, they come out again. */
import type { LegKind } from '@legato/contracts/leg';
import type { LegServices } from '../leg-services.ts';

export interface Deposits {
  /** The leg services, noting every token that they give. */
  readonly legs: LegServices;
  /** Only for a request that has certainly changed nothing. */
  readonly discard: () => Promise<void>;
}

export function trackDeposits(legs: LegServices): Deposits {
  const deposits: Record<LegKind, Promise<string[]>[]> = { PSP: [], GIFT_CARD: [] };
  function note<Reply>(kind: LegKind, call: Promise<Reply>, tokensIn: (reply: Reply) => string[]): Promise<Reply> {
    deposits[kind].push(call.then(tokensIn, () => []));
    return call;
  }

  return {
    legs: {
      ...legs,
      readCards: (...args) => note('GIFT_CARD', legs.readCards(...args), (cards) => cards.map(({ token }) => token)),
      storeDetails: (...args) => note('PSP', legs.storeDetails(...args), (token) => [token]),
      acceptTender: (request, trace) =>
        // A payment method that is no secret comes back as it is, and the caller may have written anything there.
        note('PSP', legs.acceptTender(request, trace), ({ token, dataToken }) =>
          token === request.paymentMethod ? [dataToken] : [token, dataToken],
        ),
    },
    async discard() {
      const discards = Object.entries(deposits).map(async ([kind, calls]) => {
        const tokens = (await Promise.all(calls)).flat().filter(Boolean);
        if (tokens.length > 0) await legs.discardSecrets(kind as LegKind, tokens);
      });
      await Promise.all(discards);
    },
  };
}
