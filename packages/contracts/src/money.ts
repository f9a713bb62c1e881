import type { Money } from './generated/legato/session/v1/session.ts';

/** A string is how PostgreSQL's driver gives a `bigint`. */
export const wireMoney = (minorUnits: number | bigint | string, currency: string): Money => ({
  minorUnits: BigInt(minorUnits),
  currency,
});
