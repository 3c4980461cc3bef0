// The state of a linked program as a list of fields, made once, by which it is saved and loaded many times.
import type { TablePlan } from "../../compiler/plan/storage/storage.ts";
import { isTypedArray, type TypedArray } from "../../formats/states/packing.ts";
import type { Memory } from "../../runtime/memory.ts";
import type { Store } from "../../runtime/store.ts";
import type { Column } from "../../runtime/structures/arrays.ts";
import { type Image, imageOf, overwrite } from "../checkpoints/image.ts";

/** A field that points to a listed structure, by its number. */
class StructureRef {
  constructor(readonly index: number) {}
}

/** One value for each field of a layout. */
export type SavedState = (Image | StructureRef)[];

type Holder = Record<string | number, unknown>;

/** About what an array and a field take beyond their contents, in bytes. */
const OVERHEAD = { array: 400, field: 16 };

const fits = (target: unknown, source: TypedArray): target is TypedArray =>
  isTypedArray(target) && target.length === source.length && target.constructor === source.constructor;

const isStructure = (value: unknown): value is object =>
  typeof value === "object" &&
  value !== null &&
  !isTypedArray(value) &&
  !Array.isArray(value) &&
  !(value instanceof Map);

/** Without `contents`, only what lies on the JavaScript heap. */
export function bytesOf(value: unknown, contents: boolean): number {
  if (isTypedArray(value)) return OVERHEAD.array + (contents ? value.byteLength : 0);
  if (typeof value !== "object" || value === null) return OVERHEAD.field;
  return Object.values(value).reduce((sum: number, item) => sum + bytesOf(item, contents), OVERHEAD.field);
}

/**
 * All of a store that linking may turn into constants of the program, such as the packed rows of a network. Stores
 * that agree in these can share one linked program.
 */
export function constantsOf(store: Store, plans: readonly TablePlan[]): Column[] {
  return store.tables.flatMap(({ births, columns, top }, table) => {
    const { grows, mortal, fields } = plans[table];
    if (grows) return [];
    const arrays = [births, ...columns.filter((_, field) => !fields[field].varies)];
    return [Int32Array.of(top), ...arrays.map((array) => (mortal ? array.slice() : array))];
  });
}

export class StateLayout {
  private readonly holders: Holder[] = [];
  private readonly keys: (string | number)[] = [];
  private readonly structures: object[] = [];
  private readonly refs = new Map<unknown, StructureRef>();

  /** Memories of one shape have the same layout until they are linked. What never changes is left out. */
  constructor(memory: Memory, plans: readonly TablePlan[], extra: Column[]) {
    const { store, tables, cells } = memory;
    for (const [index, table] of tables.entries()) {
      const { grows, mortal, fields } = plans[index];
      const turnsOver = grows || mortal || index >= store.tables.length;
      if (turnsOver) this.list(table, ["size", "top", "capacity", "births", "free", "held"]);
      this.list(
        table.columns,
        [...table.columns.keys()].filter((field) => turnsOver || fields[field].varies),
      );
    }
    this.list(store, ["vars", "born"]);
    this.list(memory, ["ints", "reals"]);
    for (const [index, cell] of cells.entries()) {
      if (isTypedArray(cell)) this.list(cells, [index]);
      else this.enter(cell);
    }
    this.list(extra, [...extra.keys()]);
  }

  /** The arrays of `into` are used again where they fit. */
  save(into: SavedState): void {
    const { holders, keys } = this;
    // An array that began with numbers would turn them all into floats, and with them the fields that they go back to.
    while (into.length < keys.length) into.push(undefined);
    for (let i = 0; i < keys.length; i++) {
      const value = holders[i][keys[i]];
      if (typeof value !== "object") into[i] = value as Image;
      else if (!isTypedArray(value)) into[i] = this.refs.get(value) ?? imageOf(value, new Set(), true);
      else {
        const old = into[i];
        if (!fits(old, value)) into[i] = value.slice();
        else if (value.length > 0) old.set(value);
      }
    }
  }

  /** Returns whether any array was replaced, and not just written over. */
  load(from: SavedState): boolean {
    const { holders, keys } = this;
    let replaced = false;
    for (let i = 0; i < keys.length; i++) {
      const old = holders[i][keys[i]];
      let value: unknown = from[i];
      if (value instanceof StructureRef) value = this.structures[value.index];
      else if (isTypedArray(value) && fits(old, value)) {
        if (value.length > 0) old.set(value);
        continue;
      } else if (typeof value === "object") {
        value = overwrite(this.refs.has(old) ? undefined : old, value as Image);
        replaced ||= value !== old;
      }
      if (value !== old) holders[i][keys[i]] = value;
    }
    return replaced;
  }

  private list(holder: object, keys: readonly (string | number)[]): void {
    for (const key of keys) {
      const value = (holder as Holder)[key];
      if (typeof value === "function") continue;
      this.holders.push(holder as Holder);
      this.keys.push(key);
      if (isStructure(value)) this.enter(value);
    }
  }

  private enter(structure: object): void {
    if (this.refs.has(structure)) return;
    this.refs.set(structure, new StructureRef(this.structures.push(structure) - 1));
    this.list(structure, Object.keys(structure));
  }
}
