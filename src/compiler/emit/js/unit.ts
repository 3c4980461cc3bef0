// One generated program. Its text holds only our own names and numbers: all else is passed in.

import type { CellShape, Memory, Shape } from "../../../runtime/memory.ts";
import type { Table } from "../../../runtime/store.ts";
import type { ColumnType } from "../../../runtime/structures/arrays.ts";
import { block, type Code, print } from "./code.ts";
import { type Definition, declareAll, type NamedValue } from "./sharing.ts";

export interface Program<Exports, Host> {
  readonly source: string;
  readonly shape: Shape;
  /** The program's functions, working on this memory. */
  link(memory: Memory, host: Host): Exports;
}

/** In the text, `M` is the memory, `H` the host, `R` its random stream, `T` its tally, and `N` and `F` hold ints and reals. */
export class Unit {
  private readonly bindings: NamedValue[] = [];
  private readonly rebindings = new Map<number, Code[]>();
  private readonly functions: Definition[] = [];
  private readonly constants = new Map<unknown, string>();
  private readonly made = new Map<unknown, unknown>();
  private readonly cells: CellShape[] = [];
  private readonly grows: (table: number) => boolean;
  private ints = 0;
  private reals = 0;
  private names = 0;

  constructor(grows: (table: number) => boolean) {
    this.grows = grows;
  }

  fresh(prefix: string): string {
    return `${prefix}_${this.names++}`;
  }

  /** What `make` gave the first time that this key was asked for. */
  once<T>(key: unknown, make: () => T): T {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as T;
  }

  constant(value: unknown): string {
    let name = this.constants.get(value);
    if (!name) {
      name = this.bind("k", `K[${this.constants.size}]`);
      this.constants.set(value, name);
    }
    return name;
  }

  // Scalars live in typed arrays, since a captured variable would box each real that it is given.
  int(): string {
    return `N[${this.ints++}]`;
  }

  real(): string {
    return `F[${this.reals++}]`;
  }

  /** A name for `value`. An array of a table that grows is read anew after each growth; all others are constants. */
  bind(prefix: string, value: string, table?: number): string {
    const name = this.fresh(prefix);
    const changes = table !== undefined && this.grows(table);
    this.bindings.push({ name, value, changes });
    if (changes) this.rebindings.set(table, [this.rebindings.get(table), `${name} = ${value};`]);
    return name;
  }

  column(prefix: string, table: number, column: ColumnType): string {
    return this.bind(prefix, `M.cells[${this.cells.push({ column, members: table }) - 1}]`, table);
  }

  structure(prefix: string, make: (tables: readonly Table[]) => object, members?: number, keys?: number): string {
    return this.bind(prefix, `M.cells[${this.cells.push({ make, members, keys }) - 1}]`);
  }

  /** A statement that makes room for `count` more parts. */
  reserve(table: number, count: string): string {
    return `if (M.reserve(${table}, ${count})) rebind${table}();`;
  }

  define(name: string, parameters: readonly string[], ...body: Code[]): string {
    this.functions.push({ name, parameters, body });
    return name;
  }

  /** The function of this name, defined at its first use. Its body may use it. */
  shared(name: string, parameters: readonly string[], body: () => Code): string {
    if (!this.made.has(name)) {
      this.made.set(name, name);
      this.define(name, parameters, body());
    }
    return name;
  }

  finish<Exports, Host>(tables: Shape["tables"], exports: Record<keyof Exports, string>): Program<Exports, Host> {
    const rebinders = [...this.rebindings].map(([table, body]) => ({ name: `rebind${table}`, parameters: [], body }));
    const source = print([
      '"use strict";',
      "const N = M.ints, F = M.reals, S = M.store, V = S.vars, R = H.random, T = H.tally;",
      declareAll(this.bindings, [...rebinders, ...this.functions]),
      block(
        "return",
        Object.entries(exports).map(([name, value]) => `${name}: ${value},`),
      ),
    ]);
    const constants = [...this.constants.keys()];
    const link = new Function("K", "M", "H", source);
    return {
      source,
      shape: { tables, cells: this.cells, ints: this.ints, reals: this.reals },
      link: (memory, host) => link(constants, memory, host),
    };
  }
}
