import { afterAll, describe, expect, it } from 'vitest';
import { startBench } from './provider-bench.ts';
import { providerContract } from './provider-contract.ts';

const { subjects, close } = await startBench();
afterAll(close);

describe.for(subjects.filter(({ kind }) => kind === 'issuer'))('$name', { concurrent: true }, (subject) => {
  const { name, provider, control } = subject;
  providerContract(subject);

  it('reads a live card, an expired one, and one that does not exist', { concurrent: false }, async () => {
    const card = await control.issue(name, 4000);
    const balance = { minorUnits: 4000, currency: 'EUR' };
    expect(await provider.read?.(card)).toMatchObject({ result: 'found', state: 'active', balance });
    await control.expire(card);
    expect(await provider.read?.(card)).toMatchObject({ result: 'found', state: 'expired' });
    expect(await provider.read?.({ ...card, number: '1000000000000000' })).toEqual({ result: 'not_found' });
  });
});
