// A partial instance that grows as a pattern is read into it.
import { admits, type Part, tabulate } from "../../algebra/csets/cset.ts";
import { toPartial } from "../../algebra/csets/partial.ts";
import type { Schema } from "../../algebra/csets/schema.ts";
import { sameTerm, type Term, type Variable, variable } from "../../algebra/csets/terms.ts";
import type { CSet } from "../../algebra/csets/types.ts";
import { atomRef, equal, fieldOf, objectOf } from "../../model/expressions.ts";
import type { Atom, Expr, Pattern } from "../../model/model.ts";

export type OutlineRow = (Term | undefined)[];

/** The partial instance with these rows for each object. */
export const instanceOf = (schema: Schema, rows: readonly (readonly OutlineRow[])[]): CSet =>
  toPartial(tabulate(schema, rows, (cells, _, field) => cells[field]));

export class Outline {
  constructor(
    readonly schema: Schema,
    /** For each object, row and field. */
    public rows: OutlineRow[][] = schema.objects.map(() => []),
    /** The parts that atoms and lets stand for, by id. */
    readonly named = new Map<number, Part>(),
    /** Whether a link may be followed to a new row of this object. */
    private readonly admitsRow: (object: number) => boolean = () => true,
    private readonly variables = { made: 0 },
  ) {}

  /** A copy to grow, into which any link may be followed. */
  extended(): Outline {
    return new Outline(this.schema, structuredClone(this.rows), new Map(this.named), undefined, this.variables);
  }

  instance(): CSet {
    return instanceOf(this.schema, this.rows);
  }

  add(object: number): Part {
    return { object, row: this.rows[object].push([]) - 1 };
  }

  declare({ id, object }: Atom): Part {
    const part = this.add(object);
    this.named.set(id, part);
    return part;
  }

  cells({ object, row }: Part): OutlineRow {
    return this.rows[object][row];
  }

  variable(after: string): Variable {
    return variable(`${after}_${++this.variables.made}`);
  }

  /** The part at the end of a path of links. One that is not yet there gets a row, which may coincide with any other. */
  reach(expr: Expr, admitsLast = this.admitsRow): Part | undefined {
    if (expr.kind === "variable") return this.named.get(expr.id);
    const owner = expr.kind === "field" && this.reach(expr.of);
    if (!owner) return undefined;
    const object = objectOf(expr);
    const cells = this.cells(owner);
    if (cells[expr.field] === undefined && !admitsLast(object)) return undefined;
    cells[expr.field] ??= this.add(object).row;
    return { object, row: cells[expr.field] as number };
  }

  /** Gives what `step` does, and undoes its changes if that is nothing. */
  attempt<T>(step: () => T | undefined | false): T | undefined {
    const before = structuredClone(this.rows);
    const result = step();
    if (!result) this.rows = before;
    return result || undefined;
  }

  /** States the pattern's fields and equalities, and gives the conditions that an instance cannot state. */
  read({ atoms, conditions }: Pattern): Expr[] {
    const fields = atoms.flatMap((atom) =>
      atom.fields.map(({ field, value }) => equal(fieldOf(this.schema, atomRef(atom), field), value)),
    );
    const all = [...fields, ...conditions];
    // Links to atoms go first, so that a path through one ends at that atom.
    const isDirect = (condition: Expr) =>
      condition.kind === "apply" && condition.args.some(({ kind }) => kind === "variable");
    const ordered = [...all.filter(isDirect), ...all.filter((condition) => !isDirect(condition))];
    const stated = ordered.filter((condition) => {
      if (condition.kind !== "apply" || condition.op !== "==") return false;
      const [a, b] = condition.args;
      return this.attempt(() => this.state(a, b)) ?? this.attempt(() => this.state(b, a));
    });
    return all.filter((condition) => !stated.includes(condition));
  }

  private state(target: Expr, value: Expr): boolean {
    const owner = target.kind === "field" && this.reach(target.of);
    if (!owner) return false;
    const term = this.termOf(value, target);
    if (term === undefined) return false;
    const cells = this.cells(owner);
    cells[target.field] ??= term;
    return sameTerm(cells[target.field] as Term, term);
  }

  private termOf(value: Expr, { type }: Expr): Term | undefined {
    if (type.kind === "part") return this.reach(value)?.row;
    if (value.kind === "constant")
      return admits(type, value.value) && !Number.isNaN(value.value) ? value.value : undefined;
    // Reals share no variable, since NaN is not equal to itself.
    const owner = value.kind === "field" && type.kind !== "real" && value.type.kind !== "real" && this.reach(value.of);
    if (!owner) return undefined;
    const cells = this.cells(owner);
    cells[value.field] ??= this.variable(this.schema.objects[value.object].fields[value.field].name);
    return cells[value.field];
  }
}
