import { afterAll, describe } from 'vitest';
import { startBench } from './provider-bench.ts';
import { providerContract } from './provider-contract.ts';

const { subjects, close } = await startBench();
afterAll(close);

describe.for(subjects.filter(({ kind }) => kind === 'psp'))('$name', { concurrent: true }, providerContract);
