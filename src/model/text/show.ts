// Checked expressions as text of the rule language, for messages and diagrams.
import type { Type, Value } from "../../algebra/csets/schema.ts";
import { FORMS } from "../../random/distributions.ts";
import { children, freeVariables, STRING } from "../expressions.ts";
import type { Atom, Distribution, Expr, Model, Pattern, Timer, Variable } from "../model.ts";
import { originOf } from "../origins.ts";
import type { Operator } from "../values/operators.ts";

type ModelNames = Pick<Model, "schema" | "vars">;

/** How tightly each form binds, loosest first. */
const LEVEL = { if: 0, or: 1, and: 2, not: 3, compare: 4, sum: 5, product: 6, negate: 7, power: 8, atom: 9 };

const INFIX: Partial<Record<Operator, number>> = {
  or: LEVEL.or,
  and: LEVEL.and,
  "==": LEVEL.compare,
  "!=": LEVEL.compare,
  "<": LEVEL.compare,
  "<=": LEVEL.compare,
  ">": LEVEL.compare,
  ">=": LEVEL.compare,
  "+": LEVEL.sum,
  "-": LEVEL.sum,
  "*": LEVEL.product,
  "/": LEVEL.product,
  "%": LEVEL.product,
};

export function showValue(value: Value, type: Type): string {
  return type.kind === "string" ? `"${String(value).replace(/["\\]/g, "\\$&")}"` : String(value);
}

class Printer {
  constructor(
    private readonly model: ModelNames,
    private readonly renamed: ReadonlyMap<number, string> = new Map(),
  ) {}

  expr(expr: Expr, least = LEVEL.if): string {
    const [text, level] = this.form(expr);
    return level < least ? `(${text})` : text;
  }

  atom(atom: Atom): string {
    const { name, fields } = this.model.schema.objects[atom.object];
    const stated = atom.fields.map(({ field, value }) => `${fields[field].name} = ${this.expr(value)}`).join(", ");
    const label = this.renamed.get(atom.id) ?? atom.name;
    return `${label && `${label}: `}${name}${stated && `(${stated})`}`;
  }

  pattern({ atoms, conditions }: Pattern): string {
    const where = conditions.map((c) => this.expr(c, conditions.length > 1 ? LEVEL.and : LEVEL.if)).join(" and ");
    return `${atoms.map((atom) => this.atom(atom)).join(", ")}${where && ` where ${where}`}`;
  }

  distribution({ form, args }: Distribution): string {
    const { family, parameters } = FORMS[form];
    return `${family}(${args.map((arg, i) => `${parameters[i]} = ${this.expr(arg)}`).join(", ")})`;
  }

  private name({ id, name }: Variable): string {
    return this.renamed.get(id) ?? (name || `_${id}`);
  }

  /** Writing a `let` out can put an outer variable under an inner one of the same name. */
  private under(binder: Expr, bound: readonly Variable[]): Printer {
    const outer = freeVariables(binder);
    const variables = (e: Expr): Variable[] => (e.kind === "variable" ? [e] : children(e).flatMap(variables));
    const read = variables(binder);
    const taken = new Set(read.filter(({ id }) => outer.has(id)).map((variable) => this.name(variable)));
    const renamed = new Map(this.renamed);
    for (const variable of bound.filter(({ id, name }) => name || read.some((other) => other.id === id))) {
      let name = this.name(variable);
      while (taken.has(name)) name += "_";
      taken.add(name);
      renamed.set(variable.id, name);
    }
    return new Printer(this.model, renamed);
  }

  private objects(indices: readonly number[]): string {
    return indices.map((object) => this.model.schema.objects[object].name).join(", ");
  }

  private call(name: string, args: readonly Expr[]): [string, number] {
    return [`${name}(${args.map((arg) => this.expr(arg)).join(", ")})`, LEVEL.atom];
  }

  private form(expr: Expr): [text: string, level: number] {
    switch (expr.kind) {
      case "constant": {
        const { written, date } = originOf(expr);
        if (written) return this.form(written);
        const text = expr.param ?? date ?? (expr.value === Math.PI ? "pi" : showValue(expr.value, expr.type));
        return [text, text.startsWith("-") ? LEVEL.negate : LEVEL.atom];
      }
      case "variable":
        return [this.name(expr), LEVEL.atom];
      case "var":
        return [this.model.vars[expr.index].name, LEVEL.atom];
      case "field": {
        const { name } = this.model.schema.objects[expr.object].fields[expr.field];
        return [`${this.expr(expr.of, LEVEL.atom)}.${name}`, LEVEL.atom];
      }
      case "apply":
        return this.operation(expr.op, expr.args);
      case "aggregate": {
        const inner = this.under(expr, expr.pattern.atoms);
        const pieces = [
          expr.level && `${this.expr(expr.level)},`,
          expr.term && `${inner.expr(expr.term)} for`,
          inner.pattern(expr.pattern),
          expr.weight && `weight ${inner.expr(expr.weight)}`,
          expr.through && `by ${this.objects(expr.through)}`,
        ];
        return [`${expr.op}(${pieces.filter(Boolean).join(" ")})`, LEVEL.atom];
      }
      case "bind": {
        const inner = this.under(expr, [expr.variable]);
        return [
          `(let ${inner.name(expr.variable)} = ${this.expr(expr.value)} in ${inner.expr(expr.body)})`,
          LEVEL.atom,
        ];
      }
      case "time":
      case "elapsed":
        return [expr.kind, LEVEL.atom];
      case "random":
        return this.call("random", []);
      case "draw":
        return [`draw(${this.distribution(expr.distribution)})`, LEVEL.atom];
      case "series": {
        const { file, column, interpolate, scale } = expr.series;
        const args = [
          showValue(file.path, STRING),
          column && `column = ${showValue(column, STRING)}`,
          interpolate && "interpolate = true",
          scale.unit !== 1 && `unit = ${scale.unit}`,
          scale.start !== 0 && `start = ${scale.start}`,
          file.columns && `columns = ${showValue(file.columns.join(", "), STRING)}`,
        ];
        return [`series(${args.filter(Boolean).join(", ")})`, LEVEL.atom];
      }
      case "delta":
        return this.call("delta", [expr.of]);
      case "component_size":
      case "connected": {
        const parts = children(expr).map((part) => this.expr(part));
        return [`${expr.kind}(${parts.join(", ")}, ${this.objects(expr.through)})`, LEVEL.atom];
      }
      case "function":
        return this.call("function", expr.args);
    }
  }

  private operation(op: Operator, args: readonly Expr[]): [text: string, level: number] {
    const [a, b, c] = args;
    if (op === "if") return [`if ${this.expr(a)} then ${this.expr(b)} else ${this.expr(c)}`, LEVEL.if];
    if (op === "birth" || op === "wrap") return this.form(a);
    if (op === "offset") return this.call(op, [a, b]);
    if (op === "distance")
      return this.call(
        op,
        [a, b].map((end) => (end.kind === "field" ? end.of : end)),
      );
    if (op === "not") return [`not ${this.expr(a, LEVEL.not)}`, LEVEL.not];
    if (op === "negate") return [`-${this.expr(a, LEVEL.power)}`, LEVEL.negate];
    if (op === "^") return [`${this.expr(a, LEVEL.atom)} ^ ${this.expr(b, LEVEL.negate)}`, LEVEL.power];
    const level = INFIX[op];
    if (level === undefined) return this.call(op, args);
    return [`${this.expr(a, level === LEVEL.compare ? level + 1 : level)} ${op} ${this.expr(b, level + 1)}`, level];
  }
}

/** Params are shown by name, arithmetic on them as it was written, and lets are written out. */
export const show = (model: ModelNames, expr: Expr): string => new Printer(model).expr(expr);

export const showAtom = (model: ModelNames, atom: Atom): string => new Printer(model).atom(atom);

export const showDistribution = (model: ModelNames, distribution: Distribution): string =>
  new Printer(model).distribution(distribution);

export function showTimer(model: ModelNames, timer: Timer): string {
  switch (timer.kind) {
    case "rate":
      return `ContinuousHazard(${show(model, timer.rate)})`;
    case "delay":
      return `DiscreteHazard(${show(model, timer.delay)})`;
    case "drawn": {
      const hazard = FORMS[timer.distribution.form].discrete ? "DiscreteHazard" : "ContinuousHazard";
      return `${hazard}(${showDistribution(model, timer.distribution)})`;
    }
    case "immediate":
      return "Immediate";
  }
}
