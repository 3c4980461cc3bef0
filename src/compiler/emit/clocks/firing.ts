// What happens when a clock rings: a completion, `chance`, `unique`, and then the rewrite itself.
import type { RulePlan } from "../../plan/plan.ts";
import { EVENTS, type Reason } from "../../tally.ts";
import { nameOf, tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { type Code, define, type Js, js, type Name, named, run, when } from "../js/code.ts";
import { complete, farthest } from "../matching/completion.ts";
import { commitAlone } from "../rewrite/commit.ts";
import { EvaluatedRewrite } from "../rewrite/evaluation.ts";
import { checkUnique, uniqueFault } from "../rewrite/links.ts";
import { nextStream, type SamplerContext } from "./sampler.ts";

/** Statements that count a firing, and log it with the births of L's parts and the list `born`. */
export function countFiring({ emitter }: SamplerContext, { index }: RulePlan, births: Js): Code {
  return [
    js`T[${EVENTS}]++;`,
    js`${tallied(index, "fired")}++;`,
    emitter.logs && js`H.fired(${index}, ${births}, born);`,
  ];
}

/**
 * A call of a function of the clock's roots. That returns if the firing is rejected, and otherwise runs `accepted`
 * with L's atoms named and the rewrite worked out.
 */
export function attemptFiring(
  context: SamplerContext,
  rule: RulePlan,
  name: Name,
  accepted: (rewrite: EvaluatedRewrite, scope: Expressions) => Code,
): Js {
  const { emitter, writes } = context;
  const { index, atoms, firing, clocks } = rule;
  const { roots, paths, checks, completion, chance } = firing;
  const basis = atoms.slice(0, rule.basis);
  const reject = (reason: Reason, parts = atoms): Code => [
    js`${tallied(index, reason)}++;`,
    emitter.logs && js`H.rejected(${index}, "${reason}", ${emitter.birthsOf(parts)});`,
    "return;",
  ];
  const rest = (scope: Expressions) => {
    const rewrite = new EvaluatedRewrite(writes, scope, firing.rewrite);
    return [
      chance && [
        define("chance", scope.value(chance)),
        when(
          "!(chance >= 0 && chance <= 1)",
          emitter.fault("a chance must be from 0 to 1, and this one is {}", "chance"),
        ),
        when("!R.bernoulli(chance)", reject("chance")),
      ],
      rewrite.evaluate,
      checkUnique(rewrite, (link) =>
        clocks.kind === "immediate" ? uniqueFault(emitter, link) : [rewrite.discard, reject("unique")],
      ),
      accepted(rewrite, scope),
    ];
  };
  const body = () => {
    const scope = new Expressions(emitter);
    const none = completion && [
      farthest(scope, completion),
      js`T[${rule.obstacles} + far]++;`,
      reject("no_completion", basis),
    ];
    const known = new Set([...roots, ...paths.map(({ variable }) => variable)].map(({ id }) => id));
    const tests = checks.map((check) => js`${scope.value(check)};`);
    return [
      clocks.kind !== "turns" && nextStream(emitter, index, roots[0]),
      scope.defineAll(paths),
      emitter.guard(
        rule.subject,
        basis.filter(({ id }) => known.has(id)),
        tests,
        completion ? complete(scope, completion, none, rest) : rest(scope),
      ),
    ];
  };
  return run(emitter.module.shared(name, roots.map(nameOf), body), ...roots.map(nameOf));
}

/** A statement that fires a rule on its own, once its clock's roots are named. `settle` must follow. */
export function fireAlone(context: SamplerContext, rule: RulePlan): Js {
  const { emitter } = context;
  return attemptFiring(context, rule, named("fire", rule.index), (rewrite) => [
    emitter.logs && js`const matched = ${emitter.birthsOf(rule.atoms)}, born = [];`,
    commitAlone(rewrite),
    countFiring(context, rule, "matched"),
  ]);
}
