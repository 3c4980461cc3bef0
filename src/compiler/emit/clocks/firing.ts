// What happens when a clock rings: a completion, `chance`, `unique`, and then the change itself.

import { atomRef, conjuncts, freeVariables, patternExprs, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Rule } from "../../../model/model.ts";
import { show, showAtom } from "../../../model/show.ts";
import type { Basics } from "../../plan/clocks/plan.ts";
import { deletedAtoms } from "../../plan/matching/basis.ts";
import type { Completion } from "../../plan/matching/completion.ts";
import { conditionsOf, flatten } from "../../plan/matching/roots.ts";
import { factOf, signature } from "../../plan/matching/terms.ts";
import { ownerFactOf } from "../../plan/matching/watchers.ts";
import { EVENTS, type Reason, tallied } from "../../tally.ts";
import { bindPaths, type Context, namesOf, nextStream, subjectOf } from "../context.ts";
import { Effect, uniqueFault } from "../effect.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code } from "../js/code.ts";
import { complete, farthest, hurdlesOf } from "../matching/completion.ts";
import type { Drawn } from "../matching/eager.ts";

/** All that a firing reads once its clock has rung. */
function readWhenRung({ rule, completion }: Basics): Expr[] {
  return [
    ...(completion ? [...completion.rooted.conditions, ...completion.rooted.paths.values()] : []),
    ...[rule.choice?.value, rule.chance].flatMap((expr) => expr ?? []),
    ...rule.lets.map(({ value }) => value),
    ...rule.creations.flatMap(({ count, atom }) => [
      ...(count ? [count] : []),
      ...patternExprs({ atoms: [atom], conditions: [] }),
    ]),
    ...rule.assignments.flatMap(({ target, value }) => [target, value]),
    ...deletedAtoms(rule).map(atomRef),
  ];
}

const idsIn = (exprs: readonly Expr[]) => new Set(exprs.flatMap((expr) => [...freeVariables(expr)]));

/** The roots without which the rule cannot fire. */
export function neededRoots(plan: Basics): Set<number> {
  return idsIn(readWhenRung(plan).map((expr) => substitute(expr, plan.rooted.paths)));
}

/** What kept the best candidate from completing the match, for each hurdle in turn. */
function obstaclesOf({ model }: Context, rule: Rule, completion: Completion): string[] {
  const atomText = ({ id, object }: Atom) => {
    const written = rule.pattern.atoms.find((atom) => atom.id === id);
    return written ? showAtom(model, written) : model.schema.objects[object].name;
  };
  const text = (condition: Expr) => {
    const origin = completion.origins.get(condition);
    return origin && ("kind" in origin ? show(model, origin) : atomText(origin));
  };
  const hurdles = hurdlesOf(completion).map((hurdle) => {
    if (!("access" in hurdle)) return text(hurdle) ?? "a condition";
    const stated = rule.pattern.conditions
      .flatMap(conjuncts)
      .filter((c) => [...freeVariables(c)].join() === `${hurdle.atom.id}`);
    const filter = hurdle.access.kind === "bag" ? stated.map((condition) => show(model, condition)) : [];
    return atomText(hurdle.atom) + (filter.length > 0 ? ` where ${filter.join(" and ")}` : "");
  });
  return [...hurdles, "every weight is 0"];
}

export interface Attempt {
  readonly effect: Effect;
  readonly scope: Expressions;
  /** A statement that counts this firing, and logs it with L's parts and the list `born`. */
  fired(births: string): Code;
}

/**
 * Defines a function of the clock's roots. It returns if the firing is rejected, and otherwise runs `accepted`
 * with L's atoms named and the effect worked out. `wants` are atoms that `accepted` reads.
 */
export function defineAttempt(
  context: Context,
  plan: Basics,
  name: string,
  wants: readonly Expr[],
  accepted: (attempt: Attempt) => Code,
): string {
  const { g, writes, model } = context;
  const { rule, index, clock, rooted, completion } = plan;
  const { atoms } = rule.pattern;
  g.planner.subject = subjectOf(rule);
  const scope = new Expressions(g, "ring");
  const wanted = g.logs ? undefined : idsIn([...readWhenRung(plan), ...wants]);
  const named = (some: readonly Atom[], paths: ReadonlyMap<number, Expr>) =>
    some.filter(({ id }) => !wanted || wanted.has(id) || !paths.has(id));
  const reject = (reason: Reason, parts = atoms): Code => [
    `${tallied(index, reason)}++;`,
    g.logs && `H.rejected(${index}, "${reason}", ${g.birthsOf(parts)});`,
    "return;",
  ];
  const stated = conditionsOf(flatten(g.layout, rule.pattern));
  const isVacancy = (c: Expr) =>
    c.kind === "apply" && c.args[0].kind === "aggregate" && c.args[0].pattern.atoms.length === 1;
  const known = stated.flatMap(
    (c) => factOf(c) ?? ((isVacancy(c) && ownerFactOf(g.layout, g.planner.lower(c, "plain"))) || []),
  );
  const facts = new Map(known.map(({ of, value }) => [signature(of), value]));

  const completing = () => {
    if (!completion) return rest(scope);
    const first = g.unit.once(completion, () => context.obstacles.add(index, obstaclesOf(context, rule, completion)));
    const none = [farthest(scope, completion, "far"), `T[${first} + far]++;`, reject("no_completion", clock.atoms)];
    return complete(scope, completion, none, (whole) => [bindPaths(g, completion.rooted, wanted, whole), rest(whole)]);
  };
  const rest = (scope: Expressions) => {
    const effect = new Effect(writes, scope, {
      ...rule,
      deleted: deletedAtoms(rule),
      factOf: (of) => facts.get(signature(of)),
    });
    const fired = (births: string) => [
      `T[${EVENTS}]++;`,
      `${tallied(index, "fired")}++;`,
      g.logs && `H.fired(${index}, ${births}, born);`,
    ];
    return [
      rule.chance && [
        `const chance = ${scope.stated(rule.chance)};`,
        block(
          "if (!(chance >= 0 && chance <= 1))",
          g.fault("a chance must be from 0 to 1, and this one is {}", "chance"),
        ),
        block("if (R.uniform() >= chance)", reject("chance")),
      ],
      effect.evaluate,
      effect.checkUnique((link) =>
        rule.timer.kind === "immediate" ? uniqueFault(g, link) : [effect.discard, reject("unique")],
      ),
      accepted({ effect, scope, fired }),
    ];
  };
  const basis = named(clock.atoms, rooted.paths);
  const hasOwnStream = model.schedule.update === "events" || rule.timer.kind === "immediate";
  return g.unit.define(
    name,
    namesOf(rooted.roots),
    hasOwnStream && nextStream(context, index, rooted.roots[0]),
    bindPaths(g, rooted, wanted),
    g.guard(subjectOf(rule), basis, completing),
  );
}

/** A statement that fires a rule on its own, once its clock's roots are named. `settle` must follow. */
export function fire(context: Context, plan: Basics, drawn?: Drawn): string {
  const { g } = context;
  const name = `fire${plan.index}`;
  g.unit.once(name, () =>
    defineAttempt(context, plan, name, [], ({ effect, fired }) => [
      g.logs && `const matched = ${g.birthsOf(plan.rule.pattern.atoms)}, born = [];`,
      effect.commitAlone(drawn),
      fired("matched"),
    ]),
  );
  return `${name}(${namesOf(plan.rooted.roots).join(", ")});`;
}
