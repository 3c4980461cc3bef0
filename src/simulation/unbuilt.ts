// Forms that the checker accepts and the engine does not run yet.
import { InputError, type Place } from "../model/errors.ts";
import type { Model } from "../model/model.ts";

function refuse(place: Place, form: string): never {
  throw new InputError({ place, message: `the engine cannot run ${form} yet` });
}

export function refuseUnbuilt(model: Model): void {
  for (const { noise, place } of model.observables) if (noise) refuse(place, "a noisy observable");
}
