// Ready properties, for `fc.assert`.
import type fc from "fast-check";
import type { Spec } from "../algebra/csets/types.ts";
import { InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { TypedModel } from "../model/values/typed.ts";
import { checkKeys } from "../simulation/settings.ts";
import {
  conserving,
  type InvariantClaim,
  invariantOf,
  keeping,
  type Measure,
  type StepCheck,
  stated,
} from "./claims.ts";
import { type Case, Examination, type WitnessOptions } from "./examination.ts";

export interface PropertyOptions<S extends Spec = Spec> extends WitnessOptions {
  /** What else may be taken to hold before a step, beside the model's own invariants. It is not tested. */
  readonly assuming?: Measure<S, boolean>;
}

export interface ConservationOptions<S extends Spec = Spec> extends PropertyOptions<S> {
  /** For a quantity that is not an `int` expression: the change allowed, relative to it or to 1. Default: 1e-9. */
  readonly tolerance?: number;
}

const OPTIONS = ["assuming", "skip", "data", "seed"];

const ownInvariants = (model: Model) => model.invariants.map((invariant) => stated(model, invariant));

function property<S extends Spec>(
  model: Model,
  more: InvariantClaim[],
  checkStep: StepCheck,
  options: PropertyOptions<S>,
) {
  const given = options.assuming === undefined ? [] : [invariantOf(model, options.assuming)];
  const examination = new Examination(model, [...ownInvariants(model), ...given, ...more], checkStep, options);
  const doubt = examination.doubt();
  if (!doubt) return examination.property;
  throw new InputError({
    message: `this property would pass without being tested: ${doubt}`,
    mend: 'give the model small params, or name in "skip" what cannot fire',
  });
}

/** Every rule and block keeps the invariant true; with none given, the model's own invariants and equations. */
export function preserves<S extends Spec = Spec>(
  model: TypedModel<S>,
  invariant?: Measure<NoInfer<S>, boolean>,
  options: PropertyOptions<NoInfer<S>> = {},
): fc.IPropertyWithHooks<[Case]> {
  checkKeys(options, OPTIONS, "option");
  if (invariant === undefined && model.invariants.length === 0)
    throw new InputError({ message: "the model has no invariant", mend: "give one as the second argument" });
  const given = invariant === undefined ? [] : [invariantOf(model, invariant)];
  return property(model, given, keeping(given.length > 0 ? given : ownInvariants(model)), options);
}

/** No rule or block changes the quantity. */
export function conserves<S extends Spec = Spec>(
  model: TypedModel<S>,
  quantity: Measure<NoInfer<S>, number>,
  options: ConservationOptions<NoInfer<S>> = {},
): fc.IPropertyWithHooks<[Case]> {
  checkKeys(options, [...OPTIONS, "tolerance"], "option");
  const { defined, checkStep } = conserving(model, quantity, options.tolerance ?? 1e-9);
  return property(model, [defined], checkStep, options);
}
