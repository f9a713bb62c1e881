import { expect, it, vi } from 'vitest';
import { OverloadError } from './runtime.ts';
import { createTurns } from './turns.ts';

it('bounds each key alone, and gives the place of one who has left to the next', async () => {
  const turns = createTurns(1, 1);
  let finish = (): void => undefined;
  const first = turns('a', () => new Promise<void>((resolve) => (finish = resolve)));
  const [caller, unwanted] = [new AbortController(), vi.fn(async () => 'unwanted')];
  const second = turns('a', unwanted, caller.signal);

  await expect(turns('a', unwanted)).rejects.toThrow(OverloadError);
  expect(await turns('b', async () => 'other')).toBe('other');

  caller.abort(new Error('left'));
  const third = turns('a', async () => 'third');
  await expect(second).rejects.toThrow('left');
  finish();
  expect(await Promise.all([first, third])).toEqual([undefined, 'third']);
  expect(unwanted).not.toHaveBeenCalled();
});
