// Writing out a let, a default or a family's column where it is used.
import type { Place } from "../../../model/errors.ts";
import { children, mapChildren } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Expr, Variable } from "../../../model/model.ts";
import { type Report, refuse } from "../report.ts";
import { fold } from "./fold.ts";

/** The depth that a pattern counts for, since walking one takes that much more of the stack. */
export const PATTERN_DEPTH = 6;

const sizes = new WeakMap<Expr, { nodes: number; depth: number }>();

function measure(expr: Expr): { nodes: number; depth: number } {
  const known = sizes.get(expr);
  if (known) return known;
  const size = { nodes: 1, depth: 1 };
  for (const { nodes, depth } of children(expr).map(measure)) {
    size.nodes += nodes;
    size.depth = Math.max(size.depth, depth + (expr.kind === "aggregate" ? PATTERN_DEPTH : 1));
  }
  sizes.set(expr, size);
  return size;
}

const SIMPLIFY = "keep part of it in a var or a field";

function refuseSize(place: Place): never {
  refuse(place, `with its lets written out, this expression has over ${LIMITS.expressionNodes} terms`, SIMPLIFY);
}

export function refuseDepth(place: Place): never {
  refuse(place, `with what it names written out, this is nested more than ${LIMITS.depth} deep`, SIMPLIFY);
}

export function withinLimits(expr: Expr, place: Place): Expr {
  const { nodes, depth } = measure(expr);
  if (nodes > LIMITS.expressionNodes) refuseSize(place);
  return depth > LIMITS.depth ? refuseDepth(place) : expr;
}

export class Expander {
  private variables = 0;
  private copied = 0;

  constructor(private readonly report: Report) {}

  variable(name: string): Variable {
    return { id: this.variables++, name };
  }

  /** A copy with `values` for its free variables and new ids for those it binds, folded again. */
  expand(template: Expr, place: Place, values: ReadonlyMap<number, Expr> = new Map()): Expr {
    const start = this.copied;
    const renamed = new Map<number, number>();
    const rename = <V extends Variable>(variable: V): V => ({
      ...variable,
      id: renamed.get(variable.id) ?? variable.id,
    });
    const copy = (expr: Expr): Expr => {
      if (++this.copied - start > LIMITS.expressionNodes) refuseSize(place);
      if (expr.kind === "variable") {
        const value = values.get(expr.id);
        return value ? copy(value) : rename(expr);
      }
      const bound = expr.kind === "aggregate" ? expr.pattern.atoms : expr.kind === "bind" ? [expr.variable] : [];
      for (const { id } of bound) renamed.set(id, this.variables++);
      const made = mapChildren(expr, copy);
      if (made.kind === "apply") return fold(made.op, made.type, made.args);
      if (made.kind === "bind") return { ...made, variable: rename(made.variable) };
      if (made.kind !== "aggregate") return made;
      return { ...made, pattern: { ...made.pattern, atoms: made.pattern.atoms.map(rename) } };
    };
    if (start > LIMITS.modelNodes) {
      const message = `with its lets written out, the model has over ${LIMITS.modelNodes} terms`;
      this.report.halt({ place, message, mend: SIMPLIFY });
    }
    return withinLimits(copy(template), place);
  }
}
