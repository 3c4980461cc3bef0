// One generated program. No name or string of a model enters its text: all such things are passed in as constants.
import type { CellShape, Shape } from "../../../runtime/memory.ts";
import type { ColumnType } from "../../../runtime/structures/arrays.ts";
import { refill } from "../../../runtime/structures/constants.ts";
import type { Program } from "../../program.ts";
import {
  assign,
  block,
  type Code,
  call,
  type FunctionCode,
  type Js,
  js,
  type Name,
  named,
  print,
  run,
  textOf,
} from "./code.ts";
import { COMMON } from "./hoisting.ts";
import { declareAll, type ModuleVariable } from "./merging.ts";

/** In the text, `M` is the memory, `S` its store, `V` the vars, `H` the host, `R` its random stream and `T` its tally. */
export class Module {
  private readonly variables: ModuleVariable[] = [];
  private readonly rebinders = new Map<number, Code[]>();
  private readonly rederivers: Code[] = [];
  private readonly functions: FunctionCode[] = [];
  private readonly constants: unknown[] = [];
  private readonly made = new Map<unknown, unknown>();
  private readonly cells: CellShape[] = [];
  private readonly grows: (table: number) => boolean;
  private ints = 0;
  private reals = 0;
  private names = 0;

  constructor(grows: (table: number) => boolean) {
    this.grows = grows;
  }

  fresh(stem: string): Name {
    return named(stem, `_${this.names++}`);
  }

  /** What `make` gave the first time that this key was asked for. */
  once<T>(key: unknown, make: () => T): T {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as T;
  }

  constant(value: unknown): Name {
    const key = typeof value === "string" ? `constant ${value}` : value;
    return this.once(key, () => this.bind("k", js`K[${this.constants.push(value) - 1}]`));
  }

  /** A call of a function of the runtime. */
  call(callee: (...args: never[]) => unknown, ...args: Js[]): Js {
    return call(this.constant(callee), ...args);
  }

  // Scalars live in typed arrays, since a captured variable would box each real that it is given.
  int(): Js {
    return js`N[${this.ints++}]`;
  }

  real(): Js {
    return js`F[${this.reals++}]`;
  }

  /** A name for `value`. An array of a table that grows is read anew after each growth; all others are constants. */
  bind(stem: string, value: Js, table?: number): Name {
    const name = this.fresh(stem);
    const changes = table !== undefined && this.grows(table);
    this.variables.push({ name, value, changes });
    if (changes) (this.rebinders.get(table) ?? this.rebinders.set(table, []).get(table))?.push(assign(name, value));
    return name;
  }

  /** A name for arrays that linking works out from what never changes within a run. */
  derive(stem: string, value: Js): Name {
    const name = this.bind(stem, value);
    this.onRederive(js`if (!${this.call(refill, name, value)}) return false;`);
    return name;
  }

  onRederive(statement: Code): void {
    this.rederivers.push(statement);
  }

  /** An array by slot, in the program's memory. */
  column(stem: string, table: number, column: ColumnType): Name {
    return this.bind(stem, js`M.cells[${this.cells.push({ column, members: table }) - 1}]`, table);
  }

  /** A structure in the program's memory, which grows with the tables of its `members` and its `keys`. */
  structure(stem: string, make: () => object, members?: number, keys?: number): Name {
    return this.bind(stem, js`M.cells[${this.cells.push({ make, members, keys }) - 1}]`);
  }

  /** A statement that makes room for `count` more parts. */
  reserve(table: number, count: Js): Js {
    return js`if (M.reserve(${table}, ${count})) ${named("rebind", table)}();`;
  }

  /** A name of its own is made from a stem. */
  define(stemOrName: string | Name, parameters: readonly Js[], ...body: Code[]): Name {
    const name = typeof stemOrName === "string" ? this.fresh(stemOrName) : stemOrName;
    this.functions.push({ name, parameters, body });
    return name;
  }

  /** The function of this name, defined at its first use. Its body may use it. */
  shared(name: Name, parameters: readonly Js[], body: () => Code): Name {
    const key = `function ${textOf(name)}`;
    if (!this.made.has(key)) {
      this.made.set(key, name);
      this.define(name, parameters, body());
    }
    return name;
  }

  finish<Exports>(tables: Shape["tables"], exports: Record<keyof Exports, Js>): Program<Exports> {
    for (const [table, body] of this.rebinders) this.define(named("rebind", table), [], body);
    const rebind = this.define(
      "rebind",
      [],
      [...this.rebinders.keys()].map((table) => run(named("rebind", table))),
    );
    const rederive = this.define("rederive", [], this.rederivers, "return true;");
    const source = print([
      '"use strict";',
      js`const S = M.store, ${Object.entries(COMMON).map(([name, value]) => `${name} = ${value}, $${name} = ${name}`)};`,
      declareAll(this.variables, this.functions),
      block(
        "return",
        Object.entries<Js>({ ...exports, rebind, rederive }).map(([name, value]) => js`${name}: ${value},`),
      ),
    ]);
    const { constants, cells, ints, reals } = this;
    const link = new Function("K", "M", "H", source);
    return { source, shape: { tables, cells, ints, reals }, link: (memory, host) => link(constants, memory, host) };
  }
}
