// The state in typed arrays. A part is a slot of its table, from 1; slot 0 stands for no part.
import type { Schema, Type, Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { type Column, type ColumnType, IntList, widen } from "./structures/arrays.ts";
import { sortByKey } from "./structures/sort.ts";

export function columnType(type: Type): ColumnType {
  if (type.kind === "int" || type.kind === "real") return Float64Array;
  return type.kind === "bool" || (type.kind === "enum" && type.values.length <= 256) ? Uint8Array : Int32Array;
}

const FIRST_CAPACITY = 8;

export class Table {
  /** What the table holds, for the message when there are too many. */
  readonly holds: string;
  readonly limit: number;
  size = 0;
  /** The highest slot ever used. */
  top = 0;
  capacity = FIRST_CAPACITY;
  /** Birth numbers; 0 in an empty slot. */
  births = new Float64Array(FIRST_CAPACITY);
  readonly columns: Column[];
  free = new IntList();
  /** Slots emptied in this step, which nothing may reuse until it is whole. */
  held = new IntList();

  constructor(holds: string, limit: number, types: readonly Type[] = []) {
    this.holds = holds;
    this.limit = limit;
    this.columns = types.map((type) => new (columnType(type))(FIRST_CAPACITY));
  }

  /** Makes room for `count` more parts. Returns whether the columns were replaced. */
  reserve(count: number): boolean {
    if (this.size + count > this.limit) {
      throw new Fault(`there would be more than ${this.limit.toLocaleString("en")} ${this.holds}`);
    }
    const needed = this.top + 1 + count - this.free.size;
    if (needed <= this.capacity) return false;
    const most = this.limit + 1 + this.held.size;
    this.capacity = Math.max(needed, Math.min(2 * this.capacity, most));
    this.births = widen(this.births, this.capacity);
    for (const [field, column] of this.columns.entries()) this.columns[field] = widen(column, this.capacity);
    return true;
  }

  /** Takes on the parts of a table that has no gaps. Its arrays are shared until `detach`. */
  share({ size, top, capacity, births, columns }: Table): void {
    Object.assign(this, { size, top, capacity, births });
    Object.assign(this.columns, columns);
  }

  /** Replaces the arrays with copies of its own. */
  detach(): void {
    this.births = this.births.slice();
    for (const [field, column] of this.columns.entries()) this.columns[field] = column.slice();
  }

  release(): void {
    while (this.held.size > 0) this.free.push(this.held.pop());
  }

  /** The slots in use, oldest first. */
  parts(): Int32Array {
    const slots = new Int32Array(this.size);
    for (let slot = 1, i = 0; slot <= this.top; slot++) if (this.births[slot] !== 0) slots[i++] = slot;
    sortByKey(slots, this.births);
    return slots;
  }
}

/** Values as numbers: bools are 0 and 1, enums count from 0, and each distinct string has a code. */
export class Codes {
  strings: string[];
  private index: Map<string, number> | undefined;

  constructor(strings: readonly string[] = [""]) {
    this.strings = [...strings];
  }

  encode(type: Type, value: Value): number {
    if (typeof value !== "string") return Number(value);
    if (type.kind === "enum") return type.values.indexOf(value);
    this.index ??= new Map(this.strings.map((text, code) => [text, code]));
    let code = this.index.get(value);
    if (code === undefined) {
      if (this.strings.length >= LIMITS.strings) {
        throw new Fault(`there would be more than ${LIMITS.strings.toLocaleString("en")} different strings`);
      }
      code = this.strings.push(value) - 1;
      this.index.set(value, code);
    }
    return code;
  }

  decode(type: Type, code: number): Value {
    if (type.kind === "bool") return code !== 0;
    if (type.kind === "enum") return type.values[code];
    return type.kind === "string" ? this.strings[code] : code;
  }
}

export class Store {
  tables: Table[];
  vars: Float64Array;
  /** The last birth number given out. */
  born = 0;
  codes: Codes;

  constructor(schema: Schema, vars: readonly number[], codes: Codes) {
    this.tables = schema.objects.map(({ name, fields }) => {
      const types = fields.map(({ type }) => type);
      return new Table(`parts of ${name}`, LIMITS.parts, types);
    });
    this.vars = new Float64Array(vars);
    this.codes = codes;
  }

  get parts(): number {
    return this.tables.reduce((total, { size }) => total + size, 0);
  }

  /** Whether there are more parts than a processor's own cache is likely to hold. */
  outgrowsCache(): boolean {
    return this.parts > 2 ** 17;
  }
}
