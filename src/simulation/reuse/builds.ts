// Until `init` draws a random number it is the same in every run, so later runs copy a lattice or a file's parts from
// an earlier one in place of building them.
import type { Linked } from "../../compiler/program.ts";
import type { Random } from "../../random/random.ts";
import type { Memory } from "../../runtime/memory.ts";
import { isEqual } from "../../runtime/structures/arrays.ts";
import { type Image, imageOf, overwrite } from "../checkpoints/image.ts";
import type { Prepared } from "../prepare.ts";

/** No copy is kept of a world with more parts than this. */
export const MOST_COPIED = 2 ** 20;

/** For each model that has been run: the memory after some of its builders, by their place in the order of calls. */
const built = new WeakMap<Prepared, Map<number, Image>>();

/** For a run whose `init` is about to begin: the function through which to call each builder. */
export function reusingBuilds(prepared: Prepared, memory: Memory, setup: Linked, random: Random) {
  // A model that is run only once keeps nothing.
  const images = built.get(prepared);
  if (!images) built.set(prepared, new Map());
  const { store } = memory;
  const unused = random.state.slice();
  let calls = 0;
  return (build: () => void): void => {
    const place = calls++;
    const image = images?.get(place);
    if (image) {
      overwrite(memory, image);
      setup.rebind();
      return;
    }
    const before = store.parts;
    build();
    // Copying the whole world pays only if the builder made most of it.
    if (isEqual(random.state, unused) && store.parts > 2 * before && store.parts <= MOST_COPIED)
      images?.set(place, imageOf(memory, new Set(), true));
  };
}
