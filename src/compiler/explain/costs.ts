// Where the cost of an event must grow with the size of the world, and why.

import type { Diagnostic, Place } from "../../model/errors.ts";
import { aggregate, children, INT } from "../../model/expressions.ts";
import type { Expr, Statement } from "../../model/model.ts";
import type { Compiled } from "../compile.ts";
import { subjectOf } from "../emit/context.ts";
import type { RulePlan } from "../plan/clocks/plan.ts";
import { isDriven } from "../plan/clocks/rate-terms.ts";
import { reachesAll } from "../plan/matching/reads.ts";
import type { Search } from "../plan/matching/search.ts";
import { isGlobal, sides } from "../plan/matching/terms.ts";
import type { Read, Subject, Watcher } from "../plan/matching/watchers.ts";
import type { TurnPlan } from "../plan/passes/turns.ts";
import type { Planner } from "../plan/planner.ts";
import type { Layout } from "../plan/storage/layout.ts";

export type Cost = Required<Pick<Diagnostic, "message" | "mend">>;

export const tableName = ({ model, tables }: Layout, table: number): string =>
  model.schema.objects[table]?.name ?? (tables[table].kind === "unit" ? "world" : "key");

/** Whether anything but a block can change this. */
function rulesChange({ model, globals }: Layout, read: Read): boolean {
  return read.kind === "field" || globals[read.index].kind !== "var" || isDriven(model, read.index);
}

/** What a read that reaches every root stands for, unless it is a switch that seldom flips. */
function wideCause(layout: Layout, read: Read): string | undefined {
  if (!reachesAll(read) || !rulesChange(layout, read)) return undefined;
  if (read.kind === "field") return `a field of any ${tableName(layout, read.ref.table)}`;
  const plan = layout.globals[read.index];
  switch (plan.kind) {
    case "var":
      return `the var ${layout.model.vars[read.index].name}`;
    case "size":
      return layout.turnsOver(plan.table) ? `the number of ${tableName(layout, plan.table)} parts` : undefined;
    case "total":
      return `a total over all ${tableName(layout, plan.view.table)} parts`;
    case "memo":
      return plan.memo.value.type.kind === "bool"
        ? undefined
        : plan.memo.reads.map((inner) => wideCause(layout, inner)).find((text) => text);
  }
}

function watcherCosts({ layout, memos }: Planner, { id, table, reads }: Watcher): Cost[] {
  const memo = memos.find((each) => each.id === id);
  if (memo && reads.some((read) => read.kind === "field")) {
    const message = "an aggregate over several roots is searched for anew whenever what it reads changes";
    return [{ message, mend: "aggregates over one root are kept up to date; or keep the value in a var" }];
  }
  const cause = reads.map((read) => wideCause(layout, read)).find((text) => text);
  if (table === undefined || layout.tables[table].kind === "unit" || !cause) return [];
  const message = `every ${tableName(layout, table)} is looked at again whenever ${cause} changes`;
  return [
    {
      message,
      mend: "what reads no atom is cheap as a factor of the rate, as a condition of its own, or alone on one side of a comparison with a field that never changes; join other patterns by a link or an equal field",
    },
  ];
}

/** The tables that are gone through whole, by a search or by the aggregates within an expression. */
const scansOf = ({ steps }: Search) =>
  steps.flatMap(({ atom, access }) => (access.kind === "scan" || access.kind === "bag" ? [atom.object] : []));

function scansIn(planner: Planner, expr: Expr): number[] {
  const own = expr.kind === "aggregate" ? scansOf(planner.searchOf(expr.pattern)) : [];
  return [...own, ...children(expr).flatMap((child) => scansIn(planner, child))];
}

/** For a condition that a value equals the least or the greatest of all, the table that those are of. */
function extremeIn(condition: Expr): number[] {
  return sides(condition).flatMap(([own, all]) =>
    !isGlobal(own) && isGlobal(all) && all.kind === "aggregate" && (all.op === "min" || all.op === "max")
      ? all.pattern.atoms.slice(0, 1).map(({ object }) => object)
      : [],
  );
}

function planCosts(planner: Planner, plan: RulePlan | TurnPlan): Cost[] {
  const { rule, completion } = plan;
  const costs: Cost[] = [];
  const note = (tables: readonly number[], what: string, mend: string) => {
    if (tables.length > 0)
      costs.push({ message: `${what} goes through every ${tableName(planner.layout, tables[0])}`, mend });
  };
  const nearer = "reach the candidates by a link or an equal field";
  if (completion && !completion.drawable) note(scansOf(completion.search), "each completion", nearer);
  const effects = [...rule.lets, ...rule.assignments, ...rule.creations.flatMap(({ atom }) => atom.fields)].map(
    ({ value }) => value,
  );
  const scanned = [...effects, ...(rule.chance ? [rule.chance] : [])].flatMap((expr) =>
    scansIn(planner, planner.lower(expr, "ring")),
  );
  note(scanned, "each firing", nearer);

  if ("turn" in plan) {
    const { turn, own } = plan;
    const searched = turn.kind === "rate" && turn.counted ? scansIn(planner, turn.counted.total) : scansOf(own.search);
    note(searched, "each turn", 'with "per", an agent has one clock and draws its partner');
    return costs;
  }
  const { clocks } = plan;
  const isTested =
    clocks.kind === "raced" && clocks.terms.some((term) => "product" in term && term.product.residual.length > 0);
  if (isTested && plan.rooted.roots.length > 1) {
    const extremes = plan.rooted.conditions.flatMap(extremeIn);
    note(
      extremes,
      "only the least or the greatest part matches, so drawing a match",
      'have one clock with "per", and choose the part with "prefer"',
    );
  }
  const set = clocks.kind !== "raced" ? clocks.set : "set" in clocks.terms[0] ? clocks.terms[0].set : undefined;
  const why =
    clocks.kind === "raced"
      ? "its rate is no sum of products of one factor for each root"
      : "each has a clock or a priority of its own";
  const listed = set?.listing?.flatMap(({ search }) => scansOf(search)) ?? [];
  const instead = rule.priority
    ? 'give one part the turn with "per", and have it choose the other with "prefer"'
    : 'with "per", one part has the clock and draws the others';
  note(listed, `its matches are listed, since ${why}, and each new part`, instead);
  return costs;
}

/** For each rule, what makes its events dearer as the world grows. */
export function costsOf({ planner, plans }: Compiled): Cost[][] {
  return plans.map((plan) => {
    const own = planner.watchers.filter(({ subject }) => subject.place === plan.rule.place);
    const costs = [...own.flatMap((watcher) => watcherCosts(planner, watcher)), ...planCosts(planner, plan)];
    return [...new Map(costs.map((cost) => [cost.message, cost])).values()];
  });
}

/** The tables that an expression goes through once for each part of the same table, within scans of `outer`. */
function rescansIn(planner: Planner, expr: Expr, outer: readonly number[]): number[] {
  const own = expr.kind === "aggregate" && expr.op !== "pick" ? scansOf(planner.searchOf(expr.pattern)) : [];
  const again = own.filter((table, i) => outer.includes(table) || own.indexOf(table) < i);
  return [...again, ...children(expr).flatMap((child) => rescansIn(planner, child, [...outer, ...own]))];
}

function quadratic({ layout }: Planner, place: Place, what: string, tables: readonly number[]): Diagnostic[] {
  return tables.slice(0, 1).map((table) => {
    const name = tableName(layout, table);
    const message = `${what} slows as the world grows: for each ${name} it goes through every ${name}`;
    return {
      place,
      message,
      mend: "work out once what is the same for all, or join the two by a link or an equal field",
    };
  });
}

function statementCosts(planner: Planner, body: readonly Statement[], outer: readonly number[]): Diagnostic[] {
  return body.flatMap((statement) => {
    const lowered = (expr: Expr) => planner.lower(expr, "plain");
    const check = (exprs: readonly Expr[]) => checkLowered(exprs.map(lowered));
    const checkLowered = (exprs: readonly Expr[]) =>
      quadratic(
        planner,
        statement.place,
        "this statement",
        exprs.flatMap((expr) => rescansIn(planner, expr, outer)),
      );
    switch (statement.kind) {
      case "for": {
        const { roots, conditions } = planner.rooted(statement.pattern, "plain");
        const pattern = { atoms: roots, conditions: conditions.map(lowered), overlap: true };
        const listing = aggregate("count", INT, pattern);
        const whole = statement.count || scansOf(planner.searchOf(pattern)).length === 0 ? [] : roots;
        return [
          // With no condition every part that is gone through is wanted, as in making a matrix.
          ...(statement.count || conditions.length === 0 ? [] : checkLowered([listing])),
          ...statementCosts(planner, statement.body, [...outer, ...whole.map(({ object }) => object)]),
        ];
      }
      case "if":
        return [
          ...check([statement.condition]),
          ...statementCosts(planner, [...statement.yes, ...statement.no], outer),
        ];
      case "set":
        return check(statement.assignments.map(({ value }) => value));
      case "create":
        return check(statement.creations.flatMap(({ atom }) => atom.fields.map(({ value }) => value)));
      case "let":
        return check([statement.value]);
      default:
        return [];
    }
  });
}

export function costWarnings(compiled: Compiled): Diagnostic[] {
  const { planner, plans } = compiled;
  const { blocks, observables } = planner.layout.model;
  const warn = ({ name, place }: Subject, costs: readonly Cost[]) =>
    costs.map(({ message, mend }) => ({ place, message: `${name} slows as the world grows: ${message}`, mend }));
  const conditions = planner.watchers.filter(({ subject }) => blocks.some(({ place }) => place === subject.place));
  // A family of observables has one place.
  const columns = [...new Map(observables.map((observable) => [observable.place, observable])).values()];
  return [
    ...costsOf(compiled).flatMap((costs, index) => warn(subjectOf(plans[index].rule), costs)),
    ...conditions.flatMap((watcher) => warn(watcher.subject, watcherCosts(planner, watcher))),
    ...blocks.flatMap(({ body }) => statementCosts(planner, body, [])),
    ...columns.flatMap(({ name, place, value }) =>
      quadratic(planner, place, `observable ${name}`, rescansIn(planner, planner.lower(value, "observed"), [])),
    ),
  ];
}
