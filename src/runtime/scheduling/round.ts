// A round: firings that read one state and commit together. Each is recorded with its rule, and those that may
// conflict are settled by the model's policy.
import type { Schedule } from "../../model/model.ts";
import type { Random } from "../../random/random.ts";
import { IntList, RealList } from "../structures/arrays.ts";
import { sortByKey } from "../structures/sort.ts";
import { Claims } from "./claims.ts";

/** A firing's record holds birth numbers of L's parts, then its priority if it `claims`, then what it commits. */
export interface RoundRule {
  readonly width: number;
  readonly births: number;
  readonly claims: boolean;
  readonly creates: boolean;
}

/** Called for a firing that was dropped, whose record is at `at`, and of the rule that it lost to on its own agent, or -1. */
export type Loss = (rule: number, data: Float64Array, at: number, clash: number) => void;

export class Round {
  /** By rule. */
  records: RealList[];
  /** The rules that have records. */
  active = new IntList();
  claims: Claims;
  /** By resource, for a var that firings set as a record: the value of the first of them in the policy's order. */
  recorded: Float64Array;
  /** Triples: such a firing, the resource and its value. */
  private entries = new RealList();
  /** For each firing that claims anything: its rule, and the place of its record. */
  private rules = new IntList();
  private places = new IntList();
  readonly #policy: Schedule["conflict"];
  readonly #shapes: readonly RoundRule[];

  constructor(policy: Schedule["conflict"], shapes: readonly RoundRule[], resources: number) {
    this.#policy = policy;
    this.#shapes = shapes;
    this.records = shapes.map(() => new RealList());
    this.claims = new Claims(resources);
    this.recorded = new Float64Array(resources);
  }

  /** Gives a recorded firing the number under which it makes its claims. */
  contend(rule: number, at: number): number {
    this.rules.push(rule);
    this.places.push(at);
    return this.rules.size - 1;
  }

  record(firing: number, resource: number, value: number): void {
    this.recorded[resource] = value;
    for (const item of [firing, resource, value]) this.entries.push(item);
  }

  /** Drops the firings that lose a conflict, and puts the rest in the order in which they create their parts. */
  resolve(random: Random, lose: Loss): void {
    const { items, size } = this.active;
    const contested = this.claims.contested || this.entries.size > 3;
    if (contested) this.settleConflicts(random, lose);
    this.claims.clear();
    this.rules.size = this.places.size = this.entries.size = 0;
    if (size > 1) items.subarray(0, size).sort();
    for (let i = 0; i < size; i++) {
      const shape = this.#shapes[items[i]];
      if (contested && shape.claims) dropLost(this.records[items[i]], shape);
      if (shape.creates) sortOldestFirst(this.records[items[i]], shape);
    }
  }

  clear(): void {
    while (this.active.size > 0) this.records[this.active.pop()].size = 0;
  }

  private settleConflicts(random: Random, lose: Loss): void {
    const [rules, places] = [this.rules.items, this.places.items];
    const rivals = this.claims.rivals(this.rules.size);
    const { items: entries, size } = this.entries;
    const rejects = this.#policy === "reject";
    const ranked = rivals.map((rival) => Number(rival >= 0 && !rejects));
    for (let i = 0; i < size; i += 3) ranked[entries[i]] = 1;
    const order = this.rank(
      rivals.map((_, firing) => firing).filter((firing) => ranked[firing] === 1),
      random,
    );
    if (!rejects) this.claims.arbitrate(order, rivals);
    for (const [place, firing] of order.entries()) ranked[firing] = place;
    const first = this.recorded.map(() => Infinity);
    for (let i = 0; i < size; i += 3) {
      const [firing, resource] = [entries[i], entries[i + 1]];
      if (rivals[firing] >= 0 || ranked[firing] > first[resource]) continue;
      first[resource] = ranked[firing];
      this.recorded[resource] = entries[i + 2];
    }
    for (let firing = 0; firing < rivals.length; firing++) {
      const rival = rivals[firing];
      if (rival < 0) continue;
      const rule = rules[firing];
      const data = this.records[rule].items;
      const clashes = rules[rival] !== rule && this.birth(rival, 0) === this.birth(firing, 0);
      lose(rule, data, places[firing], clashes ? rules[rival] : -1);
      data[places[firing] + this.#shapes[rule].births] = Number.NaN;
    }
  }

  /** Puts firings in the policy's order. */
  private rank(order: Int32Array, random: Random): Int32Array {
    const rules = this.rules.items;
    if (this.#policy === "first") {
      const keys = new Float64Array(this.rules.size);
      const atoms = order.reduce((most, firing) => Math.max(most, this.#shapes[rules[firing]].births), 0);
      for (let atom = atoms - 1; atom >= -1; atom--) {
        for (const firing of order) keys[firing] = atom < 0 ? rules[firing] : this.birth(firing, atom);
        sortByKey(order, keys);
      }
      return order;
    }
    random.shuffle(order, order.length);
    const priority = (firing: number) => this.field(firing, this.#shapes[rules[firing]].births);
    const ranked = this.#policy === "priority" && order.some((firing) => priority(firing) !== priority(order[0]));
    if (ranked) order.set(Array.from(order).sort((a, b) => priority(b) - priority(a) || 0));
    return order;
  }

  private birth(firing: number, atom: number): number {
    return atom < this.#shapes[this.rules.items[firing]].births ? this.field(firing, atom) : 0;
  }

  private field(firing: number, offset: number): number {
    return this.records[this.rules.items[firing]].items[this.places.items[firing] + offset];
  }
}

/** A firing that has lost has NaN for its priority. */
function dropLost(records: RealList, { width, births }: RoundRule): void {
  const { items, size } = records;
  let to = 0;
  for (let at = 0; at < size; at += width) {
    if (!Number.isNaN(items[at + births])) for (let i = 0; i < width; i++) items[to++] = items[at + i];
  }
  records.size = to;
}

function isOldestFirst({ items, size }: RealList, { width, births }: RoundRule): boolean {
  for (let at = width; at < size; at += width) {
    let atom = at;
    while (atom < at + births - 1 && items[atom] === items[atom - width]) atom++;
    if (items[atom] < items[atom - width]) return false;
  }
  return true;
}

function sortOldestFirst(records: RealList, shape: RoundRule): void {
  if (isOldestFirst(records, shape)) return;
  const { width, births } = shape;
  const { items } = records;
  const data = items.slice(0, records.size);
  const order = new Int32Array(data.length / width).map((_, firing) => firing);
  const keys = new Float64Array(order.length);
  for (let atom = births - 1; atom >= 0; atom--) {
    for (let firing = 0; firing < keys.length; firing++) keys[firing] = data[firing * width + atom];
    sortByKey(order, keys);
  }
  for (let firing = 0, to = 0; firing < order.length; firing++) {
    for (let i = 0; i < width; i++) items[to++] = data[order[firing] * width + i];
  }
}
