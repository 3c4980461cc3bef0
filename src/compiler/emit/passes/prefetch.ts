// Software prefetching. Turns in a random order miss the cache at each link that they follow, one miss after another.
// Reading the same places for many agents first, with nothing that waits on a value, lets the misses overlap.
import { effects, isTotal } from "../../../model/effects.ts";
import { children } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { conditionsIn, type Join, joinOf } from "../../plan/matching/join-plan.ts";
import type { TurnClocks } from "../../plan/passes/turns.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { backOf, type FieldRef, fieldAt, isPacked, refOf, type Storage, targetOf } from "../../plan/storage/storage.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, define, type Js, js, when } from "../js/code.ts";
import { allOf } from "../matching/join.ts";
import { canProject } from "../storage/rows.ts";
import { readField } from "../storage/structures.ts";

/** The fields that a turn reads of a part, each with what it reads where that leads. */
type ReadTree = Map<number, ReadTree>;

const follow = (from: ReadTree, field: number) =>
  from.get(field) ?? (from.set(field, new Map()).get(field) as ReadTree);

const covers = (a: ReadTree | undefined, b: ReadTree): boolean =>
  a !== undefined && [...b].every(([field, next]) => covers(a.get(field), next));

/**
 * Adds what one rule reads to the agent's tree. Writes count only if most matches have them. Gives the links of the
 * agent that the rule points at other parts.
 */
function trace(storage: Storage, { clocks: { agent, own, timer }, firing }: RulePlan<TurnClocks>, start: ReadTree) {
  const trees = new Map([[agent.id, start]]);
  const paths = new Map(
    [...own.paths, ...(firing.completion?.paths ?? [])].map(({ variable, value }) => [variable.id, value]),
  );
  const search = (join: Join) => {
    for (const { atom, access } of join.steps)
      if (access.kind === "hop") trees.set(atom.id, follow(visit(access.from), access.via.field));
    conditionsIn(join).forEach(visit);
  };
  const visit = (expr: Expr): ReadTree => {
    if (expr.kind === "variable")
      return trees.get(expr.id) ?? (paths.has(expr.id) ? visit(paths.get(expr.id) as Expr) : new Map());
    if (expr.kind === "field") return follow(visit(expr.of), expr.field);
    if (expr.kind === "aggregate") search(joinOf(expr));
    (expr.kind !== "aggregate" ? children(expr) : expr.term ? [expr.term] : []).forEach(visit);
    return new Map();
  };
  if (timer.kind === "rate" && timer.counted) visit(timer.counted.total);
  else search(own.join);
  if (timer.kind !== "every turn" || firing.chance) return [];

  if (firing.completion) search(firing.completion.join);
  const reach = (expr: Expr) =>
    expr.kind === "field" || (expr.kind === "variable" && paths.has(expr.id)) ? visit(expr) : new Map();
  return firing.rewrite.writes.flatMap(({ target, op, value }) => {
    const to = reach(value);
    if (op !== "=") reach(target);
    if (target.kind !== "field" || target.type.kind !== "part") return [];
    const from = reach(target);
    const { inverse } = fieldAt(storage, refOf(target));
    if (inverse) for (const tree of [from, to]) follow(tree, inverse.field);
    return from === start.get(target.field) ? [{ field: target.field, to }] : [];
  });
}

/** Statements that fold into `seen` all that a tree reads from `part`. Of a packed row, only the two ends are read. */
function readAll(emitter: Emitter, table: number, part: Js, tree: ReadTree): Code {
  const { plan, module } = emitter;
  const onward = (ref: FieldRef, target: Js, next: ReadTree): Code => {
    if (next.size === 0) return js`seen ^= ${target};`;
    const name = module.fresh("p");
    return [define(name, target), readAll(emitter, targetOf(plan, ref), name, next)];
  };
  return [...tree].map(([field, next]) => {
    const ref = { table, field };
    if (fieldAt(plan, ref).kind !== "preimage") return onward(ref, readField(emitter, ref, part), next);
    if (!isPacked(plan, ref) || next.size === 0) return js`seen ^= ${emitter.read(ref, part)};`;
    const members = targetOf(plan, ref);
    const links = [...next].filter(([link]) => link !== backOf(plan, ref).field);
    return links.map(([link, beyond]) => {
      const isProjected = canProject(emitter, ref, link);
      const [row, size] = [emitter.preimage(ref, part, isProjected ? link : undefined), module.fresh("size")];
      const ends = [0, js`${size} - 1`].map((place) =>
        isProjected
          ? onward({ table: members, field: link }, row.at(place), beyond)
          : readAll(emitter, members, row.at(place), new Map([[link, beyond]])),
      );
      return [js`const ${row.names}, ${size} = ${row.size};`, when(js`${size} > 0`, ends)];
    });
  });
}

/** Statements that fold into `seen` what a turn of these rules is likely to read for the agent in `x`. */
export function prefetchTurn(emitter: Emitter, rules: readonly RulePlan<TurnClocks>[]): Code {
  const { plan } = emitter;
  const table = rules[0].clocks.agent.object;
  const always: ReadTree = new Map();
  const traced = rules.map((rule) => {
    const guards = rule.clocks.own.join.before.filter((condition) => isTotal(condition) && !effects(condition).remote);
    const start: ReadTree = guards.length > 0 ? new Map() : always;
    return { agent: rule.clocks.agent, guards, start, moves: trace(plan, rule, start) };
  });
  // The rules after a move read the same fields at the new place.
  for (const { field, to } of traced.flatMap(({ moves }) => moves)) {
    const there = targetOf(plan, { table, field });
    for (const read of always.get(field)?.keys() ?? [])
      if (!isPacked(plan, { table: there, field: read })) follow(to, read);
  }
  const scope = new Expressions(emitter);
  return [
    plan.tables[table].mortal && js`seen ^= ${emitter.birth(table, "x")};`,
    readAll(emitter, table, "x", always),
    traced.map(
      ({ agent, guards, start }) =>
        !covers(always, start) &&
        block("", define(nameOf(agent), "x"), when(allOf(scope, guards), readAll(emitter, table, "x", start))),
    ),
  ];
}
