import { countBy } from "../../model/values/curve.ts";
import type { Table } from "../store.ts";

/** The parts of a table in the order of a value that never changes. One whose value is NaN is left out. */
export class RangeIndex {
  readonly slots: Int32Array;
  private readonly values: Float64Array;

  constructor(table: Table, read: (slot: number) => number) {
    const bySlot = new Float64Array(table.top + 1);
    const parts = table.parts();
    for (const slot of parts) bySlot[slot] = read(slot);
    this.slots = parts.filter((slot) => !Number.isNaN(bySlot[slot])).sort((a, b) => bySlot[a] - bySlot[b] || a - b);
    this.values = Float64Array.from(this.slots, (slot) => bySlot[slot]);
  }

  /** The place in `slots` of the first part whose value is not below this one. */
  first(value: number): number {
    const { values } = this;
    let low = 0;
    for (let high = values.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (values[middle] < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The place after the last whose value is not above this one. */
  end(value: number): number {
    return countBy(this.values, value);
  }
}
