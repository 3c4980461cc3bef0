// Random blocks and observables.
import { assignment, type Claim, changeText, creations, creationText, stored } from "./changes.ts";
import {
  type Context,
  condition,
  inner,
  largeValue,
  overComponents,
  reachable,
  term,
  value,
  within,
} from "./expressions.ts";

/** Breaking `unique` in a block ends the run, so it is mostly tested for first. */
function ifFree({ dice }: Context, claims: Claim[], text: string): string {
  if (claims.length === 0 || dice.chance(0.05)) return text;
  const free = claims.map(({ thing, link, target }) => `not exists(${thing.name}(${link.name} = ${target}))`);
  return `if ${free.join(" and ")} { ${text} }`;
}

/** Held to a few dozen parts, which nested loops would soon pass. */
function create(c: Context, then: (named: Context) => string): string {
  const claims: Claim[] = [];
  const made = creations(c, claims);
  const singles = made.filter(({ count }) => !count).map(({ atom }) => atom);
  const text = `create ${made.map(creationText).join(", ")}${then(within(c, singles))}`;
  return `if count(${made[made.length - 1].atom.thing.name}) < 36 { ${ifFree(c, claims, text)} }`;
}

/** Only the last statement deletes, so that none uses a part that has gone. */
function body(c: Context, nesting: number, last = true): string {
  const count = c.dice.int(1, 2);
  return Array.from({ length: count }, (_, i) => statement(c, nesting, last && i === count - 1)).join("  ");
}

function statement(c: Context, nesting: number, last: boolean): string {
  const { dice, things } = c;
  const claims: Claim[] = [];
  const part = dice.pick(c.parts);
  const nested = nesting > 0 ? 1 : 0;
  const mayDelete = last || c.parts.length === 0;
  const loop = () => {
    const { text, scope } = inner({ ...c, depth: Math.max(c.depth, 1) });
    return { text, scope: { ...scope, depth: Math.min(scope.depth, 1) } };
  };
  return dice.choose("statement", {
    set: [5, () => ifFree(c, claims, `set ${changeText(assignment(c, [], claims))}`)],
    restock: [0.7, () => "set stock += 2, vn = stock % 3"],
    create: [2, () => create(c, () => "")],
    "create, then use": [0.5 * nested, () => create(c, (named) => `  ${body(named, 0, mayDelete)}`)],
    delete: [
      last ? 2 : 0,
      () => {
        if (!part) return undefined;
        const held = things.flatMap((thing) =>
          thing.links.filter(({ target }) => target === part.thing).map((link) => ({ thing, link, target: part.name })),
        );
        return ifFree(c, held, `delete ${part.name}`);
      },
    ],
    cascade: [last ? 2 : 0, () => part && `if ${condition(c)} { delete ${dice.pick(reachable(c)).name} cascade }`],
    for: [
      (part ? 2 : 10) * nested,
      () => {
        const { text, scope } = loop();
        const own = scope.parts.filter((p) => !c.parts.includes(p));
        // A loop that deletes reads only its own atoms, which are known to be there.
        const deletes = mayDelete && dice.chance(0.6);
        return `for ${text} { ${body(deletes ? { ...scope, parts: own } : scope, nesting - 1, deletes)} }`;
      },
    ],
    "for N of": [0.7, () => `for ${dice.int(0, 3)} of ${loop().text} { set vn = (vn + 1) % 3 }`],
    if: [
      nested,
      () => `if ${condition({ ...c, overflows: true })} { ${body(c, nesting - 1, last)} } else { ${body(c, 0, last)} }`,
    ],
    let: [
      0.5,
      () => {
        const name = dice.name("z");
        return `let ${name} = ${stored(c, "int")}  set vn = 0  set ${part ? `${part.name}.n` : "vn"} = ${name}`;
      },
    ],
    "pick by weight": [
      0.6,
      () => {
        const [name, other] = [dice.name("z"), dice.name("x")];
        const weight = `(if ${other} == ${part?.name} then 0.5 else 0)`;
        return part && `let ${name} = pick(${other}: ${part.thing.name} weight ${weight})  set ${name}.n = 2`;
      },
    ],
    pick: [
      0.6,
      () => {
        const [name, other] = [dice.name("z"), dice.name("x")];
        return (
          part && `let ${name} = pick(${other}: ${part.thing.name} where ${other} == ${part.name})  set ${name}.n = 1`
        );
      },
    ],
  });
}

export function randomBlock(c: Context): string {
  const { dice } = c;
  const head = dice.choose("block", {
    at: [2, () => `at ${dice.pick([0, 0.5, 1, 1, 2, 3])}`],
    every: [2, () => `every ${dice.pick([0.5, 1, 1.5, 2])}`],
    when: [2, () => `when ${condition({ ...c, overflows: true })}`],
    "when a value crosses": [c.levels ? 4 : 0, () => `when ${c.flowing?.condition(c)}`],
    "when components turn": [1.5, () => overComponents(c)?.replace(/.*/, (size) => `when ${size} % 2 == 0`)],
    "when a large int turns": [1, () => `when ${largeValue(c)} ${dice.pick(["% 2 == 0", "> 3", "% 3 == 1"])}`],
    "when a count turns": [1.5, () => `when count(${dice.pick(c.things).name}(n = ${dice.int(0, 2)})) % 2 == 0`],
  });
  return `${head} { ${body(c, 2)}${dice.maybe("stop", 0.04) ? "  if time > 0.5 { stop }" : ""} }`;
}

export function randomObservable(c: Context): string {
  const { dice } = c;
  const name = `observe ${dice.name("o")}`;
  const over = (op: string, level = "") => {
    const { text, scope } = inner(c);
    return `${op}(${level}${term(scope, dice.pick(["int", "real"]))} for ${text})`;
  };
  return dice.choose("observe", {
    count: [3, () => `${name} = count(${inner(c).text})`],
    value: [2, () => `${name} = ${value(c, dice.pick(["int", "real", "Hue", "string"]))}`],
    condition: [1, () => `${name} = ${condition(c)}`],
    "may be missing": [3, () => `${name} = ${over(dice.pick(["mean", "min", "max"]))}`],
    summary: [2, () => `${name} = ${over(dice.pick(["sd", "median"]))}`],
    quantile: [1, () => `${name} = ${over("quantile", `${dice.pick(["0", "0.25", "0.9", "1"])}, `)}`],
    atan2: [0.5, () => `${name} = atan2(${value(c, "real")} + 0, ${value(c, "int")})`],
    delta: [1, () => `${name} = delta(${over(dice.pick(["sum", "max"]))})`],
    family: [0.5, () => `${name}[i = 0 to 2] = count(${dice.pick(c.things).name}(n = i))`],
    component_size: [1.5, () => overComponents(c)?.replace(/^/, `${name} = `)],
    flowing: [c.levels ? 6 : 0, () => `${name} = ${c.flowing?.value(c)}`],
    large: [2, () => `${name} = ${largeValue(c)}`],
  });
}
