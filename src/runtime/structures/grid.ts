// A spatial hash. Space is cut into cells about as wide as a query's radius, and the parts of each cell are chained in one
// bucket. It finds every part within a radius whatever the width is, so the width bears only on speed.
import { type IntList, NO_INTS, NO_REALS, RealList, widen } from "./arrays.ts";

/** Odd numbers that scatter rows and layers over the buckets, while the cells of a row stay side by side. */
const [ROW, LAYER] = [0x9e3779b1 | 0, 0x85ebca77 | 0];
/** Covers the rounding of a distance. */
const MARGIN = 1e-12;
const MOST_CELLS = 2 ** 30;

export class Grid {
  size = 0;
  /** For each field that bounds a radius, the most that it has been since the last `fit`. */
  most: Float64Array;
  /** For a grid that is rebuilt when it is needed: the time of that, or -1 if something has changed since. */
  builtAt = -1;
  /** Steps since the last `fit`, and the size then. */
  age = 0;
  fitted = -1;
  /** Cells to a unit of length, by axis. An axis that the space lacks has 0. */
  private scales = new Float64Array(3);
  /** By slot: three coordinates; and the bucket from 1, the next and the previous slot, and whether it is in `before`. */
  private points = NO_REALS;
  private chains = NO_INTS;
  /** By bucket: its first slot, and the last query that went through it. */
  private buckets = NO_INTS;
  private query = 0;
  /** If it `notes` changes: each slot that has changed in this step, and where it was. */
  private before = new RealList();

  /** `lengths` has Infinity for an open axis. */
  constructor(
    private readonly lengths: Float64Array,
    maxima: number,
    private readonly notes: boolean,
  ) {
    this.most = new Float64Array(maxima);
  }

  reserve(capacity: number): void {
    this.points = widen(this.points, 3 * capacity);
    this.chains = widen(this.chains, 4 * capacity);
    if (this.buckets.length >= 4 * capacity) return;
    this.buckets = new Int32Array(2 ** Math.ceil(Math.log2(4 * capacity)));
    this.rehash();
  }

  /** Whether the parts may have changed enough to call for another width. */
  get isStale(): boolean {
    return this.size > 2 * this.fitted + 1 || this.age > 4 * this.size + 64;
  }

  clear(): void {
    this.chains.fill(0);
    this.buckets.fill(0);
    this.size = 0;
  }

  /** Sets the width of the cells. If that is no positive number, they hold about two parts each. */
  fit(wanted: number): void {
    const width = wanted > 0 && wanted < Infinity ? wanted : this.spacing();
    for (const [axis, length] of this.lengths.entries()) {
      const cells = Math.min(MOST_CELLS, Math.max(1, Math.floor(length / width)));
      this.scales[axis] = length < Infinity ? cells / length : Math.min(1e300, 1 / width);
    }
    this.age = 0;
    this.fitted = this.size;
    this.rehash();
  }

  /** Adds a part, or moves it. */
  put(slot: number, x: number, y: number, z: number): void {
    const { points, chains } = this;
    if (this.notes) this.note(slot);
    points[3 * slot] = x;
    points[3 * slot + 1] = y;
    points[3 * slot + 2] = z;
    const [old, bucket] = [chains[4 * slot], this.bucketOf(slot)];
    if (old === bucket) return;
    if (old === 0) this.size++;
    else this.unchain(slot);
    this.chain(slot, bucket);
  }

  remove(slot: number): void {
    if (this.notes) this.note(slot);
    this.unchain(slot);
    this.chains[4 * slot] = 0;
    this.size--;
  }

  /** Visits where each part that came, went or moved in this step was, and where it is. */
  takeChanges(visit: (x: number, y: number, z: number) => void): void {
    const { before, chains, points } = this;
    for (let i = 0, { items } = before; i < before.size; i += 5) {
      const slot = items[i] | 0;
      chains[4 * slot + 3] = 0;
      if (items[i + 1] !== 0) visit(items[i + 2], items[i + 3], items[i + 4]);
      if (chains[4 * slot] !== 0) visit(points[3 * slot], points[3 * slot + 1], points[3 * slot + 2]);
    }
    before.size = 0;
  }

  /** Fills `found` with the parts within `radius` of a point, and perhaps some that rounding leaves in doubt. */
  near(x: number, y: number, z: number, radius: number, found: IntList): void {
    const { points, chains, buckets, lengths, scales } = this;
    found.size = 0;
    if (!(radius >= 0)) return;
    if (found.items.length < this.size) found.items = new Int32Array(2 * this.size);
    const { items } = found;
    const lx = lengths[0];
    const ly = lengths.length > 1 ? lengths[1] : Infinity;
    const lz = lengths.length > 2 ? lengths[2] : Infinity;
    const reach = radius + MARGIN * (radius + extent(x, lx) + extent(y, ly) + extent(z, lz));
    const nx = cellsOf(lx, scales[0]);
    const ny = cellsOf(ly, scales[1]);
    const nz = cellsOf(lz, scales[2]);
    const x0 = Math.floor((x - reach) * scales[0]);
    const y0 = Math.floor((y - reach) * scales[1]);
    const z0 = Math.floor((z - reach) * scales[2]);
    const wx = Math.min(nx, Math.floor((x + reach) * scales[0]) - x0 + 1);
    const wy = Math.min(ny, Math.floor((y + reach) * scales[1]) - y0 + 1);
    const wz = Math.min(nz, Math.floor((z + reach) * scales[2]) - z0 + 1);
    if (!(wx * wy * wz <= this.size + 27 && Math.abs(x0) + Math.abs(y0) + Math.abs(z0) < MOST_CELLS)) {
      this.all(found);
      return;
    }

    // Two cells may share a bucket, which must be gone through only once.
    if (++this.query === MOST_CELLS) this.rehash();
    const { query } = this;
    const mask = (buckets.length >> 1) - 1;
    const limit = reach * reach;
    let count = 0;
    for (let k = 0; k < wz; k++) {
      for (let j = 0; j < wy; j++) {
        const row = (Math.imul(within((z0 | 0) + k, nz), LAYER) + Math.imul(within((y0 | 0) + j, ny), ROW)) | 0;
        for (let i = 0; i < wx; i++) {
          const at = 2 * ((row + within((x0 | 0) + i, nx)) & mask);
          if (buckets[at + 1] === query) continue;
          buckets[at + 1] = query;
          for (let slot = buckets[at]; slot !== 0; slot = chains[4 * slot + 1]) {
            const dx = gap(points[3 * slot] - x, lx);
            const dy = gap(points[3 * slot + 1] - y, ly);
            const dz = gap(points[3 * slot + 2] - z, lz);
            items[count] = slot;
            count += +(dx * dx + dy * dy + dz * dz <= limit);
          }
        }
      }
    }
    found.size = count;
  }

  private all(found: IntList): void {
    for (let slot = 1; found.size < this.size; slot++) if (this.chains[4 * slot] !== 0) found.push(slot);
  }

  private note(slot: number): void {
    const { chains, before, points } = this;
    if (chains[4 * slot + 3] !== 0) return;
    chains[4 * slot + 3] = 1;
    const at = before.claim(5);
    before.items[at] = slot;
    before.items[at + 1] = chains[4 * slot];
    for (let axis = 0; axis < 3; axis++) before.items[at + 2 + axis] = points[3 * slot + axis];
  }

  private cellOf(slot: number, axis: number): number {
    if (axis >= this.lengths.length) return 0;
    const scale = this.scales[axis];
    return within(Math.floor(this.points[3 * slot + axis] * scale) | 0, cellsOf(this.lengths[axis], scale));
  }

  private bucketOf(slot: number): number {
    const hash = this.cellOf(slot, 0) + Math.imul(this.cellOf(slot, 1), ROW) + Math.imul(this.cellOf(slot, 2), LAYER);
    return 1 + (hash & ((this.buckets.length >> 1) - 1));
  }

  private chain(slot: number, bucket: number): void {
    const { chains, buckets } = this;
    const first = buckets[2 * bucket - 2];
    chains[4 * slot] = bucket;
    chains[4 * slot + 1] = first;
    chains[4 * slot + 2] = 0;
    if (first !== 0) chains[4 * first + 2] = slot;
    buckets[2 * bucket - 2] = slot;
  }

  private unchain(slot: number): void {
    const { chains } = this;
    const next = chains[4 * slot + 1];
    const previous = chains[4 * slot + 2];
    if (next !== 0) chains[4 * next + 2] = previous;
    if (previous !== 0) chains[4 * previous + 1] = next;
    else this.buckets[2 * chains[4 * slot] - 2] = next;
  }

  private rehash(): void {
    this.buckets.fill(0);
    this.query = 1;
    for (let slot = 1, left = this.size; left > 0; slot++) {
      if (this.chains[4 * slot] === 0) continue;
      this.chain(slot, this.bucketOf(slot));
      left--;
    }
  }

  /** The side of a cube that holds two parts, if they fill the cube around them all evenly. */
  private spacing(): number {
    let side = 0;
    for (const axis of this.lengths.keys()) {
      let [low, high] = [Infinity, -Infinity];
      for (let slot = 1; 4 * slot < this.chains.length; slot++) {
        const value = this.points[3 * slot + axis];
        if (this.chains[4 * slot] !== 0 && Number.isFinite(value))
          [low, high] = [Math.min(low, value), Math.max(high, value)];
      }
      side = Math.max(side, high - low);
    }
    return side * (2 / Math.max(2, this.size)) ** (1 / this.lengths.length) || 1;
  }
}

/** How many cells an axis has. An open one has more than any query spans. */
const cellsOf = (length: number, scale: number): number =>
  length < Infinity ? Math.max(1, Math.round(length * scale)) | 0 : MOST_CELLS;

const within = (cell: number, cells: number): number =>
  cell >= 0 && cell < cells ? cell : ((cell % cells) + cells) % cells;

const extent = (coordinate: number, length: number): number => (length < Infinity ? length : Math.abs(coordinate));

/** The shorter way between two coordinates that are in range. */
function gap(difference: number, length: number): number {
  const size = Math.abs(difference);
  return Math.min(size, length - size);
}
