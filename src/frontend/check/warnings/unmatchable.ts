// Reasons why a rule has no match in any state. Each is certain, and none rests on the value of a param.
import type { Value } from "../../../algebra/csets/schema.ts";
import type { Diagnostic } from "../../../model/errors.ts";
import { atomRef, BOOL, conjuncts, equal, fieldOf, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Model, Rule } from "../../../model/model.ts";
import { type Constant, originOf } from "../../../model/origins.ts";
import { show, showAtom } from "../../../model/text/show.ts";
import { COMPARISONS, operate } from "../../../model/values/operators.ts";
import { shapeOf } from "../analysis/shapes.ts";
import { listed } from "../report.ts";
import type { CheckContext } from "../scope.ts";

const isFixed = (expr: Expr): expr is Constant => expr.kind === "constant" && !originOf(expr).tunable;

const statedBy = (atom: Atom, { schema }: Model): Expr[] =>
  atom.fields.map(({ field, value }) => equal(fieldOf(schema, atomRef(atom), field), value));

/** A condition read as a test of one expression against a fixed value. */
function asTest(condition: Expr): { subject: Expr; bound: Value; passes: (value: Value) => boolean } {
  if (condition.kind === "apply" && condition.op === "not") {
    const test = asTest(condition.args[0]);
    return { ...test, passes: (value) => !test.passes(value) };
  }
  if (condition.kind === "apply" && COMPARISONS.includes(condition.op)) {
    const { op, args } = condition;
    const fixed = args.find(isFixed);
    const subject = args.find((arg) => arg.kind !== "constant");
    if (fixed && subject) {
      const passes = (value: Value) =>
        operate(op, BOOL, args, (arg) => (arg === subject ? value : fixed.value)) === true;
      return { subject, bound: fixed.value, passes };
    }
  }
  return { subject: condition, bound: true, passes: (value) => value === true };
}

/** Enough values to pass the tests if any value does. */
function candidates({ type }: Expr, bounds: readonly Value[]): readonly Value[] {
  if (type.kind === "enum") return type.values;
  if (type.kind === "bool") return [true, false];
  if (type.kind === "string") return [...bounds, `${bounds.join("")} `];
  const sorted = (bounds as number[]).toSorted((a, b) => a - b);
  const around = (x: number, i: number) =>
    type.kind === "int" ? [Math.ceil(x) - 1, Math.floor(x), Math.floor(x) + 1] : [x, (x + (sorted[i + 1] ?? x)) / 2];
  return [-Infinity, Infinity, ...sorted.flatMap(around)];
}

function contradiction(facts: readonly Expr[], model: Model): Diagnostic | undefined {
  if (facts.some((fact) => isFixed(fact) && fact.value === false)) {
    return { message: "one of its conditions is always false", mend: "correct or remove that condition" };
  }
  const groups = new Map<string, (ReturnType<typeof asTest> & { fact: Expr })[]>();
  for (const fact of facts.filter(({ kind }) => kind !== "constant")) {
    const test = { ...asTest(fact), fact };
    const key = shapeOf(test.subject);
    groups.set(key, [...(groups.get(key) ?? []), test]);
  }
  for (const tests of groups.values()) {
    const values = candidates(
      tests[0].subject,
      tests.map(({ bound }) => bound),
    );
    if (values.some((value) => tests.every(({ passes }) => passes(value)))) continue;
    const message = `nothing satisfies ${listed(tests.map(({ fact }) => `"${show(model, fact)}"`))}`;
    return { message, mend: 'correct a condition, or join alternatives with "or"' };
  }
  return undefined;
}

/** An inner pattern ranges over the parts of L too. */
function forbidsItself({ pattern }: Rule, facts: readonly Expr[], model: Model): Diagnostic | undefined {
  const holds = new Set(facts.map((fact) => shapeOf(fact)));
  for (const condition of pattern.conditions) {
    const found = condition.kind === "apply" && condition.op === "not" ? condition.args[0] : undefined;
    if (found?.kind !== "aggregate" || found.pattern.atoms.length !== 1) continue;
    const [forbidden] = found.pattern.atoms;
    const asked = [...statedBy(forbidden, model), ...found.pattern.conditions];
    const implied = (fact: Expr) =>
      holds.has(shapeOf(fact)) ||
      (fact.kind === "apply" && fact.op === "==" && shapeOf(fact.args[0]) === shapeOf(fact.args[1]));
    const own = pattern.atoms.find(
      (atom) =>
        atom.object === forbidden.object &&
        asked.every((fact) => implied(substitute(fact, new Map([[forbidden.id, atomRef(atom)]])))),
    );
    if (!own) continue;
    return {
      message: `it forbids ${showAtom(model, forbidden)}, and its own ${showAtom(model, own)} is one`,
      mend: `to forbid only others, name both atoms and add "where other != ${own.name || "this"}"`,
    };
  }
  return undefined;
}

function sharesUniqueTarget({ pattern }: Rule, model: Model): Diagnostic | undefined {
  const taken = new Set<string>();
  for (const { object, fields } of pattern.overlap ? [] : pattern.atoms) {
    const { name, fields: declared } = model.schema.objects[object];
    for (const { field, value } of fields.filter(({ field }) => declared[field].unique)) {
      const key = `${object} ${field} ${shapeOf(value)}`;
      if (taken.has(key)) {
        const message = `two of its atoms point at ${show(model, value)} through ${name}.${declared[field].name}, which is unique`;
        return { message, mend: 'remove one of the atoms, or "unique"' };
      }
      taken.add(key);
    }
  }
  return undefined;
}

function alwaysDangles({ pattern, deleted, dangling, assignments }: Rule, model: Model): Diagnostic | undefined {
  if (dangling !== "block") return undefined;
  for (const atom of pattern.atoms.filter(({ id }) => !deleted.includes(id))) {
    for (const { field, value } of atom.fields) {
      if (value.kind !== "variable" || !deleted.includes(value.id)) continue;
      if (
        assignments.some(
          ({ target }) => target.kind === "field" && target.object === atom.object && target.field === field,
        )
      )
        continue;
      return {
        message: `it keeps ${showAtom(model, atom)}, which points at a part that it deletes under "dangling block"`,
        mend: 'delete that atom too, point its link elsewhere, or use "dangling cascade"',
      };
    }
  }
  return undefined;
}

function needsAbsentValue(facts: readonly Expr[], produced: ReadonlySet<Value>, model: Model): Diagnostic | undefined {
  for (const { subject, passes } of facts.flatMap(conjuncts).map(asTest)) {
    if ((subject.kind !== "field" && subject.kind !== "var") || subject.type.kind !== "enum") continue;
    const needed = subject.type.values.filter(passes);
    if (needed.some((value) => produced.has(value))) continue;
    const isUnnamed = subject.kind === "field" && subject.of.kind === "variable" && subject.of.name === "";
    const owner = isUnnamed && model.schema.objects[subject.object];
    return {
      message: `it needs ${owner ? `${owner.name}.${owner.fields[subject.field].name}` : show(model, subject)} to be ${listed(needed, "or")}, and nothing sets or creates that value`,
      mend: 'give it to some parts in "init", or correct the rule that should produce it',
    };
  }
  return undefined;
}

/** `made` holds the objects that can have parts and the enum values that can be stored, if that is known. */
export function whyNoMatch(
  rule: Rule,
  model: Model,
  made?: Pick<CheckContext, "created" | "produced">,
): Diagnostic | undefined {
  const { atoms, conditions } = rule.pattern;
  const absent = made && atoms.find(({ object }) => !made.created.has(object));
  if (absent) {
    const { name } = model.schema.objects[absent.object];
    return {
      message: `nothing creates a part of ${name}`,
      mend: `create some in "init", as in "create 10 of ${name}"`,
    };
  }
  const facts = [...atoms.flatMap((atom) => statedBy(atom, model)), ...conditions];
  return (
    contradiction(facts, model) ??
    (made && needsAbsentValue(facts, made.produced, model)) ??
    forbidsItself(rule, facts, model) ??
    sharesUniqueTarget(rule, model) ??
    alwaysDangles(rule, model)
  );
}
