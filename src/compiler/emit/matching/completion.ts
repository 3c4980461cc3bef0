// Completes a match of a rule's basis.
import { atomRef } from "../../../model/expressions.ts";
import { type CompletionPlan, testsOf } from "../../plan/matching/completion.ts";
import { nameOf } from "../emitter.ts";
import type { Expressions } from "../expressions.ts";
import { assign, block, type Code, define, js, uses, when } from "../js/code.ts";
import { drawOnce, eachMatch, tryDraws } from "./join.ts";
import { Projections } from "./projections.ts";

/** Statements that find one completion and go on with `then`, or else run `none`, which must not fall through. */
export function complete(
  scope: Expressions,
  completion: CompletionPlan,
  none: Code,
  then: (scope: Expressions) => Code,
): Code {
  const { roots, paths, join, choice, drawable, certain, weighted } = completion;
  const { emitter } = scope;
  const { module } = emitter;
  const [label, seen, top] = ["complete", "seen", "top"].map((stem) => module.fresh(stem));
  const projections = new Projections(emitter, join.steps);
  const after = scope.projecting(projections);
  const rest = [after.defineAll(paths), then(after)];
  const live = roots
    .filter((root) => uses(rest, nameOf(root)))
    .map((root) => ({ name: nameOf(root), link: atomRef(root) }));
  const kept = [...live, ...projections.links].map(({ name, link }) => ({
    name,
    link,
    chosen: module.fresh("chosen"),
  }));
  const take = (inner: Expressions) => kept.map(({ chosen, link }) => assign(chosen, inner.value(link)));
  const preference = (inner: Expressions) =>
    choice?.kind === "prefer" && [
      define("value", inner.value(choice.value)),
      when("value !== value", emitter.fault("prefer gives NaN")),
    ];
  // Reservoir sampling: each match replaces the one that is kept with its share of all that have been seen.
  const consider = (inner: Expressions): Code => {
    const takeUniformly = block(js`if (++${seen} === 1 || R.uniform() * ${seen} < 1)`, take(inner));
    if (!choice) return takeUniformly;
    if (choice.kind === "prefer") {
      return [
        preference(inner),
        js`if (value > ${top}) { ${top} = value; ${seen} = 0; }`,
        when(js`value === ${top}`, takeUniformly),
      ];
    }
    return [
      define("value", inner.value(choice.value)),
      when(
        "!(value >= 0 && value < Infinity)",
        emitter.fault("a weight must be finite and not negative, and this one is {}", "value"),
      ),
      block(js`if (value > 0 && R.uniform() * (${seen} += value) < value)`, take(inner)),
    ];
  };
  const drawn =
    weighted === undefined
      ? join
      : { ...join, steps: [{ ...join.steps[0], access: { kind: "view", view: weighted } as const }] };
  const found = (inner: Expressions) => [preference(inner), take(inner), js`break ${label};`];
  const search = certain
    ? [drawOnce(scope, join, found), none]
    : [
        drawable && tryDraws(scope, drawn, found, weighted !== undefined),
        js`let ${seen} = 0, ${top} = -Infinity;`,
        eachMatch(scope, join, consider),
        when(js`${seen} === 0`, none),
      ];
  return [
    kept.map(({ chosen }) => js`let ${chosen} = 0;`),
    block(js`${label}:`, search),
    kept.map(({ name, chosen }) => define(name, chosen)),
    rest,
  ];
}

/** Statements that set `far` to the number of tests that the best candidate passes. */
export function farthest(scope: Expressions, { join, certain }: CompletionPlan): Code {
  // What stops a certain draw is that there is no candidate.
  const nested = (certain ? [] : testsOf(join)).reduceRight((inner: Code, test, index) => {
    const body = [js`if (far <= ${index}) far = ${index + 1};`, inner];
    return "access" in test
      ? eachMatch(scope, { before: [], steps: [{ ...test, conditions: [] }], after: [] }, body)
      : when(scope.value(test), body);
  }, []);
  return ["let far = 0;", nested];
}
