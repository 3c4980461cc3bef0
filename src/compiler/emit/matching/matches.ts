// The functions that keep a set of matches up to date, and tell whatever holds their clocks.

import { objectOf } from "../../../model/expressions.ts";
import { Groups } from "../../../runtime/structures/groups.ts";
import type { MatchSet } from "../../plan/matching/matches.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, block, type Code, or } from "../js/code.ts";
import type { Writes } from "../storage/writes.ts";
import { allOf, eachMatch } from "./search.ts";

/** What is kept for each match. Its code reads the match's slot as `slot`, and its roots by their names. */
export interface Sink {
  readonly has: string;
  enter(): Code;
  readonly leave: Code;
  /** For a match that stays, when something that it reads may have changed. */
  update?(): Code;
}

/** Statements that name the roots of the match in `slot`. */
export function bindRoots(g: Emitter, { table, roots, listing }: MatchSet): Code {
  if (!listing) return `const ${nameOf(roots[0])} = slot;`;
  return roots.map(
    (root, i) => `const ${nameOf(root)} = ${g.tuples(table)}.values[slot * ${roots.length} + ${i}] | 0;`,
  );
}

/** An expression for the slot of the match whose roots have been named. */
export function slotOf(g: Emitter, { table, roots, listing }: MatchSet): string {
  return listing ? g.find(table, roots.map(nameOf)) : nameOf(roots[0]);
}

export function emitMatches(writes: Writes, set: MatchSet, sink: Sink): void {
  const { g, triggers } = writes;
  const { unit } = g;
  const { table, roots, watcher, listing } = set;
  const scope = new Expressions(g, "maintained");
  const named = roots.filter(({ object }) => g.layout.tables[object].kind === "object");
  const stamps = set.identity.map((path) => ({
    kept: `${unit.column("stamp", table, Float64Array)}[slot]`,
    birth: `${g.births(objectOf(path))}[${scope.value(path)}]`,
  }));
  const byRoot = listing
    ? roots.map(({ object }) => unit.structure("matchesOf", () => new Groups(), table, object))
    : [];
  const leave = block(`if (${sink.has})`, sink.leave);

  const start = unit.define(
    `start${watcher.id}`,
    ["slot"],
    bindRoots(g, set),
    stamps.map(({ kept, birth }) => `${kept} = ${birth};`),
    g.guard(watcher.subject, named, sink.enter),
  );
  unit.define(
    `drop${watcher.id}`,
    ["slot"],
    leave,
    listing && [
      bindRoots(g, set),
      byRoot.map((groups, i) => `${groups}.remove(${nameOf(roots[i])}, slot);`),
      writes.removeTuple(table, "slot"),
    ],
  );
  const holds = () => and([...roots.map((root) => g.alive(root.object, nameOf(root))), allOf(scope, set.conditions)]);
  const isAnother = or(stamps.map(({ kept, birth }) => `${kept} !== ${birth}`));
  unit.define(
    `look${watcher.id}`,
    ["slot"],
    listing && `if (!(${g.alive(table, "slot")})) return;`,
    bindRoots(g, set),
    g.guard(watcher.subject, named, () => [
      `if (!(${holds()})) drop${watcher.id}(slot);`,
      `else if (!(${sink.has})) ${start}(slot);`,
      stamps.length > 0 && block(`else if ${isAnother}`, sink.leave, `${start}(slot);`),
      sink.update && block("else", sink.update()),
    ]),
  );

  listing?.forEach(({ watcher: own, search }, index) => {
    const root = roots[index];
    const x = nameOf(root);
    const groups = byRoot[index];
    const list = () =>
      block(
        `if (${slotOf(g, set)} === 0)`,
        `const slot = ${writes.allocate(table)};`,
        writes.insertTuple(table, "slot"),
        byRoot.map((each, i) => `${each}.add(${nameOf(roots[i])}, slot);`),
        `${start}(slot);`,
      );
    unit.define(
      `look${own.id}`,
      [x],
      // Backwards, since a match that is dropped gives its place to the last.
      block(
        `for (let i = ${groups}.size(${x}) - 1; i >= 0; i--)`,
        g.look,
        `look${watcher.id}(${groups}.member(${x}, i));`,
      ),
      `if (!(${g.alive(root.object, x)})) return;`,
      g.guard(own.subject, [], () => eachMatch(scope, search, list())),
    );
    unit.define(`drop${own.id}`, ["x"], triggers.touch(own, "x"));
  });
}
