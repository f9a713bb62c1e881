/**
 * A share keeps places free, but not the processor: a merchant who floods would still make everyone's payments slow. So
 * while others are paying, such a merchant is given only as much work as leaves the processor some time to spare.
 */
import { SECOND } from '@legato/machine';

/** A merchant floods when more than this part of its calls is turned away. */
const FLOOD = 0.6;
const MAX_UTILIZATION = 0.6;
const MIN_ALLOWANCE = 2;
const ACTIVE_MS = 10 * SECOND;
/** What a review keeps of the counts, so that they are about the last second. */
const DECAY = 0.8;

interface Merchant {
  offered: number;
  refused: number;
  seenAt: number;
  allowance: number;
}

export interface Floods {
  readonly offered: (merchantId: string, now: number) => void;
  readonly refused: (merchantId: string) => void;
  readonly allows: (merchantId: string) => boolean;
  /** `utilization` is the part of the time since the last review that the process was busy. */
  readonly review: (now: number, utilization: number) => void;
}

const isFlooding = ({ offered, refused }: Merchant): boolean => refused > Math.max(10, FLOOD * offered);

export function createFloods(inFlight: (merchantId: string) => number): Floods {
  const merchants = new Map<string, Merchant>();

  return {
    offered(merchantId, now) {
      const merchant = merchants.get(merchantId) ?? { offered: 0, refused: 0, seenAt: now, allowance: Infinity };
      merchants.set(merchantId, merchant);
      merchant.offered++;
      merchant.seenAt = now;
    },
    refused(merchantId) {
      const merchant = merchants.get(merchantId);
      if (merchant) merchant.refused++;
    },
    allows: (merchantId) => inFlight(merchantId) < (merchants.get(merchantId)?.allowance ?? Infinity),
    review(now, utilization) {
      for (const [id, { seenAt }] of merchants) if (now - seenAt > ACTIVE_MS) merchants.delete(id);
      const othersWait = utilization > MAX_UTILIZATION && ![...merchants.values()].every(isFlooding);
      for (const [id, merchant] of merchants) {
        const { allowance } = merchant;
        const mustYield = othersWait && isFlooding(merchant);
        merchant.allowance = mustYield
          ? Math.max(MIN_ALLOWANCE, Math.min(allowance, inFlight(id)) / 2)
          : 1.1 * allowance;
        merchant.offered *= DECAY;
        merchant.refused *= DECAY;
      }
    },
  };
}
