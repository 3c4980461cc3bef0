// Forms that the checker accepts and the engine does not run yet.
import { InputError, type Place } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { axisOf } from "../model/space.ts";

function refuse(place: Place, form: string): never {
  throw new InputError({ place, message: `the engine cannot run ${form} yet` });
}

export function refuseUnbuilt(model: Model): void {
  for (const { changes, place } of model.flows)
    if (
      changes.some(({ target }) => target.kind === "field" && axisOf(model.space, target.object, target.field)?.length)
    )
      refuse(place, "a flow of a coordinate that wraps");
}
