import type { Random } from "../../random/random.ts";
import { NO_REALS } from "./arrays.ts";

/** A weight for each slot, with the total in `nodes[1]`. Parents are summed anew, so no rounding error builds up. */
export class SumTree {
  nodes = NO_REALS;
  leaves = 0;

  reserve(capacity: number): void {
    if (capacity <= this.leaves) return;
    const leaves = 2 ** Math.ceil(Math.log2(Math.max(2, capacity)));
    const nodes = new Float64Array(2 * leaves);
    if (this.leaves > 0) {
      nodes.set(this.nodes.subarray(this.leaves), leaves);
      for (let node = leaves - 1; node > 0; node--) nodes[node] = nodes[2 * node] + nodes[2 * node + 1];
    }
    this.nodes = nodes;
    this.leaves = leaves;
  }

  get(slot: number): number {
    return this.nodes[this.leaves + slot];
  }

  set(slot: number, weight: number): void {
    const { nodes } = this;
    let sum = weight;
    let node = this.leaves + slot;
    for (; node > 1; node >>= 1) {
      nodes[node] = sum;
      sum += nodes[node ^ 1];
    }
    nodes[1] = sum;
  }

  /** A slot in proportion to its weight. Rounding never leads to one of weight 0. */
  draw(random: Random): number {
    const { nodes, leaves } = this;
    let node = 1;
    for (let u = random.uniform() * nodes[1]; node < leaves; ) {
      node <<= 1;
      if (u >= nodes[node] && nodes[node + 1] > 0) u -= nodes[node++];
    }
    return node - leaves;
  }
}
