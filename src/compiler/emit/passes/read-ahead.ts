// Turns in a random order miss the cache at each link that they follow, one miss after another. Reading the same
// places for many agents first, with nothing that waits on a value, lets the misses overlap. It changes nothing.

import { children, substitute } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type { Search } from "../../plan/matching/search.ts";
import { cannotFail } from "../../plan/matching/terms.ts";
import { isOwn } from "../../plan/matching/watchers.ts";
import type { TurnPlan } from "../../plan/passes/turns.ts";
import type { Planner } from "../../plan/planner.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, when } from "../js/code.ts";
import { allOf } from "../matching/search.ts";
import { canProject, projectionOf, spanOf } from "../storage/rows.ts";

/** A part that a turn comes to, with the fields that it reads there and where each leads. */
interface Stop {
  readonly fields: Map<number, Stop>;
}

const newStop = (): Stop => ({ fields: new Map() });

function follow(from: Stop, field: number): Stop {
  const to = from.fields.get(field) ?? newStop();
  from.fields.set(field, to);
  return to;
}

const covers = (a: Stop | undefined, b: Stop): boolean =>
  a !== undefined && [...b.fields].every(([field, next]) => covers(a.fields.get(field), next));

/** A link of the agent that a rule points at another part. */
interface Move {
  readonly field: number;
  readonly to: Stop;
}

/** Adds what one rule reads to the stops that begin at `agent`. Effects count only if most matches have them. */
function trace(planner: Planner, { rule, agent, own, turn, completion }: TurnPlan, start: Stop): Move[] {
  const { layout } = planner;
  const stops = new Map([[agent.id, start]]);
  const search = ({ before, steps, after }: Search) => {
    for (const { atom, access } of steps) {
      if (access.kind === "hop") stops.set(atom.id, follow(visit(access.from), access.via.field));
    }
    [...before, ...steps.flatMap(({ conditions }) => conditions), ...after].forEach(visit);
  };
  const visit = (expr: Expr): Stop => {
    if (expr.kind === "variable") return stops.get(expr.id) ?? newStop();
    if (expr.kind === "field") return follow(visit(expr.of), expr.field);
    if (expr.kind !== "aggregate") children(expr).forEach(visit);
    else {
      search(planner.searchOf(expr.pattern));
      if (expr.term) visit(expr.term);
    }
    return newStop();
  };
  if (turn.kind === "rate" && turn.counted) visit(turn.counted.total);
  else search(own.search);
  if (turn.kind !== "every turn" || rule.chance) return [];

  if (completion) search(completion.search);
  const reach = (expr: Expr) => {
    const whole = substitute(substitute(expr, completion?.rooted.paths ?? new Map()), own.rooted.paths);
    return whole.kind === "field" ? visit(whole) : newStop();
  };
  return rule.assignments.flatMap(({ target, op, value }) => {
    const to = reach(value);
    if (op !== "=") reach(target);
    if (target.kind !== "field" || target.type.kind !== "part") return [];
    const from = reach(target);
    const inverse = layout.inverse({ table: target.object, field: target.field });
    if (inverse) for (const stop of [from, to]) follow(stop, inverse.field);
    return from === start.fields.get(target.field) ? [{ field: target.field, to }] : [];
  });
}

/** Statements that fold into `seen` what is read at a stop and beyond. Of a row, its two ends stand for all. */
function touch(g: Emitter, table: number, part: string, { fields }: Stop): Code {
  const { layout, unit } = g;
  const onward = (ref: FieldRef, target: string, next: Stop): Code => {
    if (next.fields.size === 0) return `seen ^= ${target};`;
    const name = unit.fresh("p");
    return [`const ${name} = ${target};`, touch(g, layout.target(ref), name, next)];
  };
  return [...fields].map(([field, next]) => {
    const ref = { table, field };
    if (layout.plan(ref).kind === "owner" && next.fields.size === 0) return `seen ^= ${g.owned(ref, part)};`;
    if (layout.plan(ref).kind !== "sources") return onward(ref, g.read(ref, part), next);
    if (!g.isPacked(ref) || next.fields.size === 0) return `seen ^= ${g.read(ref, part)};`;
    const sources = layout.target(ref);
    const span = spanOf(g, ref, part);
    const isProjected = (link: number) => canProject(g, ref, link);
    const links = [...next.fields].filter(([link]) => link !== layout.reverse(ref).field);
    const [first] = links.filter(([link]) => isProjected(link)).map(([link]) => projectionOf(g, ref, link));
    const size = unit.fresh("size");
    const ends = ["0", `${size} - 1`].map((place) =>
      links.map(([link, beyond]) => {
        if (!isProjected(link))
          return touch(g, sources, span.at(`${span.first} + ${place}`), { fields: new Map([[link, beyond]]) });
        const { row, at } = projectionOf(g, ref, link);
        return onward({ table: sources, field: link }, at(part, row(part), place), beyond);
      }),
    );
    return [`const ${size} = ${first ? first.size(first.row(part)) : span.size};`, when(`${size} > 0`, ends)];
  });
}

/** Statements that fold into `seen` what a turn of these rules is likely to read for the agent in `slot`. */
export function touchAll(g: Emitter, plans: readonly TurnPlan[], slot: string): Code {
  const { planner, layout } = g;
  const table = plans[0].agent.object;
  const always = newStop();
  const traced = plans.map((plan) => {
    const guards = plan.own.search.before.filter(
      (condition) => isOwn(layout, condition) && cannotFail(layout, condition),
    );
    const start = guards.length > 0 ? newStop() : always;
    return { plan, guards, start, moves: trace(planner, plan, start) };
  });
  // The rules after a move read the same fields at the new place.
  for (const { field, to } of traced.flatMap(({ moves }) => moves)) {
    const there = layout.target({ table, field });
    for (const read of always.fields.get(field)?.fields.keys() ?? []) {
      if (!g.isPacked({ table: there, field: read })) follow(to, read);
    }
  }
  const scope = new Expressions(g, "maintained");
  return [
    layout.tables[table].mortal && `seen ^= ${g.births(table)}[${slot}];`,
    touch(g, table, slot, always),
    traced.map(
      ({ plan, guards, start }) =>
        !covers(always, start) &&
        block("", `const ${nameOf(plan.agent)} = ${slot};`, when(allOf(scope, guards), touch(g, table, slot, start))),
    ),
  ];
}
