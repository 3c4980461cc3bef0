// Homomorphisms by name. What the given images force need not be written.
import { byObject, objectNamed, rowNamed, rowNumbers, showPart } from "../csets/cset.ts";
import { fieldSpans, owners, totalSchema } from "../csets/partial.ts";
import { addParts } from "../csets/rows.ts";
import type { Term } from "../csets/terms.ts";
import type { CSet, Data, ObjectName, Rows, Spec } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";
import { arrow, type Homomorphism, natural, requireSameSchema } from "./homomorphism.ts";
import { homomorphisms, type RowSets } from "./search.ts";

/** The checked homomorphism with these images by object number. Those of a partial instance's fields follow. */
export function fromComponents<S extends Spec>(X: CSet<S>, Y: CSet<S>, images: RowSets): Homomorphism<S> {
  requireSameSchema(X, Y);
  const total = totalSchema(X.schema);
  const fields = fieldSpans(X.schema).map(({ span, object, field }) =>
    owners(X, span).map((row) => {
      const image = owners(Y, span).indexOf(images[object][row]);
      if (image >= 0) return image;
      const [from, to] = [row, images[object][row]].map((row) => showPart(total, { object, row }));
      const { name } = total.objects[object].fields[field];
      throw new AlgebraError(`not a homomorphism: ${from} states its ${name}, but goes to ${to}, which does not`);
    }),
  );
  return natural(arrow(X, Y, [...images.slice(0, total.objects.length), ...fields]));
}

/** The one homomorphism X → Y that has these images. It is an error if there is none, or more than one. */
export function homomorphism<S extends Spec>(
  X: CSet<S>,
  Y: CSet<S>,
  images: Rows<NoInfer<S>, number | undefined> = {},
): Homomorphism<S> {
  const given = byObject<readonly (number | undefined)[]>(totalSchema(X.schema), images).map((rows = []) =>
    rows.filter((row) => row !== undefined),
  );
  const [found, other] = homomorphisms(X, Y, { initial: images });
  if (!found) {
    // With every image given, the check can say which square fails.
    if (given.every((rows, object) => rows.length === X.tables[object].size)) return fromComponents(X, Y, given);
    throw new AlgebraError("no homomorphism has these images");
  }
  if (!other) return found;
  const object = found.components.findIndex((rows, object) => String(rows) !== String(other.components[object]));
  throw new AlgebraError(`more than one homomorphism fits: give the images of ${X.schema.objects[object].name}`);
}

/** The map that sends each row of X to the row of Y with the same number. */
export function inclusion<S extends Spec>(X: CSet<S>, Y: CSet<S>): Homomorphism<S> {
  return fromComponents(X, Y, rowNumbers(X));
}

/** The map between patterns that sends each part to the one of its name, or of the name that `renamed` gives it. */
export function byName<S extends Spec>(
  X: CSet<S>,
  Y: CSet<S>,
  renamed: { readonly [name: string]: string | undefined } = {},
): Homomorphism<S> {
  const { names } = X;
  if (!names || !Y.names) throw new AlgebraError("only a pattern has names for its parts: make it with pattern");
  const images = new Map(Object.entries(renamed));
  const unknown = [...images.keys()].find((name) => !names.flat().includes(name));
  if (unknown !== undefined) throw new AlgebraError(`the pattern has no part named "${unknown}"`);
  const rows = names.map((listed, object) => listed.map((name) => rowNamed(Y, object, images.get(name) ?? name)));
  return fromComponents(X, Y, rows);
}

/** The inclusion of X into X with more parts: the usual way to write a rule's leg or a condition. */
export function extend<S extends Spec>(X: CSet<S>, data: NoInfer<Data<S, Term>>): Homomorphism<S> {
  return inclusion(X, addParts(X, data));
}

/** Where the rows of one object go. */
export function component<S extends Spec>(f: Homomorphism<S>, name: ObjectName<S>): readonly number[] {
  return f.components[objectNamed(f.dom.schema, name)];
}
