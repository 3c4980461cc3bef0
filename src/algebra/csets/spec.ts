// Schemas written by name. The spec rides on the schema's type, so that a typo is a compile error.
import { freeze } from "immer";
import { AlgebraError, requireOptions } from "../errors.ts";
import { admits, describeType, fieldPath, objectNamed, pathType, sameType } from "./cset.ts";
import type { AttributeType, Field, Value } from "./schema.ts";
import type { FieldSpec, ObjectName, Path, Spec, TypedSchema, ValueOf } from "./types.ts";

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
  requireOptions("a schema", options, ["equations"]);
  const named = { objects: Object.keys(spec).map((name) => ({ name, fields: [] })), equations: [] };
  const field = ([name, given]: [string, FieldSpec]): Field => {
    if (typeof given === "string") return { name, type: { kind: "part", object: objectNamed(named, given) } };
    if ("unique" in given) return { ...field([name, given.unique]), unique: true };
    const { default: value, ...type } = given;
    return value === undefined ? { name, type } : { name, type, default: value };
  };
  const objects = Object.entries(spec as Spec).map(([name, fields]) => ({
    name,
    fields: Object.entries(fields).map(field),
  }));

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
  return freeze({ objects, equations }, true);
}
