// Holds the reference to the algebra: a rule's matches are those of its span, and a firing that passes the language's
// test of `unique` is the rewrite along it. That is slow, so the referee asks it of a sample of the models.
import { AlgebraError } from "../../../src/algebra/errors.ts";
import { isIsomorphic } from "../../../src/algebra/morphisms/isomorphism.ts";
import { rewrite, matches as spanMatches } from "../../../src/algebra/rewriting/rewrite.ts";
import { spanOf } from "../../../src/frontend/spans/span-of.ts";
import { Fault } from "../../../src/model/errors.ts";
import type { Expr, Model, Rule } from "../../../src/model/model.ts";
import { breaksUnique, commit, effectOf, howMany } from "../../../src/reference/effect.ts";
import { bind, type EvalScope, evaluate, matches } from "../../../src/reference/evaluate.ts";
import type { Ring } from "../../../src/reference/round.ts";
import { blockers, leftSide } from "../../../src/reference/rules.ts";
import { caught, insist, insistSame, json } from "./compare.ts";
import type { Tally } from "./tally.ts";

/** Ids that no checked rule uses. */
const FIRST_COPY = 1e6;

/**
 * The rule as this firing runs it. A span has a fixed shape, so each `N of` is unrolled and each link's `if` decided.
 * It has no `except` either, so there both sides copy everything.
 */
function specialised(rule: Rule, scope: EvalScope): Rule {
  const decided = (value: Expr): Expr =>
    value.type.kind === "part" && value.kind === "apply" && value.op === "if"
      ? decided(value.args[evaluate(value.args[0], scope) ? 1 : 2])
      : value;
  const withDecided = <T extends { value: Expr }>(each: T): T => ({ ...each, value: decided(each.value) });
  let id = FIRST_COPY;
  const creations = rule.creations.flatMap(({ atom, count }) =>
    Array.from({ length: howMany(count, scope) }, () => ({
      atom: { ...atom, id: count ? id++ : atom.id, fields: atom.fields.map(withDecided) },
    })),
  );
  return {
    ...rule,
    creations,
    assignments: rule.assignments.map(withDecided),
    clones: rule.clones?.map((clone) => ({ ...clone, except: [] })),
  };
}

/** The span's matches that meet its guards, by the births of the rule's atoms. */
function matchesOf({ span, atoms, guards }: ReturnType<typeof spanOf>, rule: Rule, scope: EvalScope) {
  const { instance, births } = scope.state;
  const found = [...spanMatches(span, instance)].map((match) => {
    const matched = atoms.map(({ object, row }) => births[object][match.components[object][row]]);
    return { match, matched };
  });
  return found.filter(({ matched }) =>
    guards.every((guard) => evaluate(guard, bind(scope, rule.pattern.atoms, matched))),
  );
}

export function compareWithAlgebra(model: Model, { rule: index, matched }: Ring, outer: EvalScope, tally: Tally): void {
  const written = model.rules[index];
  const { state } = outer;
  const scope = written.lets.reduce(
    (inner, { variable, value }) => bind(inner, [variable], [evaluate(value, inner)]),
    bind(outer, written.pattern.atoms, matched),
  );
  const rule = specialised(written, scope);
  const whole =
    written.clones?.some(({ except }) => except.length > 0) && caught(Fault, () => effectOf(rule, matched, outer));
  if (whole && (whole instanceof Fault || breaksUnique(state, whole)))
    return void tally.add("algebra: a clone needs its exceptions");
  const beside = spanOf({ ...model, rules: [rule] }, rule.name);
  // The span tests its guards last, so one that may fail can fail at a match that the rule never gets to.
  const theirs = caught(Fault, () => matchesOf(beside, rule, outer));
  const ours = caught(Fault, () =>
    matches(leftSide(rule), outer).filter((match) => blockers(rule, match, outer).length === 0),
  );
  if (theirs instanceof Fault || ours instanceof Fault) return void tally.add("algebra: a guard fails");

  // What rides beside the span is left out on both sides: vars, and fields that two atoms may share.
  const unstated = beside.assignments.filter(({ target }) => target.kind === "field");
  if (unstated.some(({ target }) => target.type.kind === "part"))
    return void tally.add("algebra: a link is in no span");
  const name = `${rule.name}(${matched.join()})`;
  insistSame(
    `the matches of ${rule.name} and of its span differ`,
    theirs.map((each) => each.matched.join()),
    ours.map((each) => each.join()),
  );
  const { match } = theirs.find((each) => each.matched.join() === matched.join()) as (typeof theirs)[number];
  const values = Object.fromEntries([...beside.values].map(([variable, value]) => [variable, evaluate(value, scope)]));
  const rewritten = caught(AlgebraError, () => rewrite(beside.span, state.instance, match, values));
  if (rewritten instanceof AlgebraError) {
    // Without its exceptions, a clone may reach a cycle of links.
    insist(
      whole && /infinite/.test(rewritten.message),
      () => `the span of ${name} does not rewrite: ${rewritten.message}`,
    );
    return void tally.add("algebra: a clone needs its exceptions");
  }
  const { result } = rewritten;
  const stated = { ...rule, assignments: rule.assignments.filter((each) => !unstated.includes(each)) };
  const { instance } = commit(model, state, effectOf(stated, matched, outer));
  insist(
    isIsomorphic(instance, result),
    () => `${name} gives ${json(instance.tables)}, and its span rewrites to ${json(result.tables)}`,
  );
  if (rule.clones) tally.add("algebra: a clone is its rewrite");
  if (rule.merges) tally.add("algebra: a merge is its rewrite");
  tally.add(
    unstated.length > 0
      ? "algebra: a firing is its rewrite, but for a shared field"
      : "algebra: a firing is its rewrite",
  );
}
