import { afterEach, expect, it, vi } from 'vitest';
import { storedSerials } from './serials.ts';

afterEach(() => void vi.useRealTimers());

it('gives no number once the call that wanted it may have been given up', async () => {
  vi.useFakeTimers();
  const serial = { number: 1, at: 0, repeat: false };
  const taking = (ms: number) => ({ query: async <Row>() => (vi.advanceTimersByTime(ms), [serial as Row]) });
  await expect(storedSerials(taking(2000), 'rail', 2000)('key')).resolves.toEqual(serial);
  await expect(storedSerials(taking(2001), 'rail', 2000)('key')).rejects.toThrow('too late');
});
