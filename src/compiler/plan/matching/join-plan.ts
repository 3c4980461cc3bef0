// A nested-loop join: the order in which a pattern's roots are reached, and the access path to each.
import { isRandom } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern } from "../../../model/model.ts";
import type { WorkCause } from "../../tally.ts";
import { type FieldRef, fieldAt, type Storage } from "../storage/storage.ts";
import { type AggregateExpr, readsAny } from "../terms.ts";

export type AccessPath =
  | { readonly kind: "scan" }
  /** Through the members of a materialised view. */
  | { readonly kind: "view"; readonly view: number }
  /** Along a link or an inverse, from a part that is already known. */
  | { readonly kind: "hop"; readonly from: Expr; readonly via: FieldRef }
  /** To those within a radius of a known part, whose coordinates are `at`. The radius may read the grid's maxima. */
  | {
      readonly kind: "near";
      readonly from: Expr;
      readonly at: readonly Expr[];
      /** The arguments of the distance that is tested. */
      readonly between: readonly Expr[];
      readonly via: FieldRef;
      readonly radius: Expr;
      readonly inBlock: boolean;
    }
  /** Through the component of a known part, where no label is kept. */
  | { readonly kind: "component"; readonly from: Expr; readonly through: readonly number[] }
  /** By the values of the fields behind a key. */
  | { readonly kind: "lookup"; readonly key: FieldRef; readonly values: readonly Expr[] };

export interface JoinStep {
  readonly atom: Atom;
  readonly access: AccessPath;
  /** Tested as soon as this atom is known. */
  readonly conditions: readonly Expr[];
}

export interface Join {
  readonly before: readonly Expr[];
  readonly steps: readonly JoinStep[];
  /** Conditions that can fail or draw. They are tested on complete matches, in the order written. */
  readonly after: readonly Expr[];
  /** The rule against which its work is counted, and as what if not as a search. */
  readonly rule?: number;
  readonly cause?: WorkCause;
  /** Whether its loops may be left before their end, so that their lengths say nothing of the work. */
  readonly stopsEarly?: boolean;
}

/** The pattern of a lowered aggregate. */
export type JoinedPattern = Pattern & { readonly join: Join };

export const joinOf = ({ pattern }: AggregateExpr): Join => (pattern as JoinedPattern).join;

/** What an access path evaluates, and whether it can lead to several parts or even to a table's worth. */
export function traitsOf(
  storage: Storage,
  access: AccessPath,
): { inputs: readonly Expr[]; reach: "one" | "some" | "all" } {
  switch (access.kind) {
    case "scan":
    case "view":
      return { inputs: [], reach: "all" };
    case "hop":
      return { inputs: [access.from], reach: fieldAt(storage, access.via).kind === "preimage" ? "some" : "one" };
    case "near":
      return { inputs: [access.from, access.radius], reach: "some" };
    case "component":
      return { inputs: [access.from], reach: "some" };
    case "lookup":
      return { inputs: access.values, reach: "some" };
  }
}

export const branches = (storage: Storage, access: AccessPath): boolean => traitsOf(storage, access).reach !== "one";

export const conditionsIn = ({ before, steps, after }: Join): Expr[] => [
  ...before,
  ...steps.flatMap(({ conditions }) => conditions),
  ...after,
];

/** Whether rejection sampling, with each root drawn on its own, is uniform: no root's candidates depend on another draw. It does not pay where they have to be listed anyway. */
export function isDrawable(storage: Storage, { steps, after }: Join): boolean {
  const drawn = new Set<number>();
  const independent = steps.every(({ atom, access }) => {
    const forks = branches(storage, access);
    const follows = traitsOf(storage, access).inputs.some((expr) => readsAny(expr, drawn));
    if (forks || follows) drawn.add(atom.id);
    return !(forks && follows) && access.kind !== "near" && access.kind !== "component";
  });
  return independent && drawn.size > 0 && !after.some(isRandom);
}

/** Whether a drawable join has nothing to test, so that one draw finds a match if there is any. */
export function isCertain(join: Join): boolean {
  return join.steps.length === 1 && join.steps[0].access.kind !== "scan" && conditionsIn(join).length === 0;
}
