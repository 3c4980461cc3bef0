// The forms that range over the matches of a pattern.
import { BOOL, constant, INT, partOf, REAL } from "../../../model/expressions.ts";
import type { Aggregate, Expr } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { levelFault } from "../../../model/values/summaries.ts";
import { refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";
import { joiningObjects } from "./connection.ts";
import { pattern } from "./patterns.ts";
import { SUMMARIES } from "./sites.ts";

const OVER_TERMS = ["sum", "mean", "min", "max", "sd", "median", "quantile"] as const;
const OVER_MATCHES = ["count", "exists", "pick", "components"] as const;
export const AGGREGATES: readonly string[] = [...OVER_TERMS, ...OVER_MATCHES];

export function aggregateUsage(name: string): string {
  if (name === "components") return "write components(a: Object by Bond, ...), with the objects that join parts";
  return `write ${name}(${name === "quantile" ? "0.9, " : ""}p.x for p: Object)`;
}

function quantileLevel(written: Syntax.Expr, scope: NameScope): Expr {
  const level = scope.typed(written, REAL, "the level of a quantile");
  const fault = scope.reached && level.kind === "constant" && levelFault(level.value as number);
  return fault ? refuse(written.place, fault, "write 0.9 for the 90th percentile") : level;
}

export function over(syntax: Of<Syntax.Expr, "over">, scope: NameScope): Expr {
  const { callee, place } = syntax;
  const known = syntax.term ? OVER_TERMS : OVER_MATCHES;
  const name =
    known.find((each) => each === callee.text) ??
    refuse(
      place,
      `"${callee.text}" cannot range over a pattern like this`,
      didYouMean(callee.text, known, `use ${known.join(", ")}`),
    );
  if ((name === "quantile") !== (syntax.level !== undefined)) {
    refuse(
      place,
      `${name} takes ${syntax.level ? "nothing" : "a level from 0 to 1"} before its term`,
      aggregateUsage(name),
    );
  }
  scope.permit("state", place);
  for (const feature of ["pick", ...SUMMARIES] as const) if (feature === name) scope.permit(feature, place);
  const inner = scope.inner();
  const [matched, term, weight, level, through] = scope.report.all(
    () => pattern(syntax.pattern, inner),
    () => syntax.term && inner.typed(syntax.term, REAL, `the term of ${name}`),
    () => syntax.weight && inner.typed(syntax.weight, REAL, "a weight"),
    () => (name === "median" ? constant(0.5, REAL) : syntax.level && quantileLevel(syntax.level, scope)),
    () => syntax.through && joiningObjects(syntax.through, aggregateUsage(name), scope),
  );
  if (matched.atoms.length === 0) refuse(place, `${name} needs at least one atom`, "name an object");
  const op: Aggregate = name === "median" ? "quantile" : name;
  const ofTerm = term && (op === "sum" || op === "min" || op === "max" ? term.type : REAL);
  const type = ofTerm ?? (op === "exists" ? BOOL : op === "pick" ? partOf(matched.atoms[0].object) : INT);
  const options = {
    ...(term && { term }),
    ...(level && { level }),
    ...(weight && { weight }),
    ...(through && { through }),
  };
  return { kind: "aggregate", type, op, pattern: matched, ...options };
}
