// Where a value is kept. One that flows exactly is a trajectory, and its cell in the store is only scratch space.
import type { Quantity } from "../../../model/effects.ts";
import { Crossings } from "../../../runtime/flows/crossings.ts";
import { Trajectories } from "../../../runtime/flows/trajectories.ts";
import { sized } from "../../../runtime/structures/arrays.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import { type FieldRef, refOf, systemOf } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { assign, type Code, type Js, js } from "../js/code.ts";

/** A field, or a var by its index, which is then also its slot. */
type ValuePlace = FieldRef | number;

export const placeOf = (quantity: Quantity): ValuePlace => (quantity.kind === "var" ? quantity.index : refOf(quantity));

export function hasTrajectories({ plan, module }: Emitter): boolean {
  const places = [
    ...plan.vars.keys(),
    ...plan.tables.flatMap(({ fields }, table) => fields.map((_, field) => ({ table, field }))),
  ];
  return module.once("has trajectories", () => places.some((place) => systemOf(plan, place) !== undefined));
}

export const crossingsOf = ({ module }: Emitter): Js =>
  module.once("crossings", () => module.bind("crossings", js`new ${module.constant(Crossings)}()`));

export function trajectoriesOf({ plan, module }: Emitter, place: ValuePlace): Js {
  if (typeof place === "number")
    return module.once("trajectories", () =>
      module.structure("trajectories", () => sized(new Trajectories(), plan.vars.length)),
    );
  return module.once(`trajectories ${place.table} ${place.field}`, () =>
    module.structure("trajectories", () => new Trajectories(), place.table),
  );
}

/** The heap of the ends of a system's steps, and its key there: a part's slot, or a number if the system is coupled. */
export function endsOf({ plan, module }: Emitter, system: number, slot: Js): [heap: Js, key: Js] {
  const { table } = plan.watchers[system];
  if (table === undefined)
    return [
      module.once("ends", () => module.structure("ends", () => sized(new Heap(), plan.watchers.length + 1))),
      system + 1,
    ];
  return [module.once(`ends ${system}`, () => module.structure("ends", () => new Heap(), table)), slot];
}

/** The arguments by which `Crossings` knows a value. */
export function trajectoryOf(emitter: Emitter, quantity: Quantity, slot: Js): Js[] {
  const place = placeOf(quantity);
  return [trajectoriesOf(emitter, place), slot, ...endsOf(emitter, systemOf(emitter.plan, place) as number, slot)];
}

export const storedValue = (emitter: Emitter, place: ValuePlace, slot: Js): Js =>
  typeof place === "number" ? js`V[${slot}]` : emitter.read(place, slot);

export function presentValue(emitter: Emitter, place: ValuePlace, slot: Js): Js {
  const flows = systemOf(emitter.plan, place) !== undefined;
  return flows ? js`${trajectoriesOf(emitter, place)}.at(${slot}, ${emitter.now})` : storedValue(emitter, place, slot);
}

/** For a value that no index or eager view reads. */
export function writeValue(emitter: Emitter, place: ValuePlace, slot: Js, value: Js): Js {
  const flows = systemOf(emitter.plan, place) !== undefined;
  return flows
    ? js`${trajectoriesOf(emitter, place)}.set(${slot}, ${value});`
    : assign(storedValue(emitter, place, slot), value);
}

/** If a value flows, a statement that starts it from what is in the store. */
export const startTrajectory = (emitter: Emitter, place: ValuePlace, slot: Js): Code =>
  systemOf(emitter.plan, place) !== undefined && writeValue(emitter, place, slot, storedValue(emitter, place, slot));
