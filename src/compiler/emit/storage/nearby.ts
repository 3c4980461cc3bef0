// Code that goes from a point to the parts near it.
import { wrap } from "../../../model/geometry.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import { Grid } from "../../../runtime/structures/grid.ts";
import { coordinatesOf, type FieldRef, fieldAt, type GridPlan } from "../../plan/storage/storage.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { block, type Code, define, type Js, js, named } from "../js/code.ts";
import { presentValue } from "./flowing.ts";

export function gridOf({ module, plan }: Emitter, { id, table, maxima, watchedFrom }: GridPlan): Js {
  const lengths = plan.space?.lengths ?? [];
  const make = () => new Grid(lengths, maxima.length, watchedFrom.length > 0);
  return module.once(`grid ${id}`, () => module.structure("grid", make, table));
}

/** A field's value as it is read: a coordinate that flows is integrated unwrapped. */
export function wrapped(emitter: Emitter, ref: FieldRef, value: Js): Js {
  const plan = fieldAt(emitter.plan, ref);
  return plan.kind === "stored" && plan.wraps ? emitter.module.call(wrap, value, plan.wraps) : value;
}

/** Three coordinates, with 0 on an axis that the space lacks. */
export const inThreeAxes = (coordinates: readonly Js[]): Js[] => [0, 1, 2].map((axis) => coordinates[axis] ?? 0);

export const pointOf = (emitter: Emitter, table: number, part: Js): Js[] =>
  inThreeAxes(coordinatesOf(emitter.plan, table).map((ref) => wrapped(emitter, ref, presentValue(emitter, ref, part))));

/** Names the variables that stand for the most of each field in a bound on a radius. */
export const defineMaxima = (emitter: Emitter, grid: GridPlan): Code =>
  grid.maxima.map(({ variable }, i) => define(nameOf(variable), js`${gridOf(emitter, grid)}.most[${i}]`));

/**
 * Statements that leave the parts near a point in a list of this place's own. A caller that tests each distance itself
 * asks for those `around`, which are more but are found sooner.
 */
export function listNear(
  emitter: Emitter,
  grid: GridPlan,
  query: "near" | "around",
  point: readonly Js[],
  radius: Js,
  inBlock = false,
): { list: Js; fill: Code } {
  const { module, now } = emitter;
  const held = gridOf(emitter, grid);
  const list = module.bind("nearby", js`new ${module.constant(IntList)}()`);
  const ready = grid.kept
    ? inBlock && js`if (${held}.isStale) ${named("fit", grid.id)}(false);`
    : js`if (${held}.builtAt !== ${now}) { ${named("fill", grid.id)}(); ${held}.builtAt = ${now}; }`;
  return {
    list,
    fill: [ready, block("", defineMaxima(emitter, grid), js`${held}.${query}(${point}, ${radius}, ${list});`)],
  };
}

/** Runs `body` with `to` as each part in a list. */
export function eachListed({ module }: Emitter, list: Js, to: Js, body: Code): Code {
  const [i, items, size] = ["i", "items", "size"].map((stem) => module.fresh(stem));
  return block(
    js`for (let ${i} = 0, ${items} = ${list}.items, ${size} = ${list}.size; ${i} < ${size}; ${i}++)`,
    define(to, js`${items}[${i}]`),
    body,
  );
}

export function eachNear(emitter: Emitter, grid: GridPlan, point: readonly Js[], radius: Js, to: Js, body: Code): Code {
  const { list, fill } = listNear(emitter, grid, "near", point, radius);
  return [fill, eachListed(emitter, list, to, body)];
}
