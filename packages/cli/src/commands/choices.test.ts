import { expect, it } from 'vitest';
import { parseTime } from './choices.ts';

it.each([
  ['2026-03-31', 'start', '2026-03-31T00:00Z'],
  ['2026-03-31', 'end', '2026-04-01T00:00Z'],
  ['2026-03-31 14:00', 'end', '2026-03-31T14:00Z'],
  ['2026-03-31T14:00+02:00', 'start', '2026-03-31T12:00Z'],
] as const)('reads %s as the %s of a window', (text, edge, expected) => {
  expect(parseTime(text, edge)).toBe(Date.parse(expected));
});

it.each(['03/04/2026', '2026-02-30', '2026', '14:00', 'soon', ''])('refuses "%s"', (text) => {
  expect(() => parseTime(text, 'start')).toThrow('Write a date such as');
});
