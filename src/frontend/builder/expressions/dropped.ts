// JavaScript's `&&`, `||`, `!`, `if` and `? :` take any object as true, and `===` any two as unequal,
// so they would drop an expression in silence. They cannot be intercepted, but what they drop is never written anywhere.
import type { Type } from "../../../algebra/csets/schema.ts";
import { InputError, type Place } from "../../../model/errors.ts";
import type { ExprNode } from "./node.ts";

/** The conditions and testable values that the declaration being written has made and not yet used. */
let unused: Map<ExprNode, Place> | undefined;

/** Whether a value of this type is one that a program would test with `if` or `===`. */
export const isTestable = (type: Type | undefined): boolean =>
  type?.kind === "bool" || type?.kind === "enum" || type?.kind === "string";

export function mustBeUsed(node: ExprNode, made: Place): ExprNode {
  const waiting = unused?.set(node, made);
  const at = (place: Place) => {
    waiting?.delete(node);
    return node.at(place);
  };
  return { ...node, at };
}

export function droppingNothing<T>(write: () => T): T {
  const outer = unused;
  unused = new Map();
  try {
    const written = write();
    const [place] = unused.values();
    if (!place) return written;
    throw new InputError({
      place,
      message: "this value is never used: JavaScript's ===, &&, ||, !, if and ? : cannot test it",
      mend: "use .eq(), .and(), .or(), .not(), iff() or a block's if(), or remove it",
    });
  } finally {
    unused = outer;
  }
}
