import type { Random } from "../../random/random.ts";
import { NO_INTS, NO_REALS } from "./arrays.ts";

/** A tournament tree of the priorities of some slots. `best[1]` is the highest, and `ties[1]` is how many have it. */
export class BestTree {
  best = NO_REALS;
  ties = NO_INTS;
  leaves = 0;

  reserve(capacity: number): void {
    if (capacity <= this.leaves) return;
    const { best, ties, leaves } = this;
    this.leaves = 2 ** Math.ceil(Math.log2(Math.max(2, capacity)));
    this.best = new Float64Array(2 * this.leaves);
    this.ties = new Int32Array(2 * this.leaves);
    if (leaves === 0) return;
    this.best.set(best.subarray(leaves), this.leaves);
    this.ties.set(ties.subarray(leaves), this.leaves);
    for (let node = this.leaves - 1; node > 0; node--) this.join(node);
  }

  has(slot: number): boolean {
    return this.ties[this.leaves + slot] !== 0;
  }

  get(slot: number): number {
    return this.best[this.leaves + slot];
  }

  set(slot: number, priority: number): void {
    this.best[this.leaves + slot] = priority;
    this.mark(slot, 1);
  }

  remove(slot: number): void {
    this.mark(slot, 0);
  }

  /** Uniform among the best. */
  draw(random: Random): number {
    const { best, ties, leaves } = this;
    let node = 1;
    for (let rank = random.below(ties[1]); node < leaves; ) {
      node <<= 1;
      const left = best[node] === best[1] ? ties[node] : 0;
      if (rank >= left) {
        rank -= left;
        node++;
      }
    }
    return node - leaves;
  }

  private mark(slot: number, present: number): void {
    this.ties[this.leaves + slot] = present;
    for (let node = (this.leaves + slot) >> 1; node > 0; node >>= 1) this.join(node);
  }

  private join(node: number): void {
    const { best, ties } = this;
    const left = 2 * node;
    const right = left + 1;
    const winner = ties[right] === 0 || (ties[left] !== 0 && best[left] >= best[right]) ? left : right;
    best[node] = best[winner];
    ties[node] = best[left] === best[right] ? ties[left] + ties[right] : ties[winner];
  }
}
