// JavaScript's `&&`, `||`, `!`, `if` and `? :` take any object as true, so they would drop a condition in silence.
// They cannot be intercepted, but the condition that they drop is never written anywhere.
import { InputError, type Place } from "../../../model/errors.ts";
import type { Node } from "./node.ts";

/** The conditions that the declaration being written has made and not yet used. */
let unused: Map<Node, Place> | undefined;

export function mustBeUsed(node: Node, made: Place): Node {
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
      message: "this condition is never used: JavaScript's &&, ||, !, if and ? : cannot test it",
      mend: "use .and(), .or(), .not(), iff() or a block's if(), or remove it",
    });
  } finally {
    unused = outer;
  }
}
