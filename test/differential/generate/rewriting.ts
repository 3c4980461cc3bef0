// Random `clone` and `merge` clauses.
import { stored } from "./changes.ts";
import { type Atom, type Context, condition, reachable, within } from "./expressions.ts";
import type { Thing } from "./schema.ts";

/** The objects with a path of links to this one, through none of `barred`. */
function pointingAt(things: Thing[], thing: Thing, barred: Thing[] = []): Thing[] {
  const owners = (target: Thing) =>
    things.filter((each) => !barred.includes(each) && each.links.some((link) => link.target === target));
  const reached = new Set(owners(thing));
  for (const each of reached) for (const owner of owners(each)) reached.add(owner);
  return [...reached];
}

function cloneClause(c: Context, original: Atom): string {
  const { dice, things } = c;
  const { thing } = original;
  const given = [
    ...thing.attributes.filter(() => dice.chance(0.3)).map(({ name, sort }) => `${name} = ${stored(c, sort)}`),
    ...thing.links
      .filter(({ unique }) => dice.maybe("clone: a link is given", unique ? 0.8 : 0.2))
      .map(({ name, target }) => `${name} = ${dice.pick(reachable(c, target)).name}`),
  ];
  // A cycle of links must be left out, and what has a unique link mostly is, or few clones would fire.
  const barred = pointingAt(things, thing).filter(
    (each) =>
      pointingAt(things, each).includes(each) || dice.chance(each.links.some(({ unique }) => unique) ? 0.7 : 0.1),
  );
  const partly = pointingAt(things, thing, barred)
    .filter(() => dice.maybe("clone: except some", 0.3))
    .map((each) => {
      const part = { name: dice.name("x"), thing: each };
      return `${part.name}: ${each.name} where ${part.name}.n == 1 or ${condition({ ...within(c, [part]), depth: 0 })}`;
    });
  const exceptions = [...barred.map(({ name }) => name), ...partly].map((text) => ` except ${text}`);
  return `clone ${original.name} as ${dice.name("y")}${given.length > 0 ? `(${given.join(", ")})` : ""}${exceptions.join("")}`;
}

export function cloneClauses(c: Context, kept: Atom[]): string[] {
  const { dice, things } = c;
  const targets = kept.filter(({ thing }) => pointingAt(things, thing).length > 0);
  const original = () => dice.pick(targets.length > 0 && dice.chance(0.85) ? targets : kept);
  return Array.from({ length: dice.maybe("clone: twice", 0.15) ? 2 : 1 }, () => cloneClause(c, original()));
}

export function mergeClause({ dice }: Context, kept: Atom[]): { from: string; text: string } | undefined {
  const pair = dice.pick(
    kept.flatMap((a) => kept.filter((b) => a !== b && a.thing === b.thing).map((b) => [a.name, b.name])),
  );
  return pair && { from: pair[0], text: `merge ${pair[0]} into ${pair[1]}` };
}
