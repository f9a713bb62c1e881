/** Closes the cases whose sets have come to agree. */
import type { StoredCase } from './cases.ts';
import { isCheckable } from './lines.ts';
import type { Account } from './owners.ts';
import type { Books } from './pass.ts';
import { differenceIn } from './rules/difference.ts';

const MAX_REVIEWED = 20_000;

/** `thorough` also asks after legs that the view shows no change in. Returns the ids of the cases that it closed. */
export type Review = (account: Account, options: { readonly thorough: boolean }) => Promise<string[]>;

/**
 * Call this before some work, and its result after it: that reviews the account, and counts the cases closed since.
 * The review that every replica makes in the background may have come first to some of them.
 */
export async function closings({ cases }: Books, review: Review, account: Account): Promise<() => Promise<number>> {
  const open = async (): Promise<string[]> =>
    (await cases.list({ account: account.name, limit: MAX_REVIEWED })).map(({ id }) => id);
  const before = await open();
  return async () => {
    const closed = await review(account, { thorough: true });
    const after = new Set(await open());
    return new Set([...closed, ...before.filter((id) => !after.has(id))]).size;
  };
}

export function reviewer({ view, lines, cases }: Books): Review {
  /** For each account's open cases, the version of the leg when it was last looked at. */
  const looked = new Map<string, Map<string, number | undefined>>();

  return async (account, { thorough }) => {
    const open = await cases.list({ account: account.name, limit: MAX_REVIEWED });
    if (open.length === 0) return [];
    const versions = await view.versions(open.flatMap(({ legId }) => legId ?? []));
    const expectations = new Map(
      (await view.expectations(open.map(({ subject }) => subject.id))).map((one) => [one.id, one]),
    );
    const payouts = await lines.payouts(
      account.name,
      open.flatMap(({ kind, reference }) => (kind === 'PAYOUT_DIFFERS' ? reference : [])),
    );
    const before = looked.get(account.name);

    async function agrees({ id, subject, legId = '' }: StoredCase): Promise<boolean> {
      const expectation = expectations.get(subject.id);
      const mayHaveChanged = thorough || before?.get(id) !== versions.get(legId);
      switch (subject.type) {
        case 'sighting': {
          const { sighting: record } = subject;
          return (
            mayHaveChanged && !differenceIn(await account.leg(legId || record.payment || record.reference), record)
          );
        }
        case 'take_back': {
          const leg = mayHaveChanged ? await account.leg(legId) : undefined;
          return leg?.clawbacks.some(({ references, won }) => references.includes(subject.id) && won) ?? false;
        }
        case 'unbooked': {
          const leg = mayHaveChanged ? await account.leg(legId) : undefined;
          return leg?.unbooked.every((report) => `${legId} ${report.id}` !== subject.id) ?? false;
        }
        case 'unlisted':
          return !expectation || expectation.listed || expectation.expected === 0;
        case 'unsettled':
          return !expectation || expectation.settled === expectation.expected;
        case 'payout':
          return !payouts.some(
            (one) => `${one.currency} ${one.payout}` === subject.id && isCheckable(one) && one.left !== 0,
          );
        case 'notice':
          return false;
      }
    }

    const closed: string[] = [];
    for (const one of open) if ((await agrees(one)) && (await cases.agree(one.id))) closed.push(one.id);
    looked.set(account.name, new Map(open.map(({ id, legId = '' }) => [id, versions.get(legId)])));
    return closed;
  };
}
