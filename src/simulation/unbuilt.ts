// Forms that the checker accepts and the engine does not run yet.
import { InputError, type Place } from "../model/errors.ts";
import { contains } from "../model/expressions.ts";
import type { Expr, Model } from "../model/model.ts";
import { axisOf } from "../model/space.ts";
import { statementsIn } from "../model/statements.ts";

function refuse(place: Place, form: string): never {
  throw new InputError({ place, message: `the engine cannot run ${form} yet` });
}

const readsConnection = (expr: Expr) => contains(expr, ({ kind }) => kind === "connected" || kind === "component_size");

/** Every expression in a piece of the model, at any depth. */
const exprsIn = (piece: unknown): Expr[] =>
  typeof piece !== "object" || !piece ? [] : "type" in piece ? [piece as Expr] : Object.values(piece).flatMap(exprsIn);

export function refuseUnbuilt(model: Model): void {
  for (const { clones, place } of model.rules) if (clones) refuse(place, "a clone");

  for (const { merges, place } of model.rules) if (merges) refuse(place, "a merge");

  for (const each of [...model.rules, ...model.flows])
    if (exprsIn(each).some(readsConnection)) refuse(each.place, "connected or component_size in a rule or flow");

  for (const each of [...model.rules, ...statementsIn(model.blocks.flatMap(({ body }) => body))])
    if ("assignments" in each && each.assignments.some(({ wrap }) => wrap))
      refuse(each.place, "+= on a coordinate that wraps");

  for (const { changes, place } of model.flows)
    if (
      changes.some(({ target }) => target.kind === "field" && axisOf(model.space, target.object, target.field)?.length)
    )
      refuse(place, "a flow of a coordinate that wraps");
}
