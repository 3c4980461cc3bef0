// What all rules have, whatever their clocks: the pattern that carries a clock, and what happens when one rings.
import type { Value } from "../../algebra/csets/schema.ts";
import { atomOf, mergesOf } from "../../model/cloning.ts";
import { effects, quantityOf } from "../../model/effects.ts";
import {
  atomRef,
  children,
  constant,
  exists,
  patternExprs,
  REAL,
  substitute,
  unequal,
} from "../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../../model/model.ts";
import { planCopies } from "./copies.ts";
import { deletedAtoms, splitBasis } from "./matching/basis.ts";
import { type CompletionPlan, planCompletion } from "./matching/completion.ts";
import { conditionsOf, findRoots, flatten, planPaths, planRoots, type Rooted } from "./matching/roots.ts";
import { semijoin } from "./matching/semijoin.ts";
import type { Planner } from "./planner.ts";
import { type Claim, planRewrite, type RewritePlan } from "./rewrite.ts";
import { type Definition, factOf, mayOverflow, relax, signature, variablesIn } from "./terms.ts";

export interface PlanOptions {
  /** Whether each firing and rejection is reported with its parts. It changes no trajectory. */
  readonly log?: boolean;
  /** Whether time and rechecks are counted for each rule. It changes no trajectory. */
  readonly profile?: boolean;
  /** Whether clocks will be handed over from a run of another program, and so need not start in order. */
  readonly resumed?: boolean;
  /** Whether each random delay keeps its age and its distribution, so that it can be drawn again. */
  readonly ages?: boolean;
}

/** A rule while it is being planned. */
export interface RuleHead {
  readonly planner: Planner;
  readonly options: PlanOptions;
  readonly rule: Rule;
  /** The pattern whose matches have clocks: L, or the basis. */
  readonly clock: Pattern;
  /** That pattern with its conditions relaxed, and the originals of those that this changed. */
  readonly rooted: Rooted;
  readonly checks: readonly Expr[];
  /** The rest of L, and how it is completed. */
  readonly rest?: Pattern;
  readonly completion?: CompletionPlan;
  /** The atoms that are read once a clock has rung. */
  readonly wanted: ReadonlySet<number>;
}

export interface FiringPlan {
  /** The roots of the clock's match, and those of its other atoms that are needed. */
  readonly roots: readonly Atom[];
  readonly paths: readonly Definition[];
  /** Conditions that matching has relaxed. They hold, unless they overflow now. */
  readonly checks: readonly Expr[];
  readonly completion?: CompletionPlan;
  readonly chance?: Expr;
  readonly priority?: Expr;
  readonly rewrite: RewritePlan;
}

/** That a basis has a completion. Weights that are all 0 are none. */
export function completable({ choice }: Rule, rest: Pattern): Expr {
  const weighs = choice?.kind === "weight" ? [unequal(choice.value, constant(0, REAL))] : [];
  return exists({ ...rest, conditions: [...rest.conditions, ...weighs] });
}

const originalsOf = (rule: Rule) => rule.clones?.map(({ of }) => atomOf(rule, of)) ?? [];
const exceptionsOf = ({ clones = [] }: Rule) => clones.flatMap(({ except }) => except.map(exists));

export const relaxed = (rooted: Rooted): Rooted => ({ ...rooted, conditions: rooted.conditions.map(relax) });

/** The atoms whose birth numbers order a rule's firings in a round. The first is the agent, which a conflict names. */
export function orderingAtoms(
  { layout }: Planner,
  { pattern, creations }: Rule,
  { log }: PlanOptions,
): readonly Atom[] {
  return log || creations.length > 0 || layout.model.schedule.conflict === "first"
    ? pattern.atoms
    : pattern.atoms.slice(0, 1);
}

export function planHead(planner: Planner, rule: Rule, options: PlanOptions): RuleHead {
  const { clock: stated, completion: rest } = splitBasis(planner.layout, rule);
  const needsCompletion = rule.timer.kind === "immediate" && rest;
  const joined = needsCompletion && rule.choice?.kind !== "weight" ? semijoin(planner, rest) : undefined;
  const { hasMatch, hasPartner } = joined ?? {};
  const clock = needsCompletion
    ? { ...stated, conditions: [...stated.conditions, hasMatch ?? completable(rule, rest)] }
    : stated;
  const wanted = variablesIn([
    ...(rest ? [exists(rest)] : []),
    ...[rule.choice?.value, rule.chance],
    ...rule.lets.map(({ value }) => value),
    ...rule.creations.flatMap(({ count, atom }) => [count, ...patternExprs({ atoms: [atom], conditions: [] })]),
    ...rule.assignments.flatMap(({ target, value }) => [target, value]),
    ...[...deletedAtoms(rule), ...mergesOf(rule).flatMap(({ from, into }) => [from, into]), ...originalsOf(rule)].map(
      atomRef,
    ),
    ...exceptionsOf(rule),
  ]);
  const named = new Set([
    ...wanted,
    ...variablesIn([rule.priority, ...orderingAtoms(planner, rule, options).map(atomRef)]),
  ]);
  const completion = rest && planCompletion(planner, rest, rule.choice, { rule, wanted: named, hasPartner });
  const exact = planRoots(planner, clock, "maintained");
  return {
    planner,
    options,
    rule,
    clock,
    rooted: relaxed(exact),
    checks: exact.conditions.filter(mayOverflow),
    rest,
    completion,
    wanted,
  };
}

/** The roots without which the rule cannot fire. */
export function neededRoots({ rooted, wanted, checks }: RuleHead): Set<number> {
  return new Set([...wanted, ...variablesIn([...checks, ...[...wanted].map((id) => rooted.paths.get(id))])]);
}

/** The values of fields that a match must have, and the unique targets that must be vacant or taken. */
function factsOf({ planner, rule }: RuleHead): Map<string, Value> {
  const { layout } = planner;
  const testsTarget = (c: Expr) =>
    c.kind === "apply" && c.args[0].kind === "aggregate" && findRoots(layout, c.args[0].pattern).roots.length === 0;
  const conditions = conditionsOf(flatten(layout, rule.pattern)).map((c) =>
    testsTarget(c) ? planner.lower(c, "firing") : c,
  );
  return new Map(conditions.flatMap((c) => factOf(c) ?? []).map(({ of, value }) => [signature(of), value]));
}

/** The priority by which a rule's firings are ordered when they tie, if the conflict policy asks. */
export function planPriority({ planner, rule: { priority } }: RuleHead): Expr | undefined {
  return priority && planner.layout.model.schedule.conflict === "priority"
    ? planner.lower(priority, "firing")
    : undefined;
}

/** All that a rule evaluates. The var on the left of `=` is not read. */
function expressionsOf({ pattern, lets, creations, assignments, timer, choice, chance, priority }: Rule): Expr[] {
  const timing =
    timer.kind === "rate"
      ? [timer.rate]
      : timer.kind === "delay"
        ? [timer.delay]
        : timer.kind === "drawn"
          ? timer.distribution.args
          : [];
  return [
    ...patternExprs({
      atoms: [...pattern.atoms, ...creations.map(({ atom }) => atom)],
      conditions: pattern.conditions,
    }),
    ...[...lets, ...assignments].map(({ value }) => value),
    ...assignments.flatMap(({ target }) => children(target)),
    ...[...timing, choice?.value, chance, priority, ...creations.map(({ count }) => count)].flatMap(
      (expr) => expr ?? [],
    ),
  ];
}

/** `inRounds` is whether it may fire together with others, and `drawn` the root that it has just drawn from each view. */
export function planFiring(head: RuleHead, inRounds: boolean, drawn?: ReadonlyMap<number, number>): FiringPlan {
  const { planner, options, rule, rooted, completion } = head;
  const lower = (expr?: Expr) => expr && planner.lower(expr, "firing");
  const { rewrite, mutations } = planRewrite(
    planner,
    { ...rule, rule, deleted: deletedAtoms(rule), copies: planCopies(planner, rule) },
    "firing",
    factsOf(head),
  );
  planner.rewrites.push({ mutations, roots: drawn });
  const ranks = inRounds ? [rule.priority, ...orderingAtoms(planner, rule, options).map(atomRef)] : [];
  const read = new Set(
    [...expressionsOf(rule), ...exceptionsOf(rule)].flatMap((expr) => [...effects(expr).quantities]),
  );
  const isRecord = ({ on, index, mode }: Claim) => {
    const target = on === "write" ? rule.assignments[index].target : undefined;
    return mode === "exclusive" && target?.kind === "var" && !read.has(quantityOf(target));
  };
  const claims = rewrite.claims.map((claim) => ({
    ...claim,
    mode: isRecord(claim) ? ("record" as const) : claim.mode,
    part: claim.part && substitute(claim.part, rooted.paths),
  }));
  return {
    roots: rooted.roots,
    paths: planPaths(planner, rooted, options.log ? undefined : new Set([...head.wanted, ...variablesIn(ranks)])),
    checks: head.checks.map((check) => planner.lower(check, "firing")),
    completion,
    chance: lower(rule.chance),
    priority: inRounds ? planPriority(head) : undefined,
    rewrite: { ...rewrite, claims: inRounds ? claims : [] },
  };
}
