// Schemas written by name. The spec rides on the schema's type, so that a typo is a compile error.
import { freeze } from "immer";
import { AlgebraError, requireOptions } from "../errors.ts";
import { admits, byObject, describeType, fieldPath, objectNamed, pathType, sameType } from "./cset.ts";
import type { AttributeType, Field, Schema, Value } from "./schema.ts";
import type { Extended, FieldSpec, ObjectName, Path, Spec, TypedSchema, ValueOf } from "./types.ts";

export const int = { kind: "int" } as const;
export const real = { kind: "real" } as const;
export const bool = { kind: "bool" } as const;
export const string = { kind: "string" } as const;

export function enumeration<const V extends readonly [string, ...string[]]>(name: string, values: V) {
  if (new Set(values).size < values.length) throw new AlgebraError(`enum ${name} lists a value twice`);
  return { kind: "enum", name, values } as const;
}

/** A link through which at most one part may point at any target. */
export function unique<const O extends string>(target: O): { readonly unique: O } {
  return { unique: target };
}

export function withDefault<T extends AttributeType>(type: T, value: ValueOf<T>): T & { readonly default: Value } {
  if (!admits(type, value)) throw new AlgebraError(`the default ${JSON.stringify(value)} is not ${describeType(type)}`);
  return { ...type, default: value };
}

export interface SchemaOptions<S extends Spec> {
  /** Pairs of paths that agree on every part: `{ Edge: [["inv.inv", ""], ["inv.src", "tgt"]] }`. */
  readonly equations?: { readonly [O in ObjectName<S>]?: readonly (readonly [Path<S, O>, Path<S, O>])[] };
}

export function schema<const S extends Spec<keyof S & string>>(
  spec: S,
  options: SchemaOptions<NoInfer<S>> = {},
): TypedSchema<S> {
  return declare({ objects: [], equations: [] }, spec, options);
}

/** A schema with more objects, fields and equations. Those of the base keep their numbers. */
export function extendSchema<B extends Spec, const S extends Spec<(keyof B | keyof S) & string>>(
  base: TypedSchema<B>,
  spec: S,
  options: SchemaOptions<NoInfer<Extended<B, S>>> = {},
): TypedSchema<Extended<B, S>> {
  return declare(base.total ?? base, spec, options);
}

function declare(base: Schema, spec: Spec, options: { readonly equations?: object }): Schema {
  requireOptions("a schema", options, ["equations"]);
  const names = [...new Set([...base.objects.map(({ name }) => name), ...Object.keys(spec)])];
  const named = { objects: names.map((name) => ({ name, fields: [] })), equations: [] };
  const field = ([name, given]: [string, FieldSpec]): Field => {
    if (typeof given === "string") return { name, type: { kind: "part", object: objectNamed(named, given) } };
    if ("unique" in given) return { ...field([name, given.unique]), unique: true };
    const { default: value, ...type } = given;
    return value === undefined ? { name, type } : { name, type, default: value };
  };
  const added = byObject(named, spec);
  const objects = names.map((name, object) => {
    const [old, more] = [base.objects[object]?.fields ?? [], Object.entries(added[object] ?? {}).map(field)];
    const again = more.find((each) => old.some((known) => known.name === each.name));
    if (again) throw new AlgebraError(`${name} already has a field "${again.name}"`);
    return { name, fields: [...old, ...more] };
  });

  const free = { objects, equations: [] };
  const stated = Object.entries(options.equations ?? {}) as [string, [string, string][]][];
  const equations = stated.flatMap(([name, pairs]) =>
    pairs.map(([a, b]) => {
      const object = objectNamed(free, name);
      const [left, right] = [fieldPath(free, object, a), fieldPath(free, object, b)];
      if (!sameType(pathType(free, object, left), pathType(free, object, right))) {
        throw new AlgebraError(`the paths "${a}" and "${b}" from ${name} end at different types`);
      }
      return { object, left, right };
    }),
  );
  return freeze({ objects, equations: [...base.equations, ...equations] }, true);
}
