// Where the cost of an event must grow with the size of the world, and why.
import { readsElapsed } from "../../model/effects.ts";
import type { Diagnostic, Place } from "../../model/errors.ts";
import { children, contains, freeVariables } from "../../model/expressions.ts";
import type { Expr, Model, Rule } from "../../model/model.ts";
import type { StatementPlan } from "../plan/blocks.ts";
import { productsOf } from "../plan/clocks/direct-method.ts";
import { isDriven } from "../plan/clocks/rate-terms.ts";
import type { ExactSystemPlan } from "../plan/flows/exact.ts";
import { conditionsIn, type Join, joinOf, traitsOf } from "../plan/matching/join-plan.ts";
import { keeperOf } from "../plan/matching/reads.ts";
import {
  type Dependency,
  isMemo,
  type MaterializedView,
  type Memo,
  reachesAll,
  type Subject,
  type Watcher,
} from "../plan/matching/watchers.ts";
import { type Plan, type ProgramPlan, type RulePlan, walk } from "../plan/plan.ts";
import { changesOf } from "../plan/storage/changes.ts";
import { refOf, systemOf, turnsOver } from "../plan/storage/storage.ts";
import { isGlobal, isLocated, sides } from "../plan/terms.ts";

type Cost = Required<Pick<Diagnostic, "message" | "mend">>;

export const tableName = ({ schema, tables }: ProgramPlan, table: number): string =>
  schema.objects[table]?.name ?? (tables[table].kind === "unit" ? "world" : "key");

/** The watchers that a piece of a plan names or reads, and those that they read, but for systems of flows. Others may share them. */
export function watchersOf(plan: ProgramPlan, piece: unknown): Watcher[] {
  const ids = new Set<number | undefined>();
  const add = (read: Dependency) =>
    systemOf(plan, read.kind === "field" ? read.ref : read.index) ?? ids.add(keeperOf(plan, read));
  walk(piece, (node) => {
    const expr = node as Expr;
    if (expr.kind === "var") add({ kind: "global", index: expr.index });
    if (expr.kind === "field") add({ kind: "field", ref: refOf(expr) });
    for (const [key, id] of Object.entries(node)) if (["view", "weighted", "watcher"].includes(key)) ids.add(id);
  });
  for (const id of ids) for (const read of plan.watchers[id ?? -1]?.reads ?? []) add(read);
  return [...ids].flatMap((id) => plan.watchers[id ?? -1] ?? []).sort((a, b) => a.id - b.id);
}

/** What a read that reaches every root stands for, unless it is a switch that seldom flips or that only blocks do. */
function wideCause(model: Model, plan: ProgramPlan, read: Dependency): string | undefined {
  if (!reachesAll(read)) return undefined;
  if (read.kind === "field") return `a field of any ${tableName(plan, read.ref.table)}`;
  const global = plan.globals[read.index];
  switch (global.kind) {
    case "var":
      // A var that flows exactly changes for its readers only once a step of its system.
      return isDriven(global.watcher === undefined ? model : { ...model, flows: [] }, read.index)
        ? `the var ${plan.vars[read.index]}`
        : undefined;
    case "size":
      return turnsOver(plan, global.table) ? `the number of ${tableName(plan, global.table)} parts` : undefined;
    case "total":
      return `a total over all ${tableName(plan, (plan.watchers[global.watcher] as MaterializedView).table)} parts`;
    case "memo": {
      const { value, reads } = plan.watchers[global.watcher] as Memo;
      return value.type.kind === "bool" ? undefined : reads.map((inner) => wideCause(model, plan, inner)).find(Boolean);
    }
  }
}

function watcherCosts(model: Model, plan: ProgramPlan, watcher: Watcher): Cost[] {
  const { table, reads } = watcher;
  if (isMemo(watcher) && reads.some((read) => read.kind === "field")) {
    const message = "an aggregate is searched for anew whenever what it reads changes";
    return [
      { message, mend: "a count, sum, mean, min or max over one root is kept up to date; or keep the value in a var" },
    ];
  }
  const cause = reads.map((read) => wideCause(model, plan, read)).find(Boolean);
  if (table === undefined || plan.tables[table].kind === "unit" || !cause) return [];
  const mend =
    "what reads no atom is cheap as a factor of the rate, as a condition of its own, or alone on one side of a comparison with a field that never changes; join other patterns by a link or an equal field";
  return [{ message: `every ${tableName(plan, table)} is looked at again whenever ${cause} changes`, mend }];
}

/** The tables that a join goes through entirely. */
const scansOf = (plan: ProgramPlan, { steps }: Join) =>
  steps.flatMap(({ atom, access }) => (traitsOf(plan, access).reach === "all" ? [atom.object] : []));

function scansIn(plan: ProgramPlan, expr: Expr): number[] {
  return [
    ...(expr.kind === "aggregate" ? scansOf(plan, joinOf(expr)) : []),
    ...children(expr).flatMap((child) => scansIn(plan, child)),
  ];
}

/** For a condition that a value equals the least or the greatest of all, the table that those are of. */
function extremeIn(condition: Expr): number[] {
  return sides(condition).flatMap(([own, all]) =>
    !isGlobal(own) && isGlobal(all) && all.kind === "aggregate" && (all.op === "min" || all.op === "max")
      ? [all.pattern.atoms[0].object]
      : [],
  );
}

/** Why a rule's matches are listed, and what to do instead. */
function whyListed({ priority, timer }: Rule, conditions: readonly Expr[]): [string, string] {
  if (conditions.some((condition) => contains(condition, isLocated) && freeVariables(condition).size > 1)) {
    return [
      "a condition across its atoms reads a value that flows",
      'with "integrator split" and a "step", or in a stepped regime, such values change only once a step',
    ];
  }
  if (timer.kind === "rate" && !readsElapsed(timer.rate)) {
    return [
      "its rate is no sum of products of one factor for each root",
      "if it can be, write it as such a sum, with no negative term; or join the roots by a link, a distance or an equal field",
    ];
  }
  return [
    "each has a clock or a priority of its own",
    priority
      ? 'give one part the turn with "per", and have it choose the other with "prefer"'
      : 'with "per", one part has the clock and draws the others',
  ];
}

/** What makes a rule's events dearer as the world grows. */
export function ruleCosts(model: Model, plan: ProgramPlan, { index, clocks, firing }: RulePlan): Cost[] {
  const { completion, chance, rewrite } = firing;
  const costs = watchersOf(plan, [clocks, firing]).flatMap((watcher) => watcherCosts(model, plan, watcher));
  const note = (tables: readonly number[], what: string, mend: string) => {
    if (tables.length > 0) costs.push({ message: `${what} goes through every ${tableName(plan, tables[0])}`, mend });
  };
  const nearer = "reach the candidates by a link or an equal field";
  if (completion && !completion.drawable && !completion.semijoined)
    note(scansOf(plan, completion.join), "each completion", nearer);
  const values = [...rewrite.lets, ...rewrite.writes, ...rewrite.creations.flatMap(({ atom }) => atom.fields)].map(
    ({ value }) => value,
  );
  note(
    [...values, ...(chance ? [chance] : [])].flatMap((expr) => scansIn(plan, expr)),
    "each firing",
    nearer,
  );

  if (clocks.kind === "turns") {
    const { timer, own } = clocks;
    const searched =
      timer.kind === "rate" && timer.counted ? scansIn(plan, timer.counted.total) : scansOf(plan, own.join);
    note(searched, "each turn", 'with "per", an agent has one clock and draws its partner');
  } else {
    const isDirect = clocks.kind === "direct method";
    if (isDirect && firing.roots.length > 1 && productsOf(clocks).some(({ residual }) => residual.length > 0)) {
      const extremes = model.rules[index].pattern.conditions.flatMap(extremeIn);
      note(
        extremes,
        "only the least or the greatest part matches, so drawing a match",
        'have one clock with "per", and choose the part with "prefer"',
      );
    }
    const set = !isDirect ? clocks.set : "set" in clocks.terms[0] ? clocks.terms[0].set : undefined;
    const [why, instead] = whyListed(model.rules[index], set?.conditions ?? []);
    note(
      set?.listing?.flatMap(({ join }) => scansOf(plan, join)) ?? [],
      `its matches are listed, since ${why}, and each new part`,
      instead,
    );
  }
  return [...new Map(costs.map((cost) => [cost.message, cost])).values()];
}

/** What makes events dearer as the world grows, for a system of exact flows. */
export function systemCosts(model: Model, plan: ProgramPlan, system: ExactSystemPlan): Cost[] {
  const watcher = plan.watchers[system.watcher];
  if (system.kind === "per part") return watcherCosts(model, plan, watcher);
  const table = system.flows.flatMap(({ roots }) => roots.map(({ object }) => object))[0];
  const disturbs = (rule: Rule) => {
    const { created, deleted, written } = changesOf({ ...model, rules: [rule], flows: [], blocks: [] }, "dynamics");
    const comesOrGoes = (of: number) => created.has(of) || deleted.has(of);
    return watcher.reads.some((read) => {
      if (read.kind === "field") return written.has(`${read.ref.table} ${read.ref.field}`);
      const global = plan.globals[read.index];
      return global.kind === "size"
        ? comesOrGoes(global.table)
        : rule.assignments.some(({ target }) => target.kind === "var" && target.index === read.index);
    });
  };
  const rule = model.rules.find((each) => each.pattern.atoms.length > 0 && disturbs(each));
  if (table === undefined || !rule) return [];
  const message = `each firing of rule ${rule.name} restarts one coupled system over every ${tableName(plan, table)}`;
  return [
    {
      message,
      mend: 'with "integrator split" and a "step", it advances once a step, and rules see it change only then',
    },
  ];
}

/** The tables that a join, and the expressions within it, go through once for each part of the same table. */
function rescans(
  plan: ProgramPlan,
  own: readonly number[],
  exprs: readonly Expr[],
  outer: readonly number[],
): number[] {
  const within = (expr: Expr) =>
    rescans(plan, expr.kind === "aggregate" && expr.op !== "pick" ? scansOf(plan, joinOf(expr)) : [], children(expr), [
      ...outer,
      ...own,
    ]);
  return [...own.filter((table, i) => outer.includes(table) || own.indexOf(table) < i), ...exprs.flatMap(within)];
}

function quadratic(plan: ProgramPlan, place: Place | undefined, what: string, tables: readonly number[]): Diagnostic[] {
  const mend = "work out once what is the same for all, or join the two by a link or an equal field";
  const names = tables.slice(0, 1).map((table) => tableName(plan, table));
  return names.map((name) => ({
    place,
    message: `${slows(what)}: for each ${name} it goes through every ${name}`,
    mend,
  }));
}

function statementCosts(plan: ProgramPlan, body: readonly StatementPlan[], outer: readonly number[]): Diagnostic[] {
  return body.flatMap((statement) => {
    const check = (exprs: readonly Expr[], own: readonly number[] = []) =>
      quadratic(plan, statement.place, "this statement", rescans(plan, own, exprs, outer));
    switch (statement.kind) {
      case "for": {
        const { join, count } = statement;
        const scanned = count || scansOf(plan, join).length === 0 ? [] : join.steps.map(({ atom }) => atom.object);
        // With no condition every part that is gone through is wanted, as in making a matrix.
        const wasted = count || conditionsIn(join).length === 0 ? [] : check(conditionsIn(join), scansOf(plan, join));
        return [...wasted, ...statementCosts(plan, statement.body, [...outer, ...scanned])];
      }
      case "if":
        return [...check([statement.condition]), ...statementCosts(plan, [...statement.yes, ...statement.no], outer)];
      case "set":
        return check(statement.rewrite.writes.map(({ value }) => value));
      case "create":
        return check(statement.creations.flatMap(({ atom }) => atom.fields.map(({ value }) => value)));
      case "let":
        return check([statement.value]);
      default:
        return [];
    }
  });
}

/** How every warning of a growing cost begins, whether it is foreseen or measured. */
export const slows = (name: string): string => `${name} slows as the world grows`;

export function costWarnings(model: Model, { setup, dynamics }: Plan): Diagnostic[] {
  const warn = ({ name, place }: Subject, costs: readonly Cost[]) =>
    costs.map(({ message, mend }) => ({ place, message: `${slows(name)}: ${message}`, mend }));
  // A family of observables has one place.
  const columns = [...new Map(dynamics.observables.map((each) => [each.subject.place, each])).values()];
  return [
    ...dynamics.rules.flatMap((rule) => warn(rule.subject, ruleCosts(model, dynamics, rule))),
    ...dynamics.exactFlows.flatMap((system) => warn(system.flows[0].subject, systemCosts(model, dynamics, system))),
    ...dynamics.blocks.flatMap(({ subject, condition }) =>
      warn(
        subject,
        watchersOf(dynamics, condition).flatMap((each) => watcherCosts(model, dynamics, each)),
      ),
    ),
    ...[setup, dynamics].flatMap((plan) => plan.blocks.flatMap(({ body }) => statementCosts(plan, body, []))),
    ...columns.flatMap(({ subject, value }) =>
      quadratic(dynamics, subject.place, subject.name, rescans(dynamics, [], [value], [])),
    ),
  ];
}
