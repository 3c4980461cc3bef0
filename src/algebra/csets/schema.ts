// A schema presents a category: objects, links between them, attributes, and path equations.

export type EnumType = { readonly kind: "enum"; readonly name: string; readonly values: readonly string[] };
export type AttributeType = { readonly kind: "int" | "real" | "bool" | "string" } | EnumType;
export type PartType = { readonly kind: "part"; readonly object: number };
export type Type = AttributeType | PartType;

/** An attribute's value (an enum by its name), or the row that a link points at. */
export type Value = number | boolean | string;

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** At most one part may point at any target through this link. */
  readonly unique?: boolean;
  /** What an attribute holds when a new part does not say. */
  readonly default?: Value;
}

export interface ObjectType {
  readonly name: string;
  readonly fields: readonly Field[];
}

/** Two paths of fields from one object that agree on every part. The empty path is the identity. */
export interface Equation {
  readonly object: number;
  readonly left: readonly number[];
  readonly right: readonly number[];
}

export interface Schema {
  readonly objects: readonly ObjectType[];
  readonly equations: readonly Equation[];
}

export interface Link {
  readonly object: number;
  readonly field: number;
  readonly target: number;
  readonly unique: boolean;
}

export function links(schema: Schema): Link[] {
  return schema.objects.flatMap(({ fields }, object) =>
    fields.flatMap(({ type, unique = false }, field) =>
      type.kind === "part" ? [{ object, field, target: type.object, unique }] : [],
    ),
  );
}

export function linksInto(schema: Schema, target: number): Link[] {
  return links(schema).filter((link) => link.target === target);
}
