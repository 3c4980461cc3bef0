import type { Random } from "../../random/random.ts";
import { NO_INTS, NO_REALS, widen } from "./arrays.ts";
import { SumTree } from "./sum-tree.ts";

/** Each key has a head of this many numbers, side by side so that one cache miss finds them all. */
const HEAD = 3;
const START = 0;
const SIZE = 1;
const ROOM = 2;

/** Slots sorted under keys. Each key's members lie side by side in `items`. */
export class Groups {
  heads = NO_INTS;
  items = NO_INTS;
  /** A member's place within its group. */
  position = NO_INTS;
  used = 0;

  reserve(capacity: number): void {
    this.position = widen(this.position, capacity);
  }

  reserveKeys(capacity: number): void {
    this.heads = widen(this.heads, HEAD * capacity);
  }

  clear(): void {
    this.heads.fill(0);
    this.used = 0;
  }

  size(key: number): number {
    return this.heads[HEAD * key + SIZE];
  }

  start(key: number): number {
    return this.heads[HEAD * key + START];
  }

  member(key: number, position: number): number {
    return this.items[this.start(key) + position];
  }

  /** Writes a key's members at a place in a list, and gives the place after them. */
  copy(key: number, into: Int32Array, at: number): number {
    const { items } = this;
    const start = this.start(key);
    const size = this.size(key);
    for (let i = 0; i < size; i++) into[at + i] = items[start + i];
    return at + size;
  }

  add(key: number, slot: number): void {
    const { heads } = this;
    const head = HEAD * key;
    const at = heads[head + SIZE];
    if (at === heads[head + ROOM]) this.move(head, at + (at >> 1) + 2);
    this.items[heads[head + START] + at] = slot;
    this.position[slot] = at;
    heads[head + SIZE] = at + 1;
  }

  remove(key: number, slot: number): void {
    const { heads, items, position } = this;
    const size = --heads[HEAD * key + SIZE];
    if (size === 0) return;
    const start = heads[HEAD * key + START];
    const at = position[slot];
    const last = items[start + size];
    items[start + at] = last;
    position[last] = at;
  }

  /** When a member has moved to another slot. */
  replace(key: number, from: number, to: number): void {
    this.position[to] = this.position[from];
    this.items[this.start(key) + this.position[to]] = to;
  }

  draw(key: number, random: Random): number {
    return this.member(key, random.below(this.size(key)));
  }

  private move(head: number, room: number): void {
    if (this.used + room > this.items.length) this.compact(room);
    const { heads, items, used } = this;
    for (let i = 0, from = heads[head + START]; i < heads[head + SIZE]; i++) items[used + i] = items[from + i];
    heads[head + START] = used;
    heads[head + ROOM] = room;
    this.used += room;
  }

  /** Closes the gaps that moved groups left. The spare room pays for the next walk over the keys. */
  private compact(extra: number): void {
    const { heads, items } = this;
    let needed = extra;
    for (let head = 0; head < heads.length; head += HEAD) {
      heads[head + ROOM] = Math.min(heads[head + ROOM], 2 * heads[head + SIZE]);
      needed += heads[head + ROOM];
    }
    this.items = new Int32Array(2 * needed + heads.length);
    this.used = 0;
    for (let head = 0; head < heads.length; head += HEAD) {
      for (let i = 0; i < heads[head + SIZE]; i++) this.items[this.used + i] = items[heads[head + START] + i];
      heads[head + START] = this.used;
      this.used += heads[head + ROOM];
    }
  }
}

/** A group up to this size is summed member by member. */
const SMALL = 16;

/** Groups whose members have weights, for drawing in proportion within a key. */
export class WeightedGroups {
  groups = new Groups();
  weights = NO_REALS;
  totals = NO_REALS;
  /** For each large group, its weights by position. */
  trees = new Map<number, SumTree>();

  reserve(capacity: number): void {
    this.groups.reserve(capacity);
    this.weights = widen(this.weights, capacity);
  }

  reserveKeys(capacity: number): void {
    this.groups.reserveKeys(capacity);
    this.totals = widen(this.totals, capacity);
  }

  add(key: number, slot: number, weight: number): void {
    this.groups.add(key, slot);
    this.set(key, slot, weight);
  }

  set(key: number, slot: number, weight: number): void {
    this.weights[slot] = weight;
    this.update(key, this.groups.position[slot]);
  }

  remove(key: number, slot: number): void {
    const at = this.groups.position[slot];
    this.groups.remove(key, slot);
    const size = this.groups.size(key);
    if (size > SMALL) this.trees.get(key)?.set(size, 0);
    else if (size === SMALL) this.trees.delete(key);
    this.update(key, Math.min(at, size - 1));
  }

  draw(key: number, random: Random): number {
    const size = this.groups.size(key);
    if (size > SMALL) return this.groups.member(key, this.tree(key).draw(random));
    let chosen = 0;
    for (let i = 0, u = random.uniform() * this.totals[key]; i < size && u >= 0; i++) {
      const weight = this.weightAt(key, i);
      if (weight > 0) chosen = this.groups.member(key, i);
      u -= weight;
    }
    return chosen;
  }

  private weightAt(key: number, position: number): number {
    return this.weights[this.groups.member(key, position)];
  }

  private tree(key: number): SumTree {
    let tree = this.trees.get(key);
    if (!tree) {
      tree = new SumTree();
      tree.reserve(this.groups.size(key));
      for (let i = 0; i < this.groups.size(key); i++) tree.set(i, this.weightAt(key, i));
      this.trees.set(key, tree);
    }
    return tree;
  }

  private update(key: number, position: number): void {
    const size = this.groups.size(key);
    let total = 0;
    if (size > SMALL) {
      const tree = this.tree(key);
      tree.reserve(size);
      tree.set(position, this.weightAt(key, position));
      total = tree.nodes[1];
    } else for (let i = 0; i < size; i++) total += this.weightAt(key, i);
    this.totals[key] = total;
  }
}
