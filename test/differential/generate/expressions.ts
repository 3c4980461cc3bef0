// Random patterns, and expressions that cannot fail unless the context allows an overflow.
import type { Dice } from "./dice.ts";
import { type Sort, type Thing, VALUES, VARS } from "./schema.ts";

export interface Part {
  name: string;
  thing: Thing;
}
export interface Atom extends Part {
  fields: Map<string, string>;
}

export interface Context {
  dice: Dice;
  things: Thing[];
  /** The named parts in scope. */
  parts: Part[];
  /** The model's named counts, each of one part. Rules that call one have the same inner pattern. */
  lets: Part[];
  /** How many more patterns may nest here. */
  depth: number;
  /** The most atoms in a pattern: the reference tries every part for each. */
  width: number;
  /** Whether to read `component_size` and `connected`. */
  components?: boolean;
  /** Whether rules may clone and merge. */
  rewrites?: boolean;
  /** Whether a condition may overflow. */
  overflows?: boolean;
  /** In a model with flows, the flowing fields that may be read. */
  levels?: string[];
  /** Whether conditions may not read them, so that a term has no jumps. */
  smooth?: boolean;
  /** Makes the forms that read them. */
  flowing?: Record<"condition" | "factor" | "value", (c: Context) => string>;
}

export const within = (c: Context, parts: Part[]): Context => ({ ...c, parts: [...c.parts, ...parts] });
export const only = (c: Context, ...parts: Part[]): Context => ({ ...c, parts });

const follow = (parts: Part[]): Part[] =>
  parts.flatMap(({ name, thing }) => thing.links.map((link) => ({ name: `${name}.${link.name}`, thing: link.target })));

/** The parts in scope and those that they link to, with the nearer ones more often. */
export function reachable({ parts }: Context, thing?: Thing): Part[] {
  const near = [...parts, ...parts, ...follow(parts)];
  return [...near, ...near, ...follow(follow(parts))].filter((part) => !thing || part.thing === thing);
}

export function fieldsOf(c: Context, sort: Sort): string[] {
  return reachable(c).flatMap(({ name, thing }) =>
    thing.attributes.filter((a) => a.sort === sort).map((a) => `${name}.${a.name}`),
  );
}

export const varOf = (sort: Sort) => VARS.find((v) => v.sort === sort)?.name;

export function atomText({ name, thing, fields }: Atom): string {
  const stated = [...fields].map(([field, value]) => `${field} = ${value}`).join(", ");
  return `${name ? `${name}: ` : ""}${thing.name}${stated ? `(${stated})` : ""}`;
}

export const patternText = (atoms: Atom[], conditions: string[]) =>
  atoms.map(atomText).join(", ") + (conditions.length > 0 ? ` where ${conditions.join(" and ")}` : "");

/** The parts in reach that live in the model's space. */
export const located = (c: Context) => reachable(c).filter(({ thing }) => thing.axes.length > 0);

/** That two parts are within a radius, which is a constant, a param or a field of one of them. */
function isNear(c: Context, a: Part, b: Part): string {
  const { dice } = c;
  const sized = [a, b].filter(({ thing }) => thing.attributes.some(({ name }) => name === "k"));
  const radius = dice.pick([
    "0.5",
    "1",
    "1.25",
    "1.25",
    "2.5",
    "one",
    "0",
    "vk",
    ...sized.flatMap(({ name }) => [`${name}.k`, `${name}.k + 0.5`]),
  ]);
  const distance = `distance(${dice.shuffle([a.name, b.name]).join(", ")})`;
  return dice.chance(0.8)
    ? `${distance} ${dice.pick(["<", "<="])} ${radius}`
    : `${radius} ${dice.pick([">", ">="])} ${distance}`;
}

/** Adds about `size` atoms, each joined in some way to those before it or to the parts in scope. */
export function randomAtoms(c: Context, size: number, group: string): { atoms: Atom[]; conditions: string[] } {
  const { dice, things } = c;
  const atoms: Atom[] = [];
  const conditions: string[] = [];
  const fresh = (thing: Thing): Atom => ({ name: dice.name("x"), thing, fields: new Map() });

  /** States an unstated link of `atom` to be one of `targets`. */
  const pointAt = (atom: Atom, targets: Part[]) => {
    const open = atom.thing.links.filter(({ name }) => !atom.fields.has(name));
    const way = dice.pick(open.flatMap((link) => targets.filter((t) => t.thing === link.target).map((t) => [link, t])));
    return way && atom.fields.set(way[0].name, way[1].name);
  };
  const share = (atom: Atom, others: Part[]) => {
    const attribute = dice.pick(atom.thing.attributes.filter(({ name }) => !atom.fields.has(name)));
    const other = attribute && dice.pick(fieldsOf(only(c, ...others), attribute.sort));
    const shifted = attribute?.sort === "int" && dice.chance(0.2);
    return other && atom.fields.set(attribute.name, shifted ? `(${other} + 1) % 3` : other);
  };
  const joined = (join: (atom: Atom) => unknown) => {
    const atom = dice.shuffle(things).map(fresh).find(join);
    return atom && [atom];
  };

  while (atoms.length < size) {
    const known = [...c.parts, ...atoms];
    const latest = atoms.length > 0 && dice.chance(0.7) ? atoms : known;
    const [a, b] = dice.shuffle(known);
    const added = dice.choose<Atom[]>(group, {
      free: [known.length > 0 ? 1.5 : 1, () => [fresh(dice.pick(things))]],
      "points at a part": [6, () => joined((atom) => pointAt(atom, latest))],
      "points at a path": [2, () => joined((atom) => pointAt(atom, follow(latest)))],
      "is pointed at": [3, () => joined((atom) => dice.shuffle(atoms).some((other) => pointAt(other, [atom])))],
      "shares an attribute": [1.5, () => joined((atom) => share(atom, latest))],
      "shares two keys": [1.5, () => joined((atom) => pointAt(atom, follow(latest)) && share(atom, latest))],
      "hangs on two parts": [
        3,
        () => b && joined((atom) => pointAt(atom, reachable(only(c, a))) && (pointAt(atom, [b]) || share(atom, [b]))),
      ],
      "is bridged": [
        atoms.length + 2 <= c.width ? 2 : 0,
        () => {
          const far = fresh(dice.pick(things));
          const tie = (atom: Atom, end: Part) => pointAt(atom, reachable(only(c, end))) || share(atom, [end]);
          const bridge = a && joined((atom) => tie(atom, a) && tie(atom, far));
          return bridge && [far, ...bridge];
        },
      ],
      "is near a part": [
        things[0].axes.length > 0 ? 14 : 0,
        () => {
          const other = dice.pick(located(only(c, ...latest)));
          return other && joined((atom) => atom.thing.axes.length > 0 && conditions.push(isNear(c, atom, other)));
        },
      ],
      "is joined by a condition": [
        1,
        () =>
          joined((atom) => {
            const mine = dice.pick(reachable(only(c, atom)));
            const theirs = dice.pick(reachable(only(c, ...latest), mine.thing).filter((p) => p.name.includes(".")));
            return theirs && conditions.push(`${mine.name} == ${theirs.name}`);
          }),
      ],
    });
    atoms.push(...added);
  }
  for (const atom of atoms) {
    const { name, sort } = dice.pick(atom.thing.attributes);
    if (!atom.fields.has(name) && dice.chance(0.5 / atoms.length))
      atom.fields.set(name, dice.maybe("field equal to a var", 0.12) ? `${varOf(sort)}` : dice.pick(VALUES[sort]));
    if (dice.chance(0.04)) pointAt(atom, [atom]);
  }
  return { atoms: dice.chance(0.3) ? dice.shuffle(atoms) : atoms, conditions };
}

/** An inner pattern, and the context of a term over it. */
export function inner(c: Context): { text: string; scope: Context } {
  const { dice } = c;
  const outer = dice.maybe("inner: global", 0.12) ? only(c) : c;
  const narrow = { ...outer, width: Math.min(c.width - 1, 2), depth: c.depth - 1 };
  const { atoms, conditions } = randomAtoms(narrow, narrow.width > 1 && dice.chance(0.25) ? 2 : 1, "inner atom");
  const scope = dice.chance(0.3) ? within(narrow, atoms) : only(narrow, ...atoms);
  const twin = dice.pick(outer.parts.filter(({ thing }) => thing === atoms[0].thing));
  if (twin && dice.maybe("inner: other than an outer atom", 0.5))
    conditions.push(`${atoms[0].name} ${dice.pick(["!=", "!=", "!=", "<"])} ${twin.name}`);
  if (dice.maybe("inner: where", 0.3)) conditions.push(condition(scope));
  if (scope.depth > 0 && dice.maybe("inner: nested", 0.25))
    conditions.push(`${dice.pick(["", "not "])}exists(${inner(scope).text})`);
  return { text: patternText(atoms, conditions), scope };
}

/** `op` over an inner pattern, or a constant where it has no matches. */
function guarded(c: Context, op: string, sort: Sort): string {
  const { text, scope } = inner(c);
  return `(if exists(${text}) then ${op}(${term(scope, sort)} for ${text}) else ${c.dice.pick(VALUES[sort])})`;
}

function call(c: Context): string | undefined {
  const calls = c.lets.flatMap(({ name, thing }) => reachable(c, thing).map((part) => `${name}(${part.name})`));
  return c.dice.pick(calls);
}

/** Some objects with two links, of which one can join this object's parts. */
function bondsOf({ dice, things }: Context, thing?: Thing): string | undefined {
  const bonds = things.filter(({ links }) => links.length === 2);
  const bond = dice.pick(bonds.filter(({ links }) => links.some(({ target }) => target === thing)));
  const more = bonds.filter((other) => other !== bond && dice.chance(0.3));
  return bond && [bond, ...more].map(({ name }) => name).join(", ");
}

function componentSize(c: Context): string | undefined {
  const part = c.dice.pick(reachable(c));
  return bondsOf(c, part?.thing)?.replace(/.*/, (bonds) => `component_size(${part.name}, ${bonds})`);
}

function connected(c: Context): string | undefined {
  const joinable = reachable(c).filter(({ thing }) => bondsOf(c, thing));
  const a = c.dice.pick(joinable);
  const b = c.dice.pick(joinable.filter(({ name }) => name !== a.name));
  return b && `${c.dice.pick(["", "not "])}connected(${a.name}, ${b.name}, ${bondsOf(c, a.thing)})`;
}

/** An int that reads the components of the whole state. */
export function overComponents(c: Context): string | undefined {
  const { dice } = c;
  const thing = dice.pick(c.things.flatMap(({ links }) => (links.length === 2 ? links : [])))?.target;
  const part = { name: dice.name("x"), thing };
  const size = thing && componentSize(only(c, part));
  if (!size) return undefined;
  const atom = `${part.name}: ${thing.name}`;
  return dice.pick([
    `sum(${size} for ${atom})`,
    `components(${atom}${dice.chance(0.5) ? ` where ${part.name}.n != 1` : ""} by ${bondsOf(c, thing)})`,
    `count(${atom} where ${size} > ${dice.int(1, 3)})`,
    `(if exists(${thing.name}) then max(${size} for ${atom}) else 0)`,
  ]);
}

/** A sum or product of large ints, which may reach 2^53. */
export function largeValue(c: Context): string {
  const { dice } = c;
  const summed = (termOf: (scope: Context) => string) => {
    const { text, scope } = inner(c);
    return fieldsOf(scope, "large").length > 0 ? `sum(${termOf(scope)} for ${text})` : undefined;
  };
  const large = (scope: Context) => dice.pick(fieldsOf(scope, "large")) ?? "vg";
  return dice.choose("large", {
    product: [2, () => `${large(c)} * ${dice.chance(0.5) ? large(c) : term(c, "int")}`],
    addition: [2, () => `(${large(c)} ${dice.pick(["+", "-"])} ${term(c, "large")})`],
    sum: [c.depth > 0 ? 4 : 0, () => summed(large)],
    "sum of products": [c.depth > 0 ? 2 : 0, () => summed((scope) => `${large(scope)} * ${term(scope, "int")}`)],
  });
}

export const term = (c: Context, sort: Sort) =>
  c.dice.chance(0.7) ? (c.dice.pick(fieldsOf(c, sort)) ?? value(c, sort)) : value(c, sort);

export function value(c: Context, sort: Sort): string {
  const { dice } = c;
  const numeric = sort === "int" || sort === "real" || sort === "size";
  const deep = numeric && c.depth > 0 ? 1 : 0;
  const int = sort === "int" ? 1 : 0;
  return dice.choose("value", {
    constant: [3, () => dice.pick(VALUES[sort])],
    param: [0.3 * int, () => "one"],
    field: [7, () => dice.pick(fieldsOf(c, sort))],
    var: [1, () => varOf(sort)],
    if: [0.5, () => `(if ${condition({ ...c, depth: 0 })} then ${value(c, sort)} else ${dice.pick(VALUES[sort])})`],
    arithmetic: [
      numeric ? 1 : 0,
      () => `(${term(c, sort)} ${sort === "size" ? "+" : dice.pick(["+", "-"])} ${value(c, sort)})`,
    ],
    function: [0.5 * int, () => dice.pick([`floor(${term(c, "real")})`, `round(${term(c, "size")})`, "abs(vn)"])],
    component_size: [c.components ? 3 * int : 0, () => componentSize(c)],
    let: [3 * deep * int, () => call(c)],
    count: [3 * deep * int, () => `count(${inner(c).text})`],
    sum: [
      deep,
      () => {
        const { text, scope } = inner(c);
        return `sum(${term(scope, sort)} for ${text})`;
      },
    ],
    min: [0.4 * deep, () => guarded(c, "min", sort)],
    max: [0.4 * deep, () => guarded(c, "max", sort)],
  });
}

export function condition(c: Context): string {
  const { dice } = c;
  const deep = c.depth > 0 ? 1 : 0;
  const compare = () => dice.pick(["==", "!=", "!=", "<", "<=", "<=", ">", ">=", ">="]);
  const sorts = reachable(c).flatMap(({ thing }) => thing.attributes.map(({ sort }) => sort));
  const sort: Sort = dice.pick(sorts) ?? "int";
  const ordered = sort === "int" || sort === "real" || sort === "size" || sort === "large";
  const g = dice.pick(fieldsOf(c, "large"));
  const overflows = c.overflows ? 1 : 0;
  const n = dice.pick(fieldsOf(c, "int"));
  return dice.choose("condition", {
    comparison: [5, () => `${term(c, sort)} ${ordered ? compare() : dice.pick(["==", "!="])} ${value(c, sort)}`],
    threshold: [
      1,
      () => {
        const part = dice.pick(c.parts);
        const own = dice.pick(part?.thing.attributes.filter(({ sort }) => sort === "size" || sort === "real") ?? []);
        const global = dice.pick(["vn", "vr", "vk", `count(${dice.pick(c.things).name}(n = 1)) / 2`]);
        return own && `${part.name}.${own.name} ${compare()} ${global}`;
      },
    ],
    flag: [1, () => dice.pick([...fieldsOf(c, "bool"), "vb"])],
    parts: [
      1.5,
      () => {
        const a = dice.pick(reachable(c));
        const b = a && dice.pick(reachable(c, a.thing).filter(({ name }) => name !== a.name));
        return b && `${a.name} ${dice.pick(["==", "!=", "!=", "<", ">="])} ${b.name}`;
      },
    ],
    exists: [1.5 * deep, () => `${dice.pick(["", "not "])}exists(${inner(c).text})`],
    count: [
      2 * deep,
      () => `count(${inner(c).text}) ${compare()} ${dice.chance(0.3) ? value(c, "int") : dice.int(1, 2)}`,
    ],
    let: [1.5 * deep, () => call(c)?.concat(` ${compare()} 1`)],
    mean: [
      0.7 * deep,
      () => {
        const { text, scope } = inner(c);
        return `exists(${text}) and mean(${term(scope, dice.pick(["int", "real"]))} for ${text}) ${compare()} 0.5`;
      },
    ],
    guarded: [0.7, () => n && `${n} != 0 and 6 % ${n} == 0`],
    "guard around a pattern": [
      0.3 * deep,
      () => {
        const other = dice.name("x");
        return n && `${n} != 0 and exists(${other}: ${dice.pick(c.things).name} where ${other}.n % ${n} == 0)`;
      },
    ],
    component_size: [c.components ? 2 : 0, () => componentSize(c)?.concat(` ${compare()} ${dice.int(1, 3)}`)],
    connected: [c.components ? 5 : 0, () => connected(c)],
    distance: [
      c.things[0].axes.length > 0 ? 4 : 0,
      () => {
        const [a, b] = dice.shuffle(located(c));
        return b && (dice.chance(0.7) ? isNear(c, a, b) : `distance(${a.name}, ${b.name}) > 1`);
      },
    ],
    offset: [
      c.things[0].axes.length > 0 ? 1.5 : 0,
      () => {
        const [a, b] = dice.shuffle(located(c));
        return b && `offset(${a.name}.x, ${b.name}.x) ${compare()} ${dice.pick(["0", "-1.5", "1"])}`;
      },
    ],
    "may overflow": [0.8 * overflows, () => g && `${largeValue(c)} ${compare()} ${dice.pick(VALUES.large)}`],
    "overflow behind its own guard": [
      1.2 * overflows,
      () => g && `abs(${g}) < 94906266 and ${g} * ${g} ${compare()} 9`,
    ],
    "overflow behind another guard": [
      1.2 * overflows,
      () => g && `${condition({ ...c, overflows: false })} and ${g} * ${g} ${compare()} 9`,
    ],
    flowing: [c.levels && !c.smooth ? 9 : 0, () => c.flowing?.condition(c)],
    or: [0.8, () => `(${condition(c)} or ${condition({ ...c, depth: 0 })})`],
    not: [0.4, () => `not (${condition(c)})`],
  });
}

/** A number that is never negative, and seldom large. */
export function factor(c: Context): string {
  const { dice } = c;
  const deep = c.depth > 0 ? 1 : 0;
  return dice.choose("factor", {
    flowing: [c.levels ? 9 : 0, () => c.flowing?.factor(c)],
    distance: [
      c.things[0].axes.length > 0 ? 3 : 0,
      () => {
        const [a, b] = dice.shuffle(located(c));
        return b && `(2 / (1 + distance(${a.name}, ${b.name})))`;
      },
    ],
    component_size: [c.components ? 2 : 0, () => componentSize(c)],
    size: [4, () => term(c, "size")],
    int: [1, () => `(${term(c, "int")} % 3)`],
    real: [0.5, () => `abs(${term(c, "real")})`],
    switch: [1.5, () => `(if ${condition(c)} then 2 else ${dice.pick(["0", "0.5"])})`],
    count: [2 * deep, () => `count(${inner(c).text})`],
    let: [1.5 * deep, () => call(c)],
    inverse: [deep, () => `(2 / (1 + count(${inner(c).text})))`],
    mean: [0.5 * deep, () => guarded(c, "mean", "size")],
  });
}
