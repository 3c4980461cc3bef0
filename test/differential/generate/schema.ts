// Random schemas and first states. Values come from small sets, so that joins and conditions often hold,
// and reals are dyadic, so that a sum is the same in any order.
import type { Dice } from "./dice.ts";

export const VALUES = {
  int: ["0", "1", "2", "0", "1", "-1"],
  Hue: ["Red", "Green", "Blue", "Red"],
  bool: ["true", "false"],
  string: ['"a"', '"__proto__"', '""', '"a"'],
  real: ["0.0", "0.5", "1.5", "-0.25", "0.5"],
  /** A real that is never negative, and so can stand bare in a rate. */
  size: ["0.0", "0.5", "1.0", "2.0", "1.0"],
  /** Ints on both sides of the square root of 2^53, and at a third, a half and all of it. */
  large: ["0", "1", "3", "-2", "94906265", "94906267", "3002399751580331", "-4503599627370497", "9007199254740991"],
};
export type Sort = keyof typeof VALUES;

export interface Attribute {
  name: string;
  sort: Sort;
  initial?: string;
}
export interface Link {
  name: string;
  target: Thing;
  unique: boolean;
}
export interface Thing {
  name: string;
  attributes: Attribute[];
  links: Link[];
  /** The real fields that flows may change. They are kept apart from the attributes, whose values are exact. */
  levels: string[];
  /** If it lives in the model's space, the axes. Such an object also has `since`, the time of its last change. */
  axes: string[];
}

/** On a grid of quarters, so that distances often tie with a radius. Some lie beyond the end of an axis. */
export const position = (dice: Dice) => (dice.int(-2, 15) / 4).toFixed(2);

/** A value for a field that may flow. Two are seldom equal, and none is a threshold. */
export const level = (dice: Dice) => (dice.int(1, 2000) / 1000).toFixed(3);
export const threshold = (dice: Dice) => `${(dice.int(1000, 19000) / 10000).toFixed(4)}7`;

const ATTRIBUTES: [string, Sort, number][] = [
  ["n", "int", 1],
  ["s", "Hue", 0.7],
  ["k", "size", 0.6],
  ["r", "real", 0.4],
  ["b", "bool", 0.35],
  ["w", "string", 0.25],
  ["g", "large", 0.3],
];

const DECLARED: Partial<Record<Sort, string>> = { size: "real", large: "int" };

export const VARS: Attribute[] = [
  { name: "vn", sort: "int" },
  { name: "vs", sort: "Hue" },
  { name: "vk", sort: "size" },
  { name: "vr", sort: "real" },
  { name: "vb", sort: "bool" },
  { name: "vw", sort: "string" },
  { name: "vg", sort: "large" },
];

/** With `graph`, the last object is an edge between two parts of the first. */
export function randomSchema(dice: Dice, graph: boolean, flowing: boolean, axes: string[]): Thing[] {
  const things: Thing[] = dice.times(2, dice.chance(0.3) ? 4 : 3, (i) => ({
    name: "ABCD"[i],
    attributes: ATTRIBUTES.filter(([, , p]) => dice.chance(p)).map(([name, sort]) => {
      const value = dice.pick(VALUES[sort]);
      const drawn = sort === "int" && dice.chance(0.2) ? `draw(UniformInt(min = ${value}, max = ${value}))` : value;
      return { name, sort, initial: dice.chance(0.5) ? drawn : undefined };
    }),
    links: [],
    axes: i === 0 || (axes.length > 0 && dice.chance(0.7)) ? axes : [],
    levels:
      flowing && (i === 0 || dice.chance(0.6))
        ? ["u", ...["v", "q"].filter((name) => dice.chance(name === "v" ? 0.6 : 0.25))]
        : [],
  }));
  for (const [i, thing] of things.entries()) {
    const count = dice.pick(i === 0 ? [0, 0, 0, 1] : i === things.length - 1 ? [1, 2, 2, 2] : [0, 1, 1, 1, 2]);
    const earlier = things.slice(0, i);
    thing.links = ["to", "via"].slice(0, count).map((name) => ({
      name,
      target: i === 0 || dice.chance(0.15) ? dice.pick([thing, dice.pick(things)]) : dice.pick(earlier),
      unique: dice.chance(0.22),
    }));
  }
  if (graph)
    things[things.length - 1].links = ["to", "via"].map((name) => ({ name, target: things[0], unique: false }));
  return things;
}

export function schemaText(dice: Dice, things: Thing[]): string {
  const objects = things.map(({ name, attributes, links, levels, axes }) => {
    const fields = [
      ...axes.map((axis) => `${axis}: real = ${position(dice)}`),
      ...(axes.length > 0 ? ["since: real = time"] : []),
      ...levels.map((field) => `${field}: real = ${level(dice)}`),
      ...links.map((link) => `${link.name}: ${link.target.name}${link.unique ? " unique" : ""}`),
      ...attributes.map((a) => `${a.name}: ${DECLARED[a.sort] ?? a.sort}${a.initial ? ` = ${a.initial}` : ""}`),
    ];
    return `object ${name} { ${dice.shuffle(fields).join(", ")} }`;
  });
  const vars = VARS.map(({ name, sort }) => `var ${name} = ${dice.pick(VALUES[sort])}`);
  return [
    "enum Hue { Red, Green, Blue }",
    ...objects,
    `${vars.join("  ")}  var last = 0  var stock = ${dice.int(0, 3)}`,
    ...(things[0].levels.length > 0 ? [`var vu = ${level(dice)}  var vv = ${level(dice)}`] : []),
    ...(things[0].axes.length > 0
      ? [
          `space { ${things[0].axes.map((axis) => axis + dice.pick(["", " wrap 4", " wrap 3", " wrap 16"])).join(", ")} }`,
        ]
      : []),
    `param one = 1  param tick = ${dice.pick(["DiscreteHazard(1)", "ContinuousHazard(0.25)"])}`,
  ].join("\n");
}

/** A few named parts of each object and, if `crowded`, a few dozen more. */
export function initText(dice: Dice, things: Thing[], crowded: boolean): string {
  const sizes = new Map(things.map((thing) => [thing, dice.int(2, thing.links.length === 2 ? 6 : 5)]));
  const size = (thing: Thing) => sizes.get(thing) as number;
  // Round a cycle of unique links, the sizes fall until all are 1.
  for (let pass = 0; pass < 6; pass++)
    for (const thing of things)
      for (const { target, unique } of thing.links)
        if (unique && target !== thing) sizes.set(thing, Math.min(size(thing), Math.max(1, size(target) - 1)));
  const names = (thing: Thing) => Array.from({ length: size(thing) }, (_, i) => `${thing.name.toLowerCase()}${i}`);
  const atoms = things.flatMap((thing) => {
    const spread = thing.links.map(({ target }) => dice.shuffle(names(target)));
    return names(thing).map((name, i) => {
      const fields = [
        ...thing.links.map((link, l) => `${link.name} = ${link.unique ? spread[l][i] : dice.pick(spread[l])}`),
        ...thing.attributes.map((a) => `${a.name} = ${dice.pick(VALUES[a.sort])}`),
        ...thing.levels.map((field) => `${field} = ${level(dice)}`),
        ...thing.axes.map((axis) => `${axis} = ${position(dice)}`),
        ...(thing.axes.length > 0 ? [`since = -${dice.int(0, 8) / 4}`] : []),
      ];
      return `${name}: ${thing.name}(${fields.join(", ")})`;
    });
  });
  const roomy = things.filter(({ links }) => crowded && !links.some(({ unique }) => unique));
  const crowds = roomy.slice(-2).map((thing) => {
    const either = (values: string[]) =>
      `if count(${thing.name}) % ${dice.int(2, 4)} == 0 then ${dice.pick(values)} else ${dice.pick(values)}`;
    const fields = [
      ...thing.links.map((link) => `${link.name} = ${either(names(link.target))}`),
      ...thing.attributes.map((a) => `${a.name} = ${either(VALUES[a.sort])}`),
      ...thing.axes.map((axis) => `${axis} = count(${thing.name}) * ${dice.pick([3, 5, 7])} % 23 / 4`),
    ];
    return `\n  create ${dice.pick([5, 11, 13, 27])} of ${thing.name}(${fields.join(", ")})`;
  });
  return `init {\n  create ${dice.shuffle(atoms).join(",\n    ")}${crowds.join("")}\n}`;
}
