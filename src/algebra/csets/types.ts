// What the compiler knows of a schema written by name. Nothing here exists at run time.
import type { Instance } from "./instance.ts";
import type { AttributeType, Schema, Value } from "./schema.ts";
import type { Term, Variable } from "./terms.ts";

export type FieldSpec<O extends string = string> =
  O | { readonly unique: O } | (AttributeType & { readonly default?: Value });

export type Spec<O extends string = string> = { readonly [object: string]: { readonly [field: string]: FieldSpec<O> } };

declare const SPEC: unique symbol;

/** Any `Schema` is a `TypedSchema<Spec>`, whose names are checked at run time alone. */
export interface TypedSchema<S extends Spec = Spec> extends Schema {
  /** Never present: it only carries the type, under a key that no program can name. */
  readonly [SPEC]?: S;
  /** On a schema of partial instances, the schema that it was made from. */
  readonly total?: Schema;
}

/** An instance that knows its spec. `CSet<S, Value>` is one with no variables. */
export interface CSet<S extends Spec = Spec, V = Term> extends Instance<V> {
  readonly schema: TypedSchema<S>;
  /** For each object and row of a pattern, the part's name. */
  readonly names?: readonly (readonly string[])[];
}

declare const OPEN: unique symbol;

/** The spec of S's partial instances. */
export type Open<S extends Spec> = S & { readonly [OPEN]: true };

export type ObjectName<S extends Spec> = keyof S & string;
export type FieldName<S extends Spec, O extends keyof S> = keyof S[O] & string;

/** The object that a link points at; `never` for an attribute. */
export type TargetOf<F> = F extends string ? F : F extends { readonly unique: infer O extends string } ? O : never;

/** A link's value is a row number. */
export type ValueOf<F> = F extends { readonly values: readonly (infer V extends string)[] }
  ? V
  : F extends { readonly kind: "bool" }
    ? boolean
    : F extends { readonly kind: "string" }
      ? string
      : number;

export type CellOf<F, V> = ValueOf<F> | (F extends AttributeType ? Extract<V, Variable> : never);

type Cells<Fields, V> = { readonly [F in keyof Fields]: CellOf<Fields[F], V> };
type Defaulted<Fields> = {
  [F in keyof Fields]: Fields[F] extends { readonly default: Value } ? F : never;
}[keyof Fields];
/** The compiler lets any key into `{}`. */
type Exact<Fields, Row> = [keyof Fields] extends [never] ? Record<string, never> : Row;

export type Row<S extends Spec, O extends keyof S, V = Value> = S extends { readonly [OPEN]: true }
  ? Partial<Cells<S[O], V>>
  : Cells<S[O], V>;

/** A row as it is written: fields with defaults may be left out, and in a partial instance any field. */
export type NewRow<S extends Spec, O extends keyof S, V = Value> = Exact<
  S[O],
  Partial<Cells<S[O], V>> & (S extends { readonly [OPEN]: true } ? unknown : Omit<Cells<S[O], V>, Defaulted<S[O]>>)
>;

/** For each object, its rows or a number of rows that state no field. */
export type Data<S extends Spec, V = Value> = {
  readonly [O in ObjectName<S>]?:
    | readonly NewRow<S, O, V>[]
    | (Record<never, never> extends NewRow<S, O, V> ? number : never);
};

/** A part's object and its name. A union of these lists the parts of a pattern. */
export type PartName = readonly [object: string, name: string];

/** The names that N gives to parts of the object O. */
export type NameIn<N extends PartName, O> = N extends unknown ? (O extends N[0] ? N[1] : never) : never;

declare const NAMES: unique symbol;

/** Marks a pattern, or a rule on one, with the names of its parts. */
export interface Naming<N extends PartName> {
  /** Never present: it only carries the type. */
  readonly [NAMES]?: N;
}

/** For some objects, parts by their rows or by their names in a pattern. */
export type Parts<S extends Spec, N extends PartName = PartName> = {
  readonly [O in ObjectName<S>]?: readonly (number | NameIn<N, O>)[];
};

/** The spec B with the objects and fields of S added. */
export type Extended<B extends Spec, S extends Spec> = {
  readonly [O in (keyof B | keyof S) & string]: (O extends keyof B ? B[O] : unknown) &
    (O extends keyof S ? S[O] : unknown) extends infer Fields
    ? { readonly [F in keyof Fields]: Extract<Fields[F], FieldSpec> }
    : never;
};

/** Row numbers for some objects. */
export type Rows<S extends Spec, R = number> = { readonly [O in ObjectName<S>]?: readonly R[] };

/** Field names joined by dots, checked four deep. The empty path is the identity. */
export type Path<S extends Spec, O extends keyof S> = string extends keyof S ? string : "" | Steps<S, O, []>;

type Steps<S extends Spec, O, Taken extends unknown[]> = O extends keyof S
  ? Taken["length"] extends 4
    ? string
    : { [F in FieldName<S, O>]: F | `${F}.${Steps<S, TargetOf<S[O][F]>, [...Taken, F]>}` }[FieldName<S, O>]
  : never;
