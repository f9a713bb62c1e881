/** Closes the cases whose sets have come to agree. */
import type { StoredCase } from './cases.ts';
import type { Account } from './owners.ts';
import type { Books } from './pass.ts';
import { differenceIn } from './rules/difference.ts';

const MAX_REVIEWED = 20_000;

/** `thorough` also asks after legs that the view shows no change in. Returns how many cases it closed. */
export type Review = (account: Account, options: { readonly thorough: boolean }) => Promise<number>;

export function reviewer({ view, lines, cases }: Books): Review {
  /** For each account's open cases, the version of the leg when it was last looked at. */
  const looked = new Map<string, Map<string, number | undefined>>();

  return async (account, { thorough }) => {
    const open = await cases.list({ account: account.name, limit: MAX_REVIEWED });
    if (open.length === 0) return 0;
    const versions = await view.versions(open.flatMap(({ legId }) => legId ?? []));
    const movements = new Map(
      (await view.movements(open.map(({ subject }) => subject.id))).map((one) => [one.id, one]),
    );
    const payouts = await lines.payouts(
      account.name,
      open.flatMap(({ kind, reference }) => (kind === 'PAYOUT_DIFFERS' ? reference : [])),
    );
    const before = looked.get(account.name);

    async function agrees({ id, subject, legId = '' }: StoredCase): Promise<boolean> {
      const movement = movements.get(subject.id);
      const mayHaveChanged = thorough || before?.get(id) !== versions.get(legId);
      switch (subject.type) {
        case 'sighting': {
          const { sighting } = subject;
          return (
            mayHaveChanged &&
            !differenceIn(await account.leg(legId || sighting.payment || sighting.reference), sighting)
          );
        }
        case 'take_back': {
          const leg = mayHaveChanged ? await account.leg(legId) : undefined;
          return leg?.clawbacks.some(({ reference, won }) => reference === subject.id && won) ?? false;
        }
        case 'unlisted':
          return !movement || movement.listed || movement.expected === 0;
        case 'unsettled':
          return !movement || movement.settled === movement.expected;
        case 'payout':
          return !payouts.some(({ payout, currency, left }) => `${currency} ${payout}` === subject.id && left !== 0);
        case 'notice':
          return false;
      }
    }

    let closed = 0;
    for (const one of open) if ((await agrees(one)) && (await cases.agree(one.id))) closed++;
    looked.set(account.name, new Map(open.map(({ id, legId = '' }) => [id, versions.get(legId)])));
    return closed;
  };
}
