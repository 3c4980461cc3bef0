// The functions that keep a set of matches up to date, and tell whatever holds their clocks.
import { objectOf } from "../../../model/expressions.ts";
import { Groups } from "../../../runtime/structures/groups.ts";
import type { MatchSet } from "../../plan/matching/matches.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, assign, block, type Code, define, type Js, js, named, or, run, when } from "../js/code.ts";
import type { Writes } from "../storage/writes.ts";
import { allOf, eachMatch } from "./join.ts";

/** What is kept for each match of a set. Its code reads the match's slot as `slot`, and its roots by their names. */
export interface MatchHooks {
  readonly set: MatchSet;
  readonly isEnabled: Js;
  readonly enable: Code;
  readonly disable: Code;
  /** For a match that stays enabled, when something that it reads may have changed. */
  readonly update?: Code;
}

/** Statements that name the roots of the match in `slot`. */
export function bindRoots(emitter: Emitter, { table, roots, listing }: MatchSet): Code {
  return roots.map((root, i) =>
    define(nameOf(root), listing ? js`${emitter.tuples(table)}.values[slot * ${roots.length} + ${i}] | 0` : "slot"),
  );
}

/** An expression for the slot of the match whose roots have been named. */
export function slotOf(emitter: Emitter, { table, roots, listing }: MatchSet): Js {
  if (listing) return emitter.find(table, roots.map(nameOf));
  return emitter.plan.tables[table].kind === "unit" ? 1 : nameOf(roots[0]);
}

export function emitMatches(writes: Writes, { set, isEnabled, enable, disable, update }: MatchHooks): void {
  const { emitter, triggers } = writes;
  const { module } = emitter;
  const { table, roots, watcher, listing } = set;
  const { subject } = emitter.plan.watchers[watcher];
  const scope = new Expressions(emitter);
  const stamps = set.identity.map((path) => ({
    kept: js`${module.column("stamp", table, Float64Array)}[slot]`,
    birth: emitter.birth(objectOf(path), scope.value(path)),
  }));
  const byRoot = listing
    ? roots.map(({ object }) => module.structure("matchesOf", () => new Groups(), table, object))
    : [];
  const inGroups = (verb: string) => byRoot.map((groups, i) => js`${groups}.${verb}(${nameOf(roots[i])}, slot);`);
  const verb = (stem: string, ...body: Code[]) => run(module.define(named(stem, watcher), ["slot"], body), "slot");

  const start = verb(
    "enable",
    bindRoots(emitter, set),
    stamps.map(({ kept, birth }) => assign(kept, birth)),
    emitter.guard(subject, roots, enable),
  );
  const drop = verb(
    "drop",
    when(isEnabled, disable),
    listing && [bindRoots(emitter, set), inGroups("remove"), writes.removeTuple(table, "slot")],
  );
  const holds = and([...roots.map((root) => emitter.alive(root.object, nameOf(root))), allOf(scope, set.conditions)]);
  verb(
    "recheck",
    listing && js`if (!(${emitter.alive(table, "slot")})) return;`,
    bindRoots(emitter, set),
    emitter.guard(
      subject,
      roots,
      js`if (!(${holds})) ${drop}`,
      js`else if (!(${isEnabled})) ${start}`,
      stamps.length > 0 &&
        block(js`else if ${or(stamps.map(({ kept, birth }) => js`${kept} !== ${birth}`))}`, disable, start),
      update && block("else", update),
    ),
  );

  for (const [index, { watcher: own, join }] of listing?.entries() ?? []) {
    const [x, groups] = [nameOf(roots[index]), byRoot[index]];
    const list = when(
      js`${slotOf(emitter, set)} === 0`,
      define("slot", writes.allocate(table)),
      writes.insertTuple(table, "slot"),
      inGroups("add"),
      start,
    );
    module.define(
      named("recheck", own),
      [x],
      // Backwards, since a match that is dropped gives its place to the last.
      block(
        js`for (let i = ${groups}.size(${x}) - 1; i >= 0; i--)`,
        emitter.visit,
        run(named("recheck", watcher), js`${groups}.member(${x}, i)`),
      ),
      js`if (!(${emitter.alive(roots[index].object, x)})) return;`,
      emitter.guard(subject, [], eachMatch(scope, join, list)),
    );
    module.define(named("drop", own), ["x"], triggers.invalidate(own, "x"));
  }
}
