// A part, whose fields are its properties.
import type { Schema, Value } from "../../../algebra/csets/schema.ts";
import type { Spec, TargetOf, ValueOf } from "../../../algebra/csets/types.ts";
import { caller } from "../place.ts";
import { isTestable, mustBeUsed } from "./dropped.ts";
import { Expr, expr, type Operand } from "./expr.ts";
import { binary, type ExprNode, fixedNode, NODE, named, nodeOf, written, writtenCondition } from "./node.ts";

declare const OBJECT: unique symbol;
declare const SETTABLE: unique symbol;

/** Marks a field or a var. */
export interface Settable {
  readonly [SETTABLE]: true;
}

/** Any part of the object O. */
export interface PartOf<O> {
  readonly [OBJECT]: O;
}

interface Comparable<O> {
  eq(other: PartOf<O>): Expr<boolean>;
  ne(other: PartOf<O>): Expr<boolean>;
  /** Whether this part is the older. As a condition, it takes each unordered pair once. */
  lt(other: PartOf<O>): Expr<boolean>;
}

/** What reading a field of this spec gives. */
export type Reading<S extends Spec, F> = [TargetOf<F>] extends [never]
  ? Expr<ValueOf<F>>
  : Ref<S, TargetOf<F> & keyof S>;

/** What may be written to a field of this spec. */
export type Writing<F> = [TargetOf<F>] extends [never] ? Operand<ValueOf<F>> : PartOf<TargetOf<F>>;

/** A part of O in a pattern or an expression. A field named `eq`, `ne` or `lt` hides that method. */
export type Ref<S extends Spec, O extends keyof S> = PartOf<O> &
  Omit<Comparable<O>, keyof S[O]> & { readonly [F in keyof S[O]]: Reading<S, S[O][F]> & Settable };

/** The schema of each part, so that `iff` can make another. */
const schemas = new WeakMap<object, Schema>();

/** A part if the node is of one, and otherwise an expression. The caller knows which. */
export function wrap<T>(schema: Schema | undefined, node: ExprNode): T {
  if (!schema || node.type?.kind !== "part") return new Expr(node) as T;
  const comparison = (op: "==" | "!=" | "<") => (other: unknown) => expr(binary(op, part, other, caller()));
  const part = { [NODE]: node, eq: comparison("=="), ne: comparison("!="), lt: comparison("<") };
  for (const { name, type } of schema.objects[node.type.object].fields) {
    const at: ExprNode["at"] = (place) => ({ kind: "field", of: node.at(place), field: named(name, place), place });
    Object.defineProperty(part, name, {
      get: () => wrap(schema, isTestable(type) ? mustBeUsed({ at, type }, caller()) : { at, type }),
    });
  }
  schemas.set(part, schema);
  return part as T;
}

/** `if condition then yes else no`, between values, parts, timers or distributions. */
export function iff(condition: Expr<boolean>, yes: Operand<number>, no: Operand<number>): Expr<number>;
export function iff<const T extends Value>(condition: Expr<boolean>, yes: Operand<T>, no: Operand<T>): Expr<T>;
export function iff<T>(condition: Expr<boolean>, yes: Expr<T>, no: Expr<T>): Expr<T>;
export function iff<S extends Spec, O extends keyof S>(
  condition: Expr<boolean>,
  yes: Ref<S, O>,
  no: PartOf<NoInfer<O>>,
): Ref<S, O>;
export function iff(condition: Expr<boolean>, yes: unknown, no: unknown): unknown {
  const place = caller();
  const type = nodeOf(yes)?.type ?? nodeOf(no)?.type;
  const branches = { yes: written(yes, place, type), no: written(no, place, type) };
  const node = fixedNode({ kind: "if", condition: writtenCondition(condition, place), ...branches, place }, type);
  return wrap(schemas.get(yes as object), { ...node, isDistribution: nodeOf(yes)?.isDistribution });
}
