// What a rule on partial instances implies for the fields that it does not mention: they go with their owner, and
// a value that R writes replaces the old one.

import { type Part, range, showPart } from "../csets/cset.ts";
import { type FieldSpan, fieldSpans, owners, totalSchema } from "../csets/partial.ts";
import type { CSet } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";
import { fibres, type Homomorphism } from "../morphisms/homomorphism.ts";
import { type Obstacles, obstacles } from "./complements.ts";
import type { Rule } from "./rule.ts";

/** The rows of a field's span in R whose owner is new, or comes from a part of I that leaves the field open. */
function written(right: Homomorphism, { span, object }: FieldSpan): number[] {
  const origins = fibres(right);
  const owner = owners(right.codom, span);
  return range(owner.length).filter((row) => origins[span][row].length < (origins[object][owner[row]].length || 1));
}

/** The gluing condition, in terms of the total schema. A link that goes with its owner or is set does not dangle. */
export function gluingObstacles({ left, right }: Rule, match: Homomorphism): Obstacles {
  const found = obstacles(left, match);
  const { schema } = match.codom;
  if (!schema.total) return found;
  const copies = fibres(left);
  const dangling = fieldSpans(schema).flatMap(({ span, object, field }) => {
    const set = written(right, { span, object, field }).map((row) => owners(right.codom, span)[row]);
    const released = new Set(
      match.components[object].filter((_, row) =>
        copies[object][row].every((kept) => set.includes(right.components[object][kept])),
      ),
    );
    return found.dangling
      .filter(({ part }) => part.object === span)
      .map(({ part, target }) => ({ part: { object, row: owners(match.codom, span)[part.row] }, field, target }))
      .filter(({ part }) => !released.has(part.row));
  });
  return {
    dangling,
    identified: found.identified.filter(([{ object }]) => object < totalSchema(schema).objects.length),
  };
}

/** The old values, in the comatch's codomain, of the fields that R writes. */
export function overwritten(right: Homomorphism, comatch: Homomorphism): Part[] {
  return fieldSpans(comatch.codom.schema).flatMap((field) => {
    const { span } = field;
    const owner = owners(comatch.codom, span);
    const fresh = written(right, field).map((row) => comatch.components[span][row]);
    return range(owner.length)
      .filter((row) => !fresh.includes(row) && fresh.some((other) => owner[other] === owner[row]))
      .map((row) => ({ object: span, row }));
  });
}

/** The parts of a partial instance that have an open link. */
export function unlinked(X: CSet): Part[] {
  const { objects } = totalSchema(X.schema);
  return fieldSpans(X.schema)
    .filter(({ object, field }) => objects[object].fields[field].type.kind === "part")
    .flatMap(({ span, object }) => {
      const linked = new Set(owners(X, span));
      return range(X.tables[object].size).flatMap((row) => (linked.has(row) ? [] : [{ object, row }]));
    });
}

/** Throws unless R gives back every field that I forgets, and gives new parts every field that has no default. */
export function requireTotalResult({ left, right }: Rule): void {
  const schema = totalSchema(left.dom.schema);
  const origins = fibres(right);
  for (const { span, object, field } of fieldSpans(left.dom.schema)) {
    const { name, default: fallback } = schema.objects[object].fields[field];
    for (const [row, from] of origins[object].entries()) {
      if (owners(right.codom, span).includes(row)) continue;
      const part = `${showPart(schema, { object, row })} of R`;
      if (from.length === 0 && fallback === undefined)
        throw new AlgebraError(`${part} is new, so it needs its ${name}`);
      if (from.some((kept) => owners(left.codom, span).includes(left.components[object][kept]))) {
        throw new AlgebraError(`${part} would lose its ${name}: L states it, so I must keep it or R must set it`);
      }
    }
  }
}
