// Output columns, and the invariants that are tested beside them.
import type { Equation } from "../../../algebra/csets/schema.ts";
import type { Place } from "../../../model/errors.ts";
import {
  aggregate,
  all,
  BOOL,
  constant,
  contains,
  exists,
  freeVariables,
  INT,
  not,
  partOf,
  REAL,
} from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Expr, Model, Observable } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { FORMS, needsPositiveMean } from "../../../random/distributions.ts";
import { fold } from "../expressions/fold.ts";
import { conjunctsOf } from "../expressions/patterns.ts";
import { SITES, stateSite, timedSite } from "../expressions/sites.ts";
import { abandon, refuse } from "../report.ts";
import type { CheckContext } from "../scope.ts";
import { type Of, ofKind } from "../symbols.ts";
import { distribution, drawFrom } from "./definitions.ts";
import { atMember, indexRange, indicesOf, type PartLabels, TOO_MANY } from "./families.ts";

/** A column of this value, or of this draw as noise. */
function column(name: string, place: Place, value: Expr): Observable {
  if (value.kind !== "draw") return { name, place, value };
  const noise = value.distribution;
  if (!needsPositiveMean(FORMS[noise.form])) return { name, place, value, noise };
  const zero = constant(0, REAL);
  return { name, place, value: fold("if", REAL, [fold("==", BOOL, [noise.args[0], zero]), zero, value]), noise };
}

function columns(
  { name, family, value: syntax, noisy, place }: Of<Syntax.Declaration, "observe">,
  labels: PartLabels,
  context: CheckContext,
): Observable[] {
  const scope = context.scope(SITES.observable);
  const declared = indicesOf(family).map((each) => {
    const range = context.report.attempt(() => indexRange(each, labels, scope));
    return { range, variable: scope.declare(each.name, range?.type) };
  });
  const value = noisy ? drawFrom(distribution(syntax, scope, true)) : scope.expr(syntax);
  if (value.type.kind === "part")
    refuse(syntax.place, "a part cannot be an output column", "observe one of its attributes");
  const isAtom = (id: number) => !declared.some(({ variable }) => variable.id === id);
  if (contains(value, (e) => e.kind === "delta" && [...freeVariables(e)].some(isAtom))) {
    refuse(
      syntax.place,
      "delta may not read an atom from outside it",
      "put the whole sum inside, as in delta(sum(p.x for p: Object))",
    );
  }
  const indices = declared.map(({ range, variable }) => ({ ...(range ?? abandon()), variable }));
  if (indices.reduce((count, { members }) => count * members.length, 1) > LIMITS.observables)
    refuse(place, ...TOO_MANY);
  return indices
    .reduce(
      (made, index) =>
        made.flatMap((each) =>
          index.members.map((member) => ({
            name: `${each.name}_${member}`,
            value: atMember(each.value, index, member, place, context),
          })),
        ),
      [{ name: name.text, value }],
    )
    .map((each) => column(each.name, place, each.value));
}

export function observables(labels: PartLabels, context: CheckContext): Observable[] {
  const { declarations, report, expander } = context;
  const written = ofKind(declarations, "observe");
  if (written.length === 0) {
    return ofKind(declarations, "object").map(({ name, place }, object) => {
      context.symbols.used.add(name.text);
      const atom = { ...expander.variable(""), object, fields: [] };
      return { name: name.text, place, value: aggregate("count", INT, { atoms: [atom], conditions: [] }) };
    });
  }
  const taken = new Set(context.start ? ["time", "date"] : ["time"]);
  return report
    .sound(written, (declaration) => {
      const made = columns(declaration, labels, context);
      for (const { name, place } of made) {
        if (taken.has(name))
          refuse(declaration.name.place, `there is already a column "${name}"`, "rename one of them");
        if (taken.size > LIMITS.observables) report.halt({ place, message: TOO_MANY[0], mend: TOO_MANY[1] });
        taken.add(name);
      }
      return made;
    })
    .flat();
}

export type Invariant = Model["invariants"][number] & { readonly equations: readonly Equation[] };

function pathEquations(
  { name, object: written, claim, place }: Of<Syntax.Declaration, "equation">,
  context: CheckContext,
): Invariant {
  const object = context.symbols.object(written);
  const scope = context.scope(stateSite("an equation"));
  const variable = scope.declare(name, partOf(object));
  const claims = context.report.each(conjunctsOf(claim), (syntax) => {
    const refuseShape = () =>
      refuse(
        syntax.place,
        `an equation says that two paths of fields from "${name.text}" agree`,
        'write it like "e.inv.inv == e", or as an invariant',
      );
    const path = (expr: Expr): number[] => {
      if (expr.kind === "field") return [...path(expr.of), expr.field];
      return expr.kind === "variable" ? [] : refuseShape();
    };
    const expr = scope.typed(syntax, BOOL, "an equation");
    if (expr.kind !== "apply" || expr.op !== "==") return refuseShape();
    return { expr, equation: { object, left: path(expr.args[0]), right: path(expr.args[1]) } };
  });
  const broken = {
    atoms: [{ ...variable, object, fields: [] }],
    conditions: [not(all(claims.map(({ expr }) => expr)))],
  };
  return { place, condition: not(exists(broken)), equations: claims.map(({ equation }) => equation) };
}

export function invariant(syntax: Of<Syntax.Declaration, "invariant" | "equation">, context: CheckContext): Invariant {
  if (syntax.kind === "equation") return pathEquations(syntax, context);
  const condition = context.scope(timedSite("an invariant")).typed(syntax.value, BOOL, "an invariant");
  return { place: syntax.place, condition, equations: [] };
}
