// Code that goes from a point to the parts near it.
import { wrap } from "../../../model/values/geometry.ts";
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

interface Ball {
  readonly point: readonly Js[];
  readonly radius: Js;
  /** Whether a block asks, which may have made many parts since the cells were fitted. */
  readonly inBlock?: boolean;
}

/** Statements that ask a grid about a point, and leave its answer in a list of this place's own. */
function search(
  emitter: Emitter,
  grid: GridPlan,
  query: "near" | "around",
  { point, radius, inBlock }: Ball,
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

/** Runs `body` with `to` as each part within a ball. `first` runs once they have been found. */
export function eachNear(emitter: Emitter, grid: GridPlan, ball: Ball, to: Js, body: Code, first?: Code): Code {
  const { list, fill } = search(emitter, grid, "near", ball);
  const [i, items, size] = ["i", "items", "size"].map((stem) => emitter.module.fresh(stem));
  const head = js`for (let ${i} = 0, ${items} = ${list}.items, ${size} = ${list}.size; ${i} < ${size}; ${i}++)`;
  return [fill, first, block(head, define(to, js`${items}[${i}]`), body)];
}

/** The same for a body that tests each distance itself. It gets all parts of the cells around, straight from the grid. */
export function eachAround(emitter: Emitter, grid: GridPlan, ball: Ball, to: Js, body: Code, first: Code): Code {
  // A grid that is not kept may be rebuilt within the body, if that looks at another time.
  if (!grid.kept) return eachNear(emitter, grid, ball, to, body, first);
  const { list, fill } = search(emitter, grid, "around", ball);
  const [span, spans, i, end, members] = ["span", "spans", "i", "end", "members"].map((stem) =>
    emitter.module.fresh(stem),
  );
  return [
    fill,
    first,
    block(
      js`for (let ${span} = 0, ${spans} = ${list}.items, ${members} = ${gridOf(emitter, grid)}.members; ${span} < ${list}.size; ${span} += 2)`,
      block(
        js`for (let ${i} = ${spans}[${span}], ${end} = ${spans}[${span} + 1]; ${i} < ${end}; ${i}++)`,
        define(to, js`${members}[${i}]`),
        body,
      ),
    ),
  ];
}
