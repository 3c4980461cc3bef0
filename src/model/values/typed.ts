import type { Value } from "../../algebra/csets/schema.ts";
import type { Spec, TypedSchema } from "../../algebra/csets/types.ts";
import { InputError } from "../errors.ts";
import type { Model } from "../model.ts";

/** The values of a model's vars, by name. */
export type Vars = Record<string, Value>;

declare const TYPES: unique symbol;

/** A checked model whose type remembers its schema's spec, the names of its columns and params, and its vars. */
export type TypedModel<
  S = Spec,
  Observables extends string = string,
  Params extends string = string,
  V = Vars,
> = Model & {
  /** Never present: it only carries the types, under a key that no program can name. */
  readonly [TYPES]?: { readonly spec: S; readonly observables: Observables; readonly params: Params; readonly vars: V };
};

/** The spec of a schema, for the types of helpers: `Ref<SpecOf<typeof Town>, "Person">`. */
export type SpecOf<T extends TypedSchema> = T extends TypedSchema<infer S extends Spec> ? S : never;

/** Not every caller is compiled, and a builder, a text or a path is easily given in a model's place. */
export function requireModel(model: Model): Model {
  if (Array.isArray(model?.declarations)) return model;
  throw new InputError({
    message: "this is not a model",
    mend: "call build() on a builder, parseModel on a text, or loadModel on a path",
  });
}
