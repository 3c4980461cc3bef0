// A functor F: C → D between schemas turns each D-set X into the C-set F ; X. This is Δ, or pullback, migration.

import { AlgebraError } from "../errors.ts";
import { arrow, type Homomorphism } from "../morphisms/homomorphism.ts";
import { checked } from "./constraints.ts";
import {
  byObject,
  fieldNamed,
  fieldPath,
  follow,
  objectNamed,
  pathType,
  range,
  sameSchema,
  sameType,
  tabulate,
} from "./cset.ts";
import type { Term } from "./terms.ts";
import type { CSet, FieldName, ObjectName, Path, Spec, TypedSchema } from "./types.ts";

export interface Functor<C extends Spec = Spec, D extends Spec = Spec> {
  readonly dom: TypedSchema<C>;
  readonly codom: TypedSchema<D>;
  readonly objects: readonly number[];
  /** For each object and field of C, a path of D. */
  readonly fields: readonly (readonly (readonly number[])[])[];
}

/** For each object of C, an object of D, alone or with paths for the fields. What is left out keeps its name. */
export type FunctorSpec<C extends Spec, D extends Spec> = {
  readonly [O in ObjectName<C>]?: {
    [P in ObjectName<D>]: P | readonly [P, { readonly [F in FieldName<C, O>]?: Path<D, P> }];
  }[ObjectName<D>];
};

export function functor<C extends Spec, D extends Spec>(
  dom: TypedSchema<C>,
  codom: TypedSchema<D>,
  spec: NoInfer<FunctorSpec<C, D>> = {},
): Functor<C, D> {
  const given = byObject(dom, spec as Record<string, string | [string, Record<string, string>]>).map((image, object) =>
    Array.isArray(image) ? image : ([image ?? dom.objects[object].name, {}] as const),
  );
  const objects = given.map(([name]) => objectNamed(codom, name));
  const fields = dom.objects.map(({ name: owner, fields }, object) => {
    const paths = new Map(
      Object.entries<string>(given[object][1]).map(([name, path]) => [fieldNamed(dom, object, name), path]),
    );
    return fields.map(({ name, type }, field) => {
      const text = paths.get(field) ?? name;
      const path = fieldPath(codom, objects[object], text);
      const wanted = type.kind === "part" ? { ...type, object: objects[type.object] } : type;
      if (sameType(pathType(codom, objects[object], path), wanted)) return path;
      throw new AlgebraError(`not a functor: ${owner}.${name} goes to "${text}", which ends at another type`);
    });
  });
  return { dom, codom, objects, fields };
}

/** Δ_F of an instance. C's equations and `unique` links are checked on the result. */
export function migrate<C extends Spec, D extends Spec, V extends Term>(F: Functor<C, D>, X: CSet<D, V>): CSet<C, V> {
  if (!sameSchema(X.schema, F.codom)) throw new AlgebraError("the instance must be on the functor's codomain");
  const rows = F.objects.map((object) => range(X.tables[object].size));
  return checked(
    tabulate(
      F.dom,
      rows,
      (row, object, field) => follow(X, { object: F.objects[object], row }, F.fields[object][field]) as V,
    ),
  );
}

/** Δ_F of a homomorphism. */
export function migrateMap<C extends Spec, D extends Spec>(F: Functor<C, D>, f: Homomorphism<D>): Homomorphism<C> {
  const components = F.objects.map((object) => f.components[object]);
  return arrow(migrate(F, f.dom), migrate(F, f.codom), components);
}
