import { IntList, NO_INTS, widen } from "../structures/arrays.ts";

/** How a slot is claimed. Two claims conflict if their bits make EXCLUSIVE, so only those of one shared mode agree. */
export const CLAIM_MODES = { shared: 1, record: 2, cloned: 2, exclusive: 3 } as const;

// A mark holds the first firing to claim a slot, shifted past these bits.
const EXCLUSIVE = 3;
const SEVERAL = 4;
const CONTESTED = EXCLUSIVE | SEVERAL;

/** What the firings of a round need of the state. */
export class Claims {
  contested = false;
  /** Triples: resource, slot, and four times the firing plus the mode. Those of one firing lie together. */
  private claims = new IntList();
  private marks: Int32Array[];

  constructor(resources: number) {
    this.marks = Array.from({ length: resources }, () => NO_INTS);
  }

  add(firing: number, resource: number, slot: number, mode: number): void {
    if (slot >= this.marks[resource].length) this.marks[resource] = widen(this.marks[resource], 2 * slot + 8);
    if (this.mark(resource, slot, firing, mode) === CONTESTED) this.contested = true;
    this.claims.push(resource);
    this.claims.push(slot);
    this.claims.push(4 * firing + mode);
  }

  /** For each firing in a conflict, the first to claim what it is over; -1 for the others. */
  rivals(firings: number): Int32Array {
    const rivals = new Int32Array(firings).fill(-1);
    const { items, size } = this.claims;
    for (let i = 0; i < size; i += 3) {
      const mark = this.marks[items[i]][items[i + 1]];
      if ((mark & CONTESTED) === CONTESTED) rivals[items[i + 2] >> 2] = (mark >> 3) - 1;
    }
    return rivals;
  }

  /** Takes the firings in conflict in this order, and clears the rival of each that conflicts with none before it. */
  arbitrate(order: Int32Array, rivals: Int32Array): void {
    this.unmark();
    const { items, size } = this.claims;
    const firstClaim = new Int32Array(rivals.length);
    for (let i = size - 3; i >= 0; i -= 3) firstClaim[items[i + 2] >> 2] = i;
    for (const firing of order) {
      let rival = -1;
      let end = firstClaim[firing];
      for (; end < size && items[end + 2] >> 2 === firing; end += 3) {
        const mark = this.marks[items[end]][items[end + 1]];
        if (mark !== 0 && ((mark | items[end + 2]) & EXCLUSIVE) === EXCLUSIVE) rival = (mark >> 3) - 1;
      }
      rivals[firing] = rival;
      if (rival >= 0) continue;
      for (let i = firstClaim[firing]; i < end; i += 3)
        this.mark(items[i], items[i + 1], firing, items[i + 2] & EXCLUSIVE);
    }
  }

  clear(): void {
    this.unmark();
    this.claims.size = 0;
    this.contested = false;
  }

  private mark(resource: number, slot: number, firing: number, mode: number): number {
    const marks = this.marks[resource];
    const mark = marks[slot] || (firing + 1) << 3;
    marks[slot] = mark | mode | (mark >> 3 === firing + 1 ? 0 : SEVERAL);
    return marks[slot] & CONTESTED;
  }

  private unmark(): void {
    const { items, size } = this.claims;
    for (let i = 0; i < size; i += 3) this.marks[items[i]][items[i + 1]] = 0;
  }
}
