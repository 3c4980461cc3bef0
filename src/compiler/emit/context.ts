// What the code of every rule in a program is written with.

import type { Atom, Model, Rule } from "../../model/model.ts";
import type { Rooted } from "../plan/matching/roots.ts";
import type { Subject } from "../plan/matching/watchers.ts";
import type { Obstacles } from "../tally.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import { Expressions } from "./expressions.ts";
import type { Code } from "./js/code.ts";
import type { Writes } from "./storage/writes.ts";

export interface Context {
  readonly model: Model;
  readonly g: Emitter;
  readonly writes: Writes;
  readonly obstacles: Obstacles;
  /** Whether time is charged to rules. */
  readonly profile: boolean;
  /** Whether clocks may be handed over from another program. */
  readonly resumed: boolean;
}

export const subjectOf = ({ name, place }: Rule): Subject => ({ name: `rule ${name}`, place });

/** Statements that name the atoms which the roots determine: all of them, or those that are `wanted`. */
export function bindPaths(
  g: Emitter,
  { paths }: Rooted,
  wanted?: ReadonlySet<number>,
  scope = new Expressions(g, "ring"),
): Code {
  return [...paths].map(
    ([id, path]) => (!wanted || wanted.has(id)) && `const ${nameOf({ id })} = ${scope.value(path)};`,
  );
}

export const namesOf = (atoms: readonly Atom[]): string[] => atoms.map(nameOf);

export const charge = ({ profile }: Context, rule: number): Code => profile && `H.charge(${rule});`;

/** With `streams per_agent`, statements that turn `R` to the next stream of this rule and part. */
export function nextStream({ model, g }: Context, rule: number, owner: Atom | undefined): Code {
  if (model.schedule.streams !== "per_agent") return [];
  const [table, slot] = owner ? [owner.object, nameOf(owner)] : [g.layout.unit, "1"];
  const name = g.unit.shared(`stream${rule}_${table}`, ["x"], () => {
    const [whose, count] = ["whose", "drawn"].map((prefix) => `${g.unit.column(prefix, table, Float64Array)}[x]`);
    const birth = `${g.births(table)}[x]`;
    return [
      `if (${whose} !== ${birth}) { ${whose} = ${birth}; ${count} = 0; }`,
      `H.select("clock", ${rule}, ${birth}, ${count}++);`,
    ];
  });
  return `${name}(${slot});`;
}
