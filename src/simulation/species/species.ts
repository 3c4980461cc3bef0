// The kinds of complex in a state, up to isomorphism, with their counts.
import type { Instance } from "../../algebra/csets/instance.ts";
import { links } from "../../algebra/csets/schema.ts";
import { isomorphismClasses } from "../../algebra/morphisms/isomorphism.ts";
import { InputError } from "../../model/errors.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { complexesOf } from "./complexes.ts";
import { Notation, undirectedIn } from "./notation.ts";

export interface Species {
  readonly count: number;
  /** As `component_size` counts: without the parts that only join others. */
  readonly size: number;
  readonly complex: string;
}

/** The objects through which the model's own expressions measure connection. */
function jointsNamedIn(node: unknown): number[] {
  if (typeof node !== "object" || node === null) return [];
  const { through } = node as { through?: readonly number[] };
  return [...(through ?? []), ...Object.values(node).flatMap(jointsNamedIn)];
}

/**
 * The objects whose links join parts. By default that is all that have links, but for those that the model's own
 * `component_size` and the like treat as members of a complex.
 */
export function jointsOf({ schema, rules, flows, blocks, observables }: Model, names?: readonly string[]): number[] {
  const all = links(schema);
  const linking = [...new Set(all.map(({ object }) => object))];
  if (!names) {
    const named = jointsNamedIn([rules, flows, blocks, observables]);
    const isMember = (object: number) => all.some((link) => link.target === object && named.includes(link.object));
    return linking.filter((object) => named.includes(object) || !isMember(object));
  }
  const choices = linking.map((object) => schema.objects[object].name);
  return names.map((name) => {
    if (choices.includes(name)) return linking[choices.indexOf(name)];
    const mend = didYouMean(name, choices, `choose from: ${choices.join(", ") || "none"}`);
    throw new InputError({ message: `there is no object "${name}" with links that could join parts`, mend });
  });
}

/** The most agents that are written out in the search for a species' text. */
const SEARCH = 2500;

/** The commonest first, and then the smallest. */
export function speciesOf(state: State, joints: readonly number[]): Species[] {
  let notation: Notation | undefined;
  // Equal texts are a quick proof of isomorphism, which leaves few complexes for the full test.
  const written = new Map<string, { complex: Instance; text: string; count: number }>();
  for (const complex of complexesOf(state, joints)) {
    notation ??= new Notation(complex.schema, undirectedIn(state.instance, joints));
    const text = notation.text(complex, 1);
    const same = written.get(text) ?? { complex, text, count: 0 };
    written.set(text, same);
    same.count++;
  }
  const targets = new Set(
    links(state.instance.schema).flatMap((link) => (joints.includes(link.object) ? link.target : [])),
  );
  const isCounted = (object: number) => !joints.includes(object) || targets.has(object);
  // A complex that is alone in its size, as a giant one is, needs no test.
  const bySize = groupBy([...written.values()], ({ complex }) => String(complex.tables.map(({ size }) => size)));
  const classes = [...bySize.values()].flatMap((alike) =>
    alike.length === 1
      ? [alike]
      : isomorphismClasses(alike.map(({ complex }) => complex)).map((members) => members.map((k) => alike[k])),
  );
  const species = classes.map((members) => {
    const [{ complex, text }] = members;
    const size = complex.tables.reduce((sum, table, object) => sum + (isCounted(object) ? table.size : 0), 0);
    const count = members.reduce((sum, member) => sum + member.count, 0);
    const tries = Math.floor(SEARCH / size);
    return { count, size, complex: tries > 1 && size > 1 ? (notation as Notation).text(complex, tries) : text };
  });
  return species.sort((a, b) => b.count - a.count || a.size - b.size || (a.complex < b.complex ? -1 : 1));
}
