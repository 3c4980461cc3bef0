// The statements of a block.
import type { ObjectName, Spec, TargetOf } from "../../algebra/csets/types.ts";
import type { Place } from "../../model/errors.ts";
import type { Statement } from "../../model/syntax.ts";
import { Effects, WRITTEN } from "./effects.ts";
import type { FileOptions, TimedFileOptions } from "./expressions/data.ts";
import { byName, type Expr, type Operand } from "./expressions/expr.ts";
import { argumentsOf, named, written, writtenCondition } from "./expressions/node.ts";
import { CONTEXT, opened, type Selection } from "./expressions/query.ts";
import type { PartOf, Ref } from "./expressions/ref.ts";
import { caller } from "./place.ts";

/** The objects that have links `src` and `tgt` to V. */
export type EdgeOf<S extends Spec, V> = {
  [E in ObjectName<S>]: S[E] extends { readonly src: infer A; readonly tgt: infer B }
    ? [TargetOf<A>, TargetOf<B>] extends [V, V]
      ? E
      : never
    : never;
}[ObjectName<S>];

export interface GridOptions {
  readonly width: Operand<number>;
  readonly height: Operand<number>;
  /** 4 or 8. */
  readonly neighbours: Operand<number>;
  /** Default: false. */
  readonly wrap?: Operand<boolean>;
  /** Default: 1. */
  readonly radius?: Operand<number>;
}

/** Statements run in order, each seeing the last one's effect. */
export class BlockScope<S extends Spec, Defaults = never> extends Effects<S, Defaults, Statement> {
  /** A link left dangling is a run error, unless `cascade` deletes its owner too. */
  delete(part: PartOf<ObjectName<S>>, { cascade = false } = {}): void {
    const place = caller();
    this[WRITTEN].push({ kind: "delete", part: written(part, place), cascade, place });
  }

  /** For each match, oldest parts first. */
  forEach<O extends ObjectName<S>>(object: O, body: (part: Ref<S, O>) => void): void;
  forEach<Parts extends readonly unknown[]>(selection: Selection<S, Parts>, body: (...parts: Parts) => void): void;
  forEach(what: unknown, body: (...parts: never[]) => void): void {
    this.#loop({}, what, body, caller());
  }

  /** For that many matches drawn without replacement; all of them if there are fewer. */
  forSome<O extends ObjectName<S>>(count: Operand<number>, object: O, body: (part: Ref<S, O>) => void): void;
  forSome<Parts extends readonly unknown[]>(
    count: Operand<number>,
    selection: Selection<S, Parts>,
    body: (...parts: Parts) => void,
  ): void;
  forSome(count: Operand<number>, what: unknown, body: (...parts: never[]) => void): void {
    const place = caller();
    this.#loop({ count: written(count, place) }, what, body, place);
  }

  /** Runs the body that many times. */
  repeat(count: Operand<number>, body: () => void): void {
    const place = caller();
    const statements = this.#nested(body);
    this[WRITTEN].push({ kind: "for", count: written(count, place), pattern: { atoms: [] }, body: statements, place });
  }

  if(condition: Expr<boolean>, yes: () => void, no: () => void = () => {}): void {
    const place = caller();
    const branches = { yes: this.#nested(yes), no: this.#nested(no) };
    this[WRITTEN].push({ kind: "if", condition: writtenCondition(condition, place), ...branches, place });
  }

  /** Ends the run after this instant. */
  stop(): void {
    this[WRITTEN].push({ kind: "stop", place: caller() });
  }

  /** Creates the cells row by row, with `x` and `y` if they have them, and an edge to each neighbour. */
  grid<V extends ObjectName<S>>(vertex: V, edge: EdgeOf<S, V>, options: GridOptions): void {
    this.#build("grid", [byName(vertex), byName(edge)], options, caller());
  }

  erdosRenyi<V extends ObjectName<S>>(vertex: V, edge: EdgeOf<S, V>, options: { degree: Operand<number> }): void {
    this.#build("erdos_renyi", [byName(vertex), byName(edge)], options, caller());
  }

  barabasiAlbert<V extends ObjectName<S>>(vertex: V, edge: EdgeOf<S, V>, options: { m: Operand<number> }): void {
    this.#build("barabasi_albert", [byName(vertex), byName(edge)], options, caller());
  }

  wattsStrogatz<V extends ObjectName<S>>(
    vertex: V,
    edge: EdgeOf<S, V>,
    options: { degree: Operand<number>; rewire: Operand<number> },
  ): void {
    this.#build("watts_strogatz", [byName(vertex), byName(edge)], options, caller());
  }

  /** Reads an edge list or GraphML, by a path relative to the module that names it. */
  edges<V extends ObjectName<S>>(
    vertex: V,
    edge: EdgeOf<S, V>,
    file: Operand<string>,
    options: FileOptions & { directed?: Operand<boolean> } = {},
  ): void {
    this.#build("edges", [byName(vertex), byName(edge), file], options, caller());
  }

  /** One edge for each entry of a square matrix, from its row to its column. */
  matrix<V extends ObjectName<S>>(vertex: V, edge: EdgeOf<S, V>, file: Operand<string>): void {
    this.#build("matrix", [byName(vertex), byName(edge), file], {}, caller());
  }

  /** One part for each row of a file, by a path relative to the module that names it. */
  table(object: ObjectName<S>, file: Operand<string>, options: FileOptions = {}): void {
    this.#build("table", [byName(object), file], options, caller());
  }

  /** In `init`, plays a timed contact list as a network that changes. `duration` is in the time of the file. */
  contacts<V extends ObjectName<S>>(
    vertex: V,
    edge: EdgeOf<S, V>,
    file: Operand<string>,
    options: TimedFileOptions & { duration?: Operand<number>; directed?: Operand<boolean> } = {},
  ): void {
    this.#build("contacts", [byName(vertex), byName(edge), file], options, caller());
  }

  /** One part on each live cell of a Life pattern. It is centred, unless `x` and `y` place its top left corner. */
  rle(object: ObjectName<S>, file: Operand<string>, options: { x?: Operand<number>; y?: Operand<number> } = {}): void {
    this.#build("rle", [byName(object), file], options, caller());
  }

  #nested(write: () => void): Statement[] {
    const outer = this[WRITTEN];
    const body: Statement[] = [];
    this[WRITTEN] = body;
    write();
    this[WRITTEN] = outer;
    return body;
  }

  #loop(count: object, what: unknown, write: (...parts: never[]) => void, place: Place): void {
    const { pattern, parts } = opened(this[CONTEXT], what, undefined, place);
    const body = this.#nested(() => write(...parts));
    this[WRITTEN].push({ kind: "for", ...count, pattern, body, place });
  }

  #build(builder: string, values: readonly unknown[], options: object, place: Place): void {
    const args = argumentsOf(values, options, place);
    this[WRITTEN].push({ kind: "build", builder: named(builder, place), args, place });
  }
}
