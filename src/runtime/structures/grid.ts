// A spatial hash. Space is cut into cells about as wide as a query's radius, and the parts of each cell lie in one
// bucket. It finds every part within a radius whatever the width is, so the width bears only on speed.
import { IntList, NO_INTS, NO_REALS, RealList, widen } from "./arrays.ts";
import { Groups } from "./groups.ts";

/** Odd numbers that scatter rows and layers over the buckets, while the cells of a row stay side by side. */
const [ROW, LAYER] = [0x9e3779b1 | 0, 0x85ebca77 | 0];
/** Covers the rounding of a distance. */
const MARGIN = 1e-12;
const MOST_CELLS = 2 ** 30;
/** The last query of any grid, and the places of its numbers. */
const ball = new Float64Array(new ArrayBuffer(48));
const [X, Y, Z, RADIUS, LIMIT, CANDIDATES] = [0, 1, 2, 3, 4, 5];
const scratch = new IntList();

export class Grid {
  size = 0;
  /** For each field that bounds a radius, the most that it has been since the last `fit`. */
  most: Float64Array;
  /** For a grid that is rebuilt when it is needed: the time of that, or -1 if something has changed since. */
  builtAt = -1;
  /** Steps since the last `fit`, and the size then. */
  age = 0;
  fitted = -1;
  /** By axis: its length, its cells to a unit of length, their number, and how far apart their buckets are. */
  private lengths = new Float64Array(3).fill(Infinity);
  private scales = new Float64Array(3);
  private counts = new Int32Array(3).fill(1);
  private strides = new Int32Array(3);
  private readonly axes: number;
  /** By slot: three coordinates, the bucket from 1, and whether it is in `before`. */
  private points = NO_REALS;
  private homes = NO_INTS;
  private noted = new Uint8Array(0);
  private buckets = new Groups();
  /** Whether there are more cells than buckets. Each bucket then keeps the last query that went through it. */
  private collides = false;
  private visits = NO_INTS;
  private query = 0;
  /** If it `notes` changes: each slot that has changed in this step, and where it was. */
  private before = new RealList();

  /** `lengths` has Infinity for an open axis. */
  constructor(
    lengths: readonly number[],
    maxima: number,
    private readonly notes: boolean,
  ) {
    this.lengths.set(lengths);
    this.axes = lengths.length;
    this.most = new Float64Array(maxima);
  }

  reserve(capacity: number): void {
    this.points = widen(this.points, 3 * capacity);
    this.homes = widen(this.homes, capacity);
    this.noted = widen(this.noted, capacity);
    this.buckets.reserve(capacity);
    if (this.visits.length >= 2 * capacity) return;
    this.visits = new Int32Array(2 ** Math.ceil(Math.log2(2 * capacity)));
    // A loop over `members` may be under way, whose body has asked for room.
    this.buckets.items = this.buckets.items.slice();
    this.rehash();
  }

  /** Whether the parts may have changed enough to call for another width. */
  get isStale(): boolean {
    return this.size > 2 * this.fitted + 1 || this.age > 4 * this.size + 64;
  }

  clear(): void {
    this.homes.fill(0);
    this.buckets.clear();
    this.size = 0;
  }

  /** Sets the width of the cells. If that is no positive number, they hold about two parts each. */
  fit(wanted: number): void {
    const width = wanted > 0 && wanted < Infinity ? wanted : this.spacing();
    for (let axis = 0; axis < this.axes; axis++) {
      const length = this.lengths[axis];
      const cells = Math.min(MOST_CELLS, Math.max(1, Math.floor(length / width)));
      this.scales[axis] = length < Infinity ? cells / length : Math.min(1e300, 1 / width);
      // An open axis has more cells than any query spans.
      this.counts[axis] = length < Infinity ? cells : MOST_CELLS;
    }
    this.age = 0;
    this.fitted = this.size;
    this.rehash();
  }

  /** Adds a part, or moves it. */
  put(slot: number, x: number, y: number, z: number): void {
    const { points } = this;
    if (this.notes) this.note(slot);
    points[3 * slot] = x;
    points[3 * slot + 1] = y;
    points[3 * slot + 2] = z;
    this.place(slot);
  }

  remove(slot: number): void {
    if (this.notes) this.note(slot);
    this.buckets.remove(this.homes[slot], slot);
    this.homes[slot] = 0;
    this.size--;
  }

  /** Visits where each part that came, went or moved in this step was, and where it is. */
  takeChanges(visit: (x: number, y: number, z: number) => void): void {
    const { before, points } = this;
    for (let i = 0, { items } = before; i < before.size; i += 5) {
      const slot = items[i] | 0;
      this.noted[slot] = 0;
      if (items[i + 1] !== 0) visit(items[i + 2], items[i + 3], items[i + 4]);
      if (this.homes[slot] !== 0) visit(points[3 * slot], points[3 * slot + 1], points[3 * slot + 2]);
    }
    before.size = 0;
  }

  /**
   * Finds the parts of each cell that comes within `radius` of a point along all axes. They are left in `members`, and
   * `spans` gets the start and the end of each run of them there. Those of that array hold until a part
   * comes, goes or moves, or the grid is fitted.
   */
  around(x: number, y: number, z: number, radius: number, spans: IntList): void {
    // Kept small, so that it is inlined and no real has to be boxed for a call.
    ball[X] = x;
    ball[Y] = y;
    ball[Z] = z;
    ball[RADIUS] = radius;
    this.search(spans);
  }

  /** Lists those of them that are within `radius`, and perhaps some that rounding leaves in doubt. */
  near(x: number, y: number, z: number, radius: number, found: IntList): void {
    this.around(x, y, z, radius, scratch);
    this.filter(found);
  }

  get members(): Int32Array {
    return this.buckets.items;
  }

  /** No part within the radius of the query just made has a greater squared distance. */
  limit(): number {
    return ball[LIMIT];
  }

  /** How many parts were in the cells of the query just made. */
  candidates(): number {
    return ball[CANDIDATES];
  }

  private filter(found: IntList): void {
    const { points, lengths, members } = this;
    if (found.items.length < this.size) found.items = new Int32Array(2 * this.size);
    const { items } = found;
    let count = 0;
    for (let span = 0; span < scratch.size; span += 2) {
      for (let i = scratch.items[span], end = scratch.items[span + 1]; i < end; i++) {
        const slot = members[i];
        const dx = gap(points[3 * slot] - ball[X], lengths[0]);
        const dy = gap(points[3 * slot + 1] - ball[Y], lengths[1]);
        const dz = gap(points[3 * slot + 2] - ball[Z], lengths[2]);
        items[count] = slot;
        count += +!(dx * dx + dy * dy + dz * dz > ball[LIMIT]);
      }
    }
    found.size = count;
  }

  private search(spans: IntList): void {
    const { lengths, scales, counts, size } = this;
    spans.size = ball[CANDIDATES] = 0;
    if (!(ball[RADIUS] >= 0)) return;
    if (spans.items.length < 2 * size + 2) spans.items = new Int32Array(4 * size + 2);
    const scale = extent(ball[X], lengths[0]) + extent(ball[Y], lengths[1]) + extent(ball[Z], lengths[2]);
    const reach = ball[RADIUS] + MARGIN * (ball[RADIUS] + scale);
    ball[LIMIT] = reach * reach;
    const x0 = Math.floor((ball[X] - reach) * scales[0]);
    const y0 = Math.floor((ball[Y] - reach) * scales[1]);
    const z0 = Math.floor((ball[Z] - reach) * scales[2]);
    const wx = Math.min(counts[0], Math.floor((ball[X] + reach) * scales[0]) - x0 + 1);
    const wy = Math.min(counts[1], Math.floor((ball[Y] + reach) * scales[1]) - y0 + 1);
    const wz = Math.min(counts[2], Math.floor((ball[Z] + reach) * scales[2]) - z0 + 1);
    if (wx * wy * wz <= size + 27 && Math.abs(x0) + Math.abs(y0) + Math.abs(z0) < MOST_CELLS)
      this.gather(x0 | 0, y0 | 0, z0 | 0, wx | 0, wy | 0, wz | 0, spans);
    else this.all(spans);
  }

  /** Lists the spans of a box of cells, given by its corner and its widths. */
  private gather(x0: number, y0: number, z0: number, wx: number, wy: number, wz: number, spans: IntList): void {
    const { buckets, counts, strides, visits, collides } = this;
    if (collides && ++this.query === MOST_CELLS) {
      visits.fill(0);
      this.query = 1;
    }
    const { query } = this;
    const { items } = spans;
    const mask = visits.length - 1;
    const nx = counts[0];
    const left = within(x0, nx);
    let used = 0;
    let total = 0;
    for (let k = 0; k < wz; k++) {
      const layer = Math.imul(within(z0 + k, counts[2]), strides[2]);
      for (let j = 0; j < wy; j++) {
        const row = (layer + Math.imul(within(y0 + j, counts[1]), strides[1])) | 0;
        for (let i = 0, column = left; i < wx; i++, column = column + 1 === nx ? 0 : column + 1) {
          const bucket = (row + column) & mask;
          if (collides) {
            if (visits[bucket] === query) continue;
            visits[bucket] = query;
          }
          const start = buckets.start(bucket + 1);
          const size = buckets.size(bucket + 1);
          items[used] = start;
          items[used + 1] = start + size;
          // An empty span is written over, since a branch on that would often be mispredicted.
          used += +(size !== 0) << 1;
          total += size;
        }
      }
    }
    spans.size = used;
    ball[CANDIDATES] = total;
  }

  /** In the order of their slots, which does not depend on the cells. */
  private all(spans: IntList): void {
    const { buckets, homes } = this;
    for (let slot = 1; spans.size < 2 * this.size; slot++) {
      if (homes[slot] === 0) continue;
      const at = buckets.start(homes[slot]) + buckets.position[slot];
      spans.push(at);
      spans.push(at + 1);
    }
    ball[CANDIDATES] = this.size;
  }

  private note(slot: number): void {
    const { before, points } = this;
    if (this.noted[slot] !== 0) return;
    this.noted[slot] = 1;
    const at = before.claim(5);
    before.items[at] = slot;
    before.items[at + 1] = this.homes[slot];
    for (let axis = 0; axis < 3; axis++) before.items[at + 2 + axis] = points[3 * slot + axis];
  }

  /** Puts a part in the bucket of its point. */
  private place(slot: number): void {
    const { points, scales, counts, strides, homes, axes } = this;
    let hash = 0;
    for (let axis = 0; axis < axes; axis++) {
      const cell = within(Math.floor(points[3 * slot + axis] * scales[axis]) | 0, counts[axis]);
      hash = (hash + Math.imul(cell, strides[axis])) | 0;
    }
    const home = 1 + (hash & (this.visits.length - 1));
    if (homes[slot] === home) return;
    if (homes[slot] === 0) this.size++;
    else this.buckets.remove(homes[slot], slot);
    homes[slot] = home;
    this.buckets.add(home, slot);
  }

  private rehash(): void {
    const { homes, counts, size } = this;
    const cells = counts[0] * counts[1] * counts[2];
    this.collides = cells > this.visits.length;
    this.buckets.reserveKeys(1 + Math.min(cells, this.visits.length));
    this.strides.set(this.collides ? [1, ROW, LAYER] : [1, counts[0], counts[0] * counts[1]]);
    this.buckets.clear();
    this.visits.fill(0);
    this.query = 1;
    this.size = 0;
    for (let slot = 1; this.size < size; slot++) {
      if (homes[slot] === 0) continue;
      homes[slot] = 0;
      this.place(slot);
    }
  }

  /** The side of a cube that holds two parts, if they fill the cube around them all evenly. */
  private spacing(): number {
    let side = 0;
    for (let axis = 0; axis < this.axes; axis++) {
      let [low, high] = [Infinity, -Infinity];
      for (let slot = 1; slot < this.homes.length; slot++) {
        const value = this.points[3 * slot + axis];
        if (this.homes[slot] !== 0 && Number.isFinite(value))
          [low, high] = [Math.min(low, value), Math.max(high, value)];
      }
      side = Math.max(side, high - low);
    }
    return side * (2 / Math.max(2, this.size)) ** (1 / this.axes) || 1;
  }
}

const within = (cell: number, cells: number): number =>
  cell >= 0 && cell < cells ? cell : (((cell % cells) | 0) + cells) % cells;

const extent = (coordinate: number, length: number): number => (length < Infinity ? length : Math.abs(coordinate));

/** The shorter way between two coordinates that are in range. */
function gap(difference: number, length: number): number {
  const size = Math.abs(difference);
  return Math.min(size, length - size);
}
