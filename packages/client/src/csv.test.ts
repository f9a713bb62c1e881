import { expect, it } from 'vitest';
import { toCsv } from './csv.ts';

it.each(['=1+1', '+1', '-1+1', '@SUM(A1)', '\t1', ' =1', '=1\n+1', '-1\n+1'])('makes text of %j', (cell) => {
  expect(toCsv(['a'], [[cell]])).toBe(`"a"\r\n"'${cell}"\r\n`);
});

it('leaves a negative amount a number', () => {
  expect(toCsv(['a', 'b'], [['-12.50', 'x;"y"']])).toBe('"a","b"\r\n"-12.50","x;""y"""\r\n');
});
