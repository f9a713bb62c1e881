/**
 * Divides a limited number of places. An owner may hold only a multiple of what is still free, so one that is alone gets
 * most of them, and however many are greedy, some are left for a newcomer.
 */
export class Shares {
  total = 0;
  readonly #held = new Map<string, number>();

  heldBy(owner: string): number {
    return this.#held.get(owner) ?? 0;
  }

  /** With a `greed` of 2, an owner alone gets two thirds of the limit; with 3, three quarters. */
  hasRoom(owner: string, limit: number, greed: number): boolean {
    return this.heldBy(owner) < greed * (limit - this.total);
  }

  /** Counts the work against each of its owners for as long as it runs. */
  async hold<Result>(owners: readonly string[], places: number, work: () => Promise<Result>): Promise<Result> {
    this.#add(owners, places);
    try {
      return await work();
    } finally {
      this.#add(owners, -places);
    }
  }

  #add(owners: readonly string[], places: number): void {
    this.total += places;
    for (const owner of owners) {
      const held = this.heldBy(owner) + places;
      if (held === 0) this.#held.delete(owner);
      else this.#held.set(owner, held);
    }
  }
}
