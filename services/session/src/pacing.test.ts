import { expect, it } from 'vitest';
import { Pacing } from './pacing.ts';

const [BUSY, IDLE] = [1, 0.3];

function replica({ withNeighbour = true } = {}) {
  const pacing = new Pacing();
  if (withNeighbour) pacing.offer('other', 0);
  const turns: (boolean | 'waits')[] = [];
  return {
    pacing,
    /** Calls that never end by themselves. */
    offer: (calls: number) => {
      for (let call = 0; call < calls; call++) {
        const turn = pacing.offer('shop', 0).takeTurn();
        const index = turns.push(typeof turn === 'boolean' ? turn : 'waits') - 1;
        if (typeof turn !== 'boolean') void turn.then((isTaken) => (turns[index] = isTaken));
      }
    },
    /** Calls that found the merchant's share full. */
    overflow: (calls: number) => {
      for (let call = 0; call < calls; call++) pacing.offer('shop', 0).refuse();
    },
    tally: async () => {
      await Promise.resolve();
      const count = (wanted: boolean | 'waits') => turns.filter((turn) => turn === wanted).length;
      return { started: count(true), waiting: count('waits'), refused: count(false) };
    },
  };
}

it('does not hold back a merchant who is alone, even one who floods', async () => {
  const { pacing, offer, overflow, tally } = replica({ withNeighbour: false });
  offer(100);
  overflow(900);
  pacing.review(200, BUSY);
  offer(100);
  expect(await tally()).toEqual({ started: 200, waiting: 0, refused: 0 });
});

it('spreads a burst out beside a neighbour, and refuses none of it', async () => {
  const { pacing, offer, tally } = replica();
  offer(400);
  expect(await tally()).toEqual({ started: 8, waiting: 392, refused: 0 });
  pacing.paces.get('shop')!.end();
  expect(await tally()).toEqual({ started: 9, waiting: 391, refused: 0 });
  for (const now of [200, 400, 600, 800]) pacing.review(now, IDLE);
  expect(await tally()).toEqual({ started: 400, waiting: 0, refused: 0 });
});

it('moves a line on even while the processor is busy and no call ends', async () => {
  const { pacing, offer, tally } = replica();
  offer(400);
  for (let pulse = 1; pulse <= 11; pulse++) pacing.review(200 * pulse, BUSY);
  expect(await tally()).toEqual({ started: 400, waiting: 0, refused: 0 });
});

it('turns a flood’s line away, rations it, and lets the neighbour in', async () => {
  const { pacing, offer, overflow, tally } = replica();
  offer(100);
  for (let pulse = 1; pulse <= 10; pulse++) {
    overflow(900);
    pacing.review(200 * pulse, BUSY);
  }
  expect(await tally()).toEqual({ started: 8, waiting: 0, refused: 92 });
  offer(5);
  expect(await tally()).toEqual({ started: 9, waiting: 0, refused: 96 });
  expect(pacing.offer('other', 2000).takeTurn()).toBe(true);

  for (let pulse = 11; pulse <= 14; pulse++) {
    overflow(900);
    pacing.review(200 * pulse, IDLE);
  }
  offer(6);
  expect(await tally()).toEqual({ started: 14, waiting: 0, refused: 97 });
});

it('gives the allowance back when the flood ends, and forgets a merchant who has gone', async () => {
  const { pacing, offer, overflow, tally } = replica();
  overflow(900);
  for (let pulse = 1; pulse <= 10; pulse++) pacing.review(200 * pulse, BUSY);
  offer(8);
  expect(await tally()).toEqual({ started: 8, waiting: 0, refused: 0 });
  pacing.review(60_000, IDLE);
  expect([...pacing.paces.keys()]).toEqual(['shop']);
});

it('lets go of a merchant whose calls are turned away only because it once flooded', async () => {
  const { pacing, offer, overflow, tally } = replica();
  offer(8);
  overflow(900);
  for (let now = 200; now <= 10_200; now += 200) {
    overflow(20);
    pacing.offer('other', now);
    pacing.review(now, BUSY);
  }
  offer(20);
  expect(await tally()).toMatchObject({ refused: 0 });
});
