/** A seeded generator (sfc32). Everything that varies in a run comes from one of these. */
export class Random {
  #a = 0x9e3779b9;
  #b = 0x243f6a88;
  #c: number;
  #d = 1;
  #ids = 0;

  constructor(seed: number) {
    this.#c = seed | 0;
    for (let warmUp = 0; warmUp < 15; warmUp++) this.next();
  }

  /** In [0, 1). */
  next(): number {
    const t = (((this.#a + this.#b) | 0) + this.#d) | 0;
    this.#d = (this.#d + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + t) | 0;
    return (t >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return probability > 0 && this.next() < probability;
  }

  /** Both ends included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  /** As likely to be of one order of magnitude as of another. */
  scale(min: number, max: number): number {
    return min * (max / min) ** this.next();
  }

  ms(min: number, max: number): number {
    return Math.round(this.scale(min, max));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(0, items.length - 1)] as Item;
  }

  weighted<Key extends string>(weights: Readonly<Record<Key, number>>): Key {
    let total = 0;
    for (const key in weights) total += weights[key];
    let left = this.next() * total;
    for (const key in weights) if ((left -= weights[key]) < 0) return key;
    throw new RangeError('Every weight is zero');
  }

  /** Unique within the run, and random at both ends as a UUID is. */
  readonly id = (): string => `${this.int(1e7, 1e8 - 1)}-${1e8 + ++this.#ids}${this.int(100, 999)}`;
}
