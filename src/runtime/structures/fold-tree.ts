import { NO_REALS } from "./arrays.ts";

export type Fold = "sum" | "min" | "max";

/** The identity of each fold, which a slot with no value holds. */
export const NEUTRAL = { sum: 0, min: Infinity, max: -Infinity } as const;

/** Each node has 2^FAN children. */
const FAN = 4;

/** The sum, least or greatest of a value for each slot. A change only marks its ancestors dirty, and `total` recomputes those. */
export class FoldTree {
  /** The leaves, then each level above them. */
  levels: Float64Array[] = [NO_REALS];
  stale: Uint8Array[] = [];
  readonly #fold: Fold;

  constructor(fold: Fold) {
    this.#fold = fold;
  }

  reserve(capacity: number): void {
    const [old] = this.levels;
    this.levels = [];
    for (let nodes = capacity; this.levels.length === 0 || nodes > 1; nodes = Math.ceil(nodes / 2 ** FAN)) {
      this.levels.push(new Float64Array(Math.ceil(nodes / 2 ** FAN) << FAN).fill(NEUTRAL[this.#fold]));
    }
    this.levels[0].set(old);
    this.stale = this.levels.map(({ length }) => new Uint8Array(length >> FAN).fill(1));
    this.levels.push(new Float64Array(1));
  }

  get(slot: number): number {
    return this.levels[0][slot];
  }

  set(slot: number, value: number): void {
    const { stale } = this;
    this.levels[0][slot] = value;
    for (let level = 0, node = slot >> FAN; level < stale.length && stale[level][node] === 0; level++, node >>= FAN) {
      stale[level][node] = 1;
    }
  }

  total(): number {
    const top = this.stale.length - 1;
    if (this.stale[top][0] === 1) this.refold(top, 0);
    return this.levels[top + 1][0];
  }

  private refold(level: number, node: number): void {
    const fold = this.#fold;
    const children = this.levels[level];
    const below = level > 0 ? this.stale[level - 1] : undefined;
    let value: number = NEUTRAL[fold];
    for (let child = node << FAN; child < (node + 1) << FAN; child++) {
      if (below && child < below.length && below[child] === 1) this.refold(level - 1, child);
      const next = children[child];
      value = fold === "sum" ? value + next : fold === "min" ? Math.min(value, next) : Math.max(value, next);
    }
    this.levels[level + 1][node] = value;
    this.stale[level][node] = 0;
  }
}
