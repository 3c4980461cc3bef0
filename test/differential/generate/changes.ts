// Random assignments and creations, for rules and blocks alike. Their random forms have only one outcome.
import {
  type Atom,
  atomText,
  type Context,
  condition,
  located,
  type Part,
  reachable,
  term,
  value,
} from "./expressions.ts";
import { jump } from "./flows.ts";
import { type Link, level, position, type Sort, type Thing, VALUES, VARS } from "./schema.ts";

export interface Change {
  /** Absent for a var. */
  part?: Part;
  field: string;
  op: string;
  value: string;
}

/** A unique link of `thing`, and the old part that it is to point at. */
export interface Claim {
  thing: Thing;
  link: Link;
  target: string;
}

export const changeText = ({ part, field, op, value }: Change) =>
  `${part ? `${part.name}.` : ""}${field} ${op} ${value}`;

/** Bounded, so that reals stay exact and ints keep meeting. */
export function stored(c: Context, sort: Sort): string {
  const { dice } = c;
  if (sort === "bool") return dice.chance(0.5) ? `(${condition(c)})` : value(c, sort);
  if (sort === "real" || sort === "size") return `max(-2.0, min(2.0, ${value(c, sort)}))`;
  if (sort !== "int") return value(c, sort);
  return dice.choose("stored", {
    constant: [3, () => dice.pick(VALUES.int)],
    computed: [5, () => `(${value(c, sort)} + 1) % 3`],
    draw: [0.5, () => "draw(UniformInt(min = 2, max = 2))"],
    random: [0.3, () => "floor(random())"],
    "may fail": [0.3, () => `6 % (${term(c, "int")} - 2) % 3`],
    time: [0.5, () => "floor(time) % 3"],
  });
}

function linkValue(c: Context, options: Part[]): string {
  const [a, b] = [c.dice.pick(options).name, c.dice.pick(options).name];
  return a !== b && c.dice.maybe("link chosen by if", 0.1) ? `(if ${condition(c)} then ${a} else ${b})` : a;
}

/** Positions stay on their grid. */
function move(c: Context): Change | undefined {
  const { dice } = c;
  const [part, other] = [dice.pick(located(c)), dice.pick(located(c))];
  if (!part) return undefined;
  const axis = dice.pick(part.thing.axes);
  const [field, op, written] = dice.choose("move", {
    step: [4, () => [axis, dice.pick(["+=", "-="]), dice.pick(["0.25", "0.75", "1.5", "5"])]],
    jump: [2, () => [axis, "=", position(dice)]],
    beside: [2, () => [axis, "=", `${other.name}.${axis} + 0.5`]],
    towards: [2, () => [axis, "+=", `round(2 * offset(${part.name}.${axis}, ${other.name}.${axis})) / 4`]],
    "own time restarts": [3, () => ["since", "=", "time"]],
  });
  return { part, field, op, value: written };
}

/** `fresh` are the parts made by the same firing, which may be pointed at and not read. */
export function assignment(c: Context, fresh: Part[], claims: Claim[]): Change {
  const { dice } = c;
  const part = dice.pick(dice.chance(0.7) ? c.parts : reachable(c));
  const write = (owner: Part | undefined, { name: field, sort }: { name: string; sort: Sort }): Change => {
    const now = owner ? `${owner.name}.${field}` : field;
    const next = {
      Hue: `(if ${now} == Red then Green else if ${now} == Green then Blue else Red)`,
      bool: `(not ${now})`,
      int: `(${now} + 1) % 3`,
      string: `(if ${now} == "a" then "" else "a")`,
      real: `0.5 - ${now}`,
      large: `(if ${now} == 3 then ${dice.pick(VALUES.large)} else 3)`,
      size: `abs(2.0 - ${now})`,
    }[sort];
    const adds = sort === "int" || sort === "real";
    const step = () => (sort === "real" ? "0.25" : dice.pick(["1", "1", `${term(c, "int")} % 2`]));
    const [op, written] = dice.choose("assignment", {
      constant: [3, () => ["=", dice.pick(VALUES[sort])]],
      cycle: [3, () => ["=", next]],
      computed: [2, () => ["=", stored(c, sort)]],
      "+=": [adds ? 2 : 0, () => ["+=", step()]],
      "itself plus": [adds ? 1 : 0, () => ["=", `${now} + ${step()}`]],
      "-=": [adds ? 1.5 : 0, () => ["-=", step()]],
    });
    return { part: owner, field, op, value: written };
  };
  return dice.choose("set", {
    attribute: [6, () => part && write(part, dice.pick(part.thing.attributes))],
    flowing: [c.levels ? 5 : 0, () => jump(c)],
    move: [c.things[0].axes.length > 0 ? 12 : 0, () => move(c)],
    record: [0.7, () => ({ field: "last", op: "=", value: value(c, "int") })],
    var: [1.5, () => write(undefined, dice.pick([...VARS, VARS[0]]))],
    link: [
      5,
      () => {
        const link = part && dice.pick(part.thing.links);
        if (!link) return undefined;
        const options = [...reachable(c, link.target), ...fresh.filter(({ thing }) => thing === link.target)].filter(
          ({ name }) => name !== `${part.name}.${link.name}` || dice.chance(0.05),
        );
        if (options.length === 0) return undefined;
        const target = linkValue(c, options);
        if (link.unique) claims.push({ thing: part.thing, link, target });
        return { part, field: link.name, op: "=", value: target };
      },
    ],
  });
}

export interface Creation {
  atom: Atom;
  count?: string;
}

export const creationText = ({ atom, count }: Creation) => `${count ? `${count} of ` : ""}${atomText(atom)}`;

/** A new part or several, after any new parts that they point at. */
export function creations(c: Context, claims: Claim[]): Creation[] {
  const { dice } = c;
  const made: Creation[] = [];
  const named: Part[] = [];
  const make = (thing: Thing, count?: string): Atom => {
    const atom = { name: count ? "" : dice.name("y"), thing, fields: new Map() };
    if (!count) named.push(atom);
    for (const link of thing.links) {
      const old = reachable(c, link.target);
      const sibling = dice.pick(named.filter((part) => part.thing === link.target));
      if (old.length > 0 && dice.chance(link.unique ? 0.7 : 0.9)) {
        atom.fields.set(link.name, linkValue(c, old));
        if (link.unique) claims.push({ thing, link, target: atom.fields.get(link.name) });
      } else atom.fields.set(link.name, (sibling ?? make(link.target)).name);
    }
    for (const { name, sort, initial } of thing.attributes)
      if (!initial || dice.chance(0.5))
        atom.fields.set(name, dice.chance(0.3) ? stored(c, sort) : dice.pick(VALUES[sort]));
    for (const name of thing.levels) atom.fields.set(name, `${level(dice)} + sin(time + count(${thing.name})) / 4`);
    const parent = thing.axes.length > 0 && dice.pick(located(c));
    if (parent) atom.fields.set("x", `${parent.name}.x + ${position(dice)}`);
    made.push({ atom, count });
    return atom;
  };
  const thing = dice.pick(c.things);
  const several = dice.maybe("create N of", thing.links.some(({ unique }) => unique) ? 0.03 : 0.25);
  make(thing, several ? dice.pick(["2", "3", "9", `(${term(c, "int")} % 3)`]) : undefined);
  return made;
}
