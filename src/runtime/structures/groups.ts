import type { Random } from "../../random/random.ts";
import { NO_INTS, NO_REALS, widen } from "./arrays.ts";
import { SumTree } from "./sum-tree.ts";

/** A key's head is its size, how far its members lie from their place in the head, and that place. */
const HEAD = 4;
const SIZE = 0;
const OFFSET = 1;
const INLINE = 2;
const INLINE_ROOM = HEAD - INLINE;

/**
 * Slots sorted under keys. Each key's members lie side by side in `items`, which begins with the heads. A small group
 * lies in its head, so that one cache miss finds it all. A larger one lies after the heads, behind a note of its room.
 */
export class Groups {
  items = NO_INTS;
  /** A member's place within its group. */
  position = NO_INTS;
  keys = 0;
  used = 0;

  reserve(capacity: number): void {
    this.position = widen(this.position, capacity);
  }

  /** It may replace `items`, and move the groups in the new array. */
  reserveKeys(capacity: number): void {
    if (capacity > this.keys) this.compact(capacity, 0);
  }

  clear(): void {
    this.used = HEAD * this.keys;
    this.items.fill(0, 0, this.used);
  }

  size(key: number): number {
    return this.items[HEAD * key + SIZE];
  }

  start(key: number): number {
    return HEAD * key + INLINE + this.items[HEAD * key + OFFSET];
  }

  member(key: number, position: number): number {
    return this.items[this.start(key) + position];
  }

  add(key: number, slot: number): void {
    const head = HEAD * key;
    const at = this.items[head + SIZE];
    if (at >= INLINE_ROOM) this.makeRoom(key);
    const { items } = this;
    items[head + INLINE + items[head + OFFSET] + at] = slot;
    items[head + SIZE] = at + 1;
    this.position[slot] = at;
  }

  remove(key: number, slot: number): void {
    const { items, position } = this;
    const head = HEAD * key;
    const size = --items[head + SIZE];
    const start = head + INLINE + items[head + OFFSET];
    const at = position[slot];
    const last = items[start + size];
    items[start + at] = last;
    position[last] = at;
    // A group that is now empty goes back to its head. A branch here would often be mispredicted.
    items[head + OFFSET] &= (0 - size) >> 31;
  }

  /** When a member has moved to another slot. */
  replace(key: number, from: number, to: number): void {
    this.position[to] = this.position[from];
    this.items[this.start(key) + this.position[to]] = to;
  }

  draw(key: number, random: Random): number {
    return this.member(key, random.below(this.size(key)));
  }

  /** For one more member. */
  private makeRoom(key: number): void {
    const size = this.size(key);
    if (this.items[HEAD * key + OFFSET] !== 0 && size < this.items[this.start(key) - 1]) return;
    const room = size + (size >> 1) + 2;
    if (this.used + 1 + room > this.items.length) this.compact(this.keys, 1 + room);
    this.lay(key, this.items, this.start(key), room);
  }

  /** Gives a group a new place with this much room, and copies its members there from `first` in an array. */
  private lay(key: number, from: Int32Array, first: number, room: number): void {
    const { items } = this;
    const start = room > INLINE_ROOM ? this.used + 1 : HEAD * key + INLINE;
    if (room > INLINE_ROOM) {
      items[this.used] = room;
      this.used = start + room;
    }
    for (let i = 0, size = this.size(key); i < size; i++) items[start + i] = from[first + i];
    items[HEAD * key + OFFSET] = start - (HEAD * key + INLINE);
  }

  /** Closes the gaps that moved groups left. The spare room pays for the next walk over the keys. */
  private compact(keys: number, extra: number): void {
    const old = this.items;
    const firstOf = (key: number) => HEAD * key + INLINE + old[HEAD * key + OFFSET];
    const roomOf = (key: number) => {
      const size = old[HEAD * key + SIZE];
      return size > INLINE_ROOM ? Math.min(old[firstOf(key) - 1], 2 * size) : 0;
    };
    let needed = extra;
    for (let key = 0; key < this.keys; key++) if (roomOf(key) > 0) needed += 1 + roomOf(key);
    this.used = HEAD * keys;
    this.items = new Int32Array(this.used + (needed > 0 ? 2 * needed + 2 * keys : 0));
    for (let key = 0; key < this.keys; key++) {
      if (old[HEAD * key + SIZE] === 0) continue;
      this.items[HEAD * key + SIZE] = old[HEAD * key + SIZE];
      this.lay(key, old, firstOf(key), roomOf(key));
    }
    this.keys = keys;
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
