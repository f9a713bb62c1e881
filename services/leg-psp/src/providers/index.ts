import type { Adapter } from '@legato/operations/service/accounts';
import type { Psp } from './psp.ts';
import * as stripe from './stripe/index.ts';

export const PROVIDERS: Readonly<Record<string, Adapter<Psp>>> = { stripe };
