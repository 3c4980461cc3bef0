// The code that keeps the grids of a space up to date, and tells watchers of moves.
import { wrap } from "../../../model/values/geometry.ts";
import { coordinatesOf, type FieldRef, type GridPlan, isSameField } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, type Js, js, named, run, when } from "../js/code.ts";
import type { Triggers } from "../matching/triggers.ts";
import { presentValue } from "./flowing.ts";
import { defineMaxima, eachNear, gridOf, pointOf } from "./nearby.ts";

const put = (emitter: Emitter, grid: GridPlan, part: Js) =>
  js`${gridOf(emitter, grid)}.put(${part}, ${pointOf(emitter, grid.table, part)});`;

function raise(emitter: Emitter, grid: GridPlan, part: Js, concerns: (ref: FieldRef) => boolean): Code {
  return grid.maxima.map(({ ref }, i) => {
    const [most, value] = [js`${gridOf(emitter, grid)}.most[${i}]`, presentValue(emitter, ref, part)];
    return concerns(ref) && when(js`${value} > ${most}`, assign(most, value));
  });
}

/** Defines `reachN`, the most that any radius can be; `fitN`, which suits the cells to a mean radius; and `fillN`. */
function emitGrid(emitter: Emitter, grid: GridPlan): void {
  const { module } = emitter;
  const held = gridOf(emitter, grid);
  const reach = module.define(
    named("reach", grid.id),
    [],
    defineMaxima(emitter, grid),
    js`return ${grid.reach ? new Expressions(emitter).value(grid.reach) : Number.NaN};`,
  );
  const means = grid.maxima.map(({ ref }, i) => [
    js`let most${i} = lowers ? -Infinity : ${held}.most[${i}], sum${i} = 0;`,
    emitter.eachPart(ref.table, "x", [
      js`const value = ${presentValue(emitter, ref, "x")};`,
      js`if (value > most${i}) most${i} = value;`,
      js`sum${i} += value;`,
    ]),
    js`${held}.most[${i}] = sum${i} / ${emitter.table(ref.table)}.size;`,
  ]);
  const maxima = grid.maxima.map((_, i) => js`${held}.most[${i}] = most${i};`);
  const fit = module.define(named("fit", grid.id), ["lowers"], means, js`${held}.fit(${reach}());`, maxima);
  const fill = emitter.eachPart(grid.table, "x", [emitter.visit, put(emitter, grid, "x")]);
  module.define(named("fill", grid.id), [], js`${held}.clear();`, fill, run(fit, "true"));
}

export class Grids {
  private readonly all: readonly GridPlan[];

  constructor(
    private readonly emitter: Emitter,
    private readonly triggers: Triggers,
  ) {
    this.all = emitter.plan.grids;
    for (const grid of this.all) {
      emitGrid(emitter, grid);
      const held = gridOf(emitter, grid);
      if (grid.kept && grid.reach?.kind !== "constant")
        triggers.cleanup.push(js`${held}.age++;`, when(js`${held}.isStale`, run(named("fit", grid.id), "true")));
    }
  }

  /** A state from outside may have coordinates out of range. */
  get start(): Code {
    const { emitter } = this;
    const { space, schema } = emitter.plan;
    const wraps = schema.objects.map((_, table) =>
      coordinatesOf(emitter.plan, table).map((ref, axis) => {
        const [cell, length] = [emitter.read(ref, "x"), space?.lengths[axis] ?? Infinity];
        return length < Infinity && emitter.eachPart(table, "x", assign(cell, emitter.module.call(wrap, cell, length)));
      }),
    );
    return wraps;
  }

  /** Once all values can be read. */
  get fill(): Code {
    return this.all.map((grid) => [
      grid.kept && run(named("fill", grid.id)),
      grid.watchedFrom.length > 0 && js`${gridOf(this.emitter, grid)}.takeChanges(() => {});`,
    ]);
  }

  created(table: number, part: Js): Code {
    return this.changed(part, (ref) => ref.table === table);
  }

  erased(table: number, part: Js): Code {
    const { emitter } = this;
    return this.all.map(
      (grid) =>
        grid.table === table && (grid.kept ? js`${gridOf(emitter, grid)}.remove(${part});` : this.outdate(grid)),
    );
  }

  written(field: FieldRef, part: Js): Code {
    return this.changed(part, (ref) => isSameField(ref, field));
  }

  /** After values have been changed with no write, as on trial in a flow. */
  get outdateAll(): Code {
    return this.all.map((grid) => !grid.kept && this.outdate(grid));
  }

  /** Once a step's writes are done: a move concerns those who are near either of its ends. */
  get notify(): Code {
    const { emitter, triggers } = this;
    return this.all.map((grid) => {
      const walks = grid.watchedFrom.map(({ via, grid: theirs }) =>
        eachNear(
          emitter,
          this.all[theirs],
          { point: ["px", "py", "pz"], radius: js`${named("reach", theirs)}()` },
          "x",
          [emitter.visit, triggers.changed(via, "x")],
        ),
      );
      const moved =
        walks.length > 0 &&
        emitter.module.define(
          "moved",
          ["px", "py", "pz"],
          walks.map((walk) => block("", walk)),
        );
      return moved && js`${gridOf(emitter, grid)}.takeChanges(${moved});`;
    });
  }

  private outdate(grid: GridPlan): Js {
    return js`${gridOf(this.emitter, grid)}.builtAt = -1;`;
  }

  private changed(part: Js, concerns: (ref: FieldRef) => boolean): Code {
    const { emitter } = this;
    return this.all.map((grid) => {
      const moves = coordinatesOf(emitter.plan, grid.table).some(concerns);
      if (grid.kept) return [moves && put(emitter, grid, part), raise(emitter, grid, part, concerns)];
      return (moves || grid.maxima.some(({ ref }) => concerns(ref))) && this.outdate(grid);
    });
  }
}
