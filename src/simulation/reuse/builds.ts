// Until `init` draws a random number it is the same in every run, so later runs take a lattice or a file's parts from
// an earlier one in place of building them. They share the tables that nothing else changes, and copy the rest.
import type { Linked } from "../../compiler/program.ts";
import type { Random } from "../../random/random.ts";
import type { Memory } from "../../runtime/memory.ts";
import { Table } from "../../runtime/store.ts";
import { isEqual } from "../../runtime/structures/arrays.ts";
import { type Image, imageOf, overwrite } from "../checkpoints/image.ts";
import type { Prepared } from "../prepare.ts";

/** No copy is kept of a world with more parts than this. */
export const MOST_COPIED = 2 ** 20;

/** The memory after a builder: the tables that runs share, and all else. */
interface Build {
  readonly shared: readonly Table[];
  readonly rest: Image;
}

/** For each model that has been run: what some of its builders left, by their place in the order of calls. */
const built = new WeakMap<Prepared, Map<number, Build>>();

function copyOf(table: Table): Table {
  const copy = new Table(table.holds, table.limit);
  copy.share(table);
  copy.detach();
  return copy;
}

/** For a run whose `init` is about to begin: the function through which to call each builder. */
export function reusingBuilds(prepared: Prepared, memory: Memory, setup: Linked, random: Random) {
  // A model that is run only once keeps nothing.
  const builds = built.get(prepared);
  if (!builds) built.set(prepared, new Map());
  const { store } = memory;
  const unused = random.state.slice();
  const tables = prepared.compiled.plan.onlyBuilt.map((object) => store.tables[object]);
  let [calls, isSharing] = [0, false];
  return (build: () => void): void => {
    const place = calls++;
    const earlier = builds?.get(place);
    if (earlier) {
      overwrite(memory, earlier.rest);
      for (const [i, table] of tables.entries()) table.share(earlier.shared[i]);
    } else if (isSharing) for (const table of tables) table.detach();
    isSharing = earlier !== undefined;
    setup.rebind();
    if (earlier) return;
    const before = store.parts;
    build();
    // Copying the whole world pays only if the builder made most of it.
    if (isEqual(random.state, unused) && store.parts > 2 * before && store.parts <= MOST_COPIED)
      builds?.set(place, { shared: tables.map(copyOf), rest: imageOf(memory, new Set(tables), true) });
  };
}
