import { NOTHING } from '@legato/machine';
import { expect, it } from 'vitest';
import { DEAD_TAG, type Delivery, type Letter, type LetterInput, letterMachine } from './letter.ts';

const NOW = 1000;
const RECEIVE = { type: 'receive', source: 'psp', body: '{}' } as const;
const ATTEMPT = { type: 'attempt' } as const;
const REPLAY = { type: 'replay' } as const;
const DISMISS = { type: 'dismiss', note: 'A test event' } as const;
const FAILED = { result: 'failed', error: 'Busy' } as const;
const delivered = (delivery: Delivery, attempt = 1): LetterInput => ({ type: 'delivered', attempt, delivery });

const decide = (letter: Letter | undefined, input: LetterInput) =>
  letterMachine.decide(letter, input, { id: 'letter', now: NOW, origin: 'WEBHOOK', newId: () => 'id' });

function after(...inputs: LetterInput[]) {
  let letter: Letter | undefined;
  for (const input of inputs) {
    const decision = decide(letter, input);
    if (decision.type === 'change') letter = decision.state;
  }
  return letter!;
}

it('is delivered at once, under a lease', () => {
  expect(letterMachine.next(after(RECEIVE))).toEqual({ at: NOW, input: ATTEMPT });
  expect(decide(after(RECEIVE), ATTEMPT)).toMatchObject({ calls: ['deliver'], state: { dueAt: NOW + 5000 } });
});

it('ignores a repeat, and refuses another body or an unknown letter', () => {
  expect(decide(after(RECEIVE), RECEIVE)).toBe(NOTHING);
  expect(decide(after(RECEIVE), { ...RECEIVE, body: '[]' })).toEqual({ type: 'refusal', refusal: 'DISAGREES' });
  expect(decide(undefined, REPLAY)).toEqual({ type: 'refusal', refusal: 'UNKNOWN_LETTER' });
});

it('backs off up to a minute, and dies after 15 attempts', () => {
  const inputs: LetterInput[] = [RECEIVE];
  const delaysMs = Array.from({ length: 15 }, (_, n) => {
    inputs.push(ATTEMPT, delivered(FAILED, n + 1));
    return letterMachine.next(after(...inputs))!.at - NOW;
  });
  expect(delaysMs).toEqual([250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, ...Array<number>(7).fill(60_000)]);
  expect(decide(after(...inputs), ATTEMPT)).toMatchObject({ calls: [], state: { status: 'DEAD', error: 'Busy' } });
  expect(after(...inputs, ATTEMPT, REPLAY, ATTEMPT)).toMatchObject({ status: 'WAITING', attempts: 1 });
});

it('takes a late success, but not a late failure', () => {
  const second = after(RECEIVE, ATTEMPT, ATTEMPT);
  expect(decide(second, delivered(FAILED))).toBe(NOTHING);
  expect(decide(second, delivered({ result: 'done' }))).toMatchObject({ state: { status: 'DONE' } });
});

it.each<[Letter['status'], LetterInput[], LetterInput[]]>([
  ['DONE', [RECEIVE, ATTEMPT, delivered({ result: 'done' })], []],
  ['DEAD', [RECEIVE, ATTEMPT, delivered({ result: 'dead', error: 'Unreadable' })], [REPLAY, DISMISS]],
  ['DISMISSED', [{ ...RECEIVE, deadBecause: 'Unreadable' }, DISMISS], []],
])('rests when %s, and is listed and open to an operator only when dead', (status, history, heeded) => {
  const letter = after(...history);
  const inputs = [RECEIVE, ATTEMPT, delivered(FAILED), delivered({ result: 'done' }), REPLAY, DISMISS];
  expect(letter.status).toBe(status);
  expect(letterMachine.next(letter)).toBeUndefined();
  expect(letterMachine.tags?.(letter).includes(DEAD_TAG)).toBe(status === 'DEAD');
  expect(inputs.filter((input) => decide(letter, input) !== NOTHING)).toEqual(heeded);
});
