import { IntList, NO_INTS, widen } from "../structures/arrays.ts";

// A mark holds the first firing to claim a slot, shifted past these bits.
const EXCLUSIVE = 1;
const SEVERAL = 2;
const CONTESTED = EXCLUSIVE | SEVERAL;

/** What the firings of a round need of the state. Two conflict over a slot of a resource unless both share it. */
export class Claims {
  contested = false;
  /** Triples: resource, slot, and twice the firing plus 1 if it is exclusive. Those of one firing lie together. */
  private claims = new IntList();
  private marks: Int32Array[];

  constructor(resources: number) {
    this.marks = Array.from({ length: resources }, () => NO_INTS);
  }

  add(firing: number, resource: number, slot: number, exclusive: number): void {
    if (slot >= this.marks[resource].length) this.marks[resource] = widen(this.marks[resource], 2 * slot + 8);
    if (this.mark(resource, slot, firing, exclusive) === CONTESTED) this.contested = true;
    this.claims.push(resource);
    this.claims.push(slot);
    this.claims.push(2 * firing + exclusive);
  }

  /** For each firing in a conflict, the first to claim what it is over; -1 for the others. */
  rivals(firings: number): Int32Array {
    const rivals = new Int32Array(firings).fill(-1);
    const { items, size } = this.claims;
    for (let i = 0; i < size; i += 3) {
      const mark = this.marks[items[i]][items[i + 1]];
      if ((mark & CONTESTED) === CONTESTED) rivals[items[i + 2] >> 1] = (mark >> 2) - 1;
    }
    return rivals;
  }

  /** Takes the firings in conflict in this order, and clears the rival of each that conflicts with none before it. */
  arbitrate(order: Int32Array, rivals: Int32Array): void {
    this.unmark();
    const { items, size } = this.claims;
    const firstClaim = new Int32Array(rivals.length);
    for (let i = size - 3; i >= 0; i -= 3) firstClaim[items[i + 2] >> 1] = i;
    for (const firing of order) {
      let rival = -1;
      let end = firstClaim[firing];
      for (; end < size && items[end + 2] >> 1 === firing; end += 3) {
        const mark = this.marks[items[end]][items[end + 1]];
        if (mark !== 0 && (mark | items[end + 2]) & EXCLUSIVE) rival = (mark >> 2) - 1;
      }
      rivals[firing] = rival;
      if (rival >= 0) continue;
      for (let i = firstClaim[firing]; i < end; i += 3) this.mark(items[i], items[i + 1], firing, items[i + 2] & 1);
    }
  }

  clear(): void {
    this.unmark();
    this.claims.size = 0;
    this.contested = false;
  }

  private mark(resource: number, slot: number, firing: number, exclusive: number): number {
    const marks = this.marks[resource];
    const mark = marks[slot] || (firing + 1) << 2;
    marks[slot] = mark | exclusive | (mark >> 2 === firing + 1 ? 0 : SEVERAL);
    return marks[slot] & CONTESTED;
  }

  private unmark(): void {
    const { items, size } = this.claims;
    for (let i = 0; i < size; i += 3) this.marks[items[i]][items[i + 1]] = 0;
  }
}
