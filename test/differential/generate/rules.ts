// Random rules, over every clause.

import { assignment, type Change, type Creation, changeText, creations, creationText, stored } from "./changes.ts";
import {
  type Atom,
  atomText,
  type Context,
  condition,
  factor,
  inner,
  only,
  patternText,
  randomAtoms,
  reachable,
  term,
  value,
  within,
} from "./expressions.ts";
import { cloneClauses, mergeClause } from "./rewriting.ts";

/** `c` holds the atoms that a timer may read. */
function timer(c: Context): string {
  const { dice, parts } = c;
  const one = () => (parts.length > 0 ? only(c, dice.pick(parts)) : c);
  const rate = (...factors: string[]) => `ContinuousHazard(${dice.shuffle(["pace", ...factors]).join(" * ")})`;
  const several = parts.length > 1 ? 1 : 0;
  const steps = () => `${term(one(), "int")} % 3`;
  return dice.choose(`timer on ${several ? "several atoms" : "one atom or none"}`, {
    "constant rate": [3, () => rate()],
    "rate of one part": [parts.length > 0 ? 2 : 0, () => rate(factor(one()))],
    "global rate": [1, () => rate(factor(only(c)), ...dice.times(0, 1, () => factor(one())))],
    "product rate": [2.5 * several, () => rate(...parts.map((part) => factor(only(c, part))))],
    "entangled rate": [several, () => rate(`(${factor(only(c, parts[0]))} + ${factor(c)})`)],
    "two negative factors": [
      1.5,
      () => {
        const inTime = dice.pick(["(0 - min(time, 2))", "(sin(time) - 1)", "(-2 / (1 + elapsed))"]);
        const other = dice.pick([inTime, `(0 - ${factor(one())})`, `(-1 - ${factor(only(c))})`]);
        return rate(`(${dice.pick(["0", "-0.5"])} - ${factor(one())})`, other);
      },
    ],
    "factors in each part's own time": [
      c.things[0].axes.length > 0 ? 4 + 8 * several : 0,
      () => {
        const aged = parts.filter(({ thing }) => thing.axes.length > 0).filter((_, i) => i === 0 || dice.chance(0.6));
        const factors = aged.map(({ name }) => {
          const age = `(time - ${name}.since)`;
          return dice.pick([
            `exp(-${age} / 2)`,
            `min(2, ${age})`,
            `(1 - exp(-${age}))`,
            `(if ${age} < 1.3 then 2 else 0)`,
            `(3 * ${age} * exp(-${age}))`,
          ]);
        });
        if (aged.length === 0) return undefined;
        const [a, b] = [aged[0].name, parts[parts.length - 1].name];
        return dice.choose("own time", {
          product: [4, () => rate(...factors, ...dice.times(0, 1, () => factor(one())))],
          "times a rate in time": [1, () => rate(...factors, "(1 + sin(time))")],
          "sum of products": [1.5, () => rate(`(${factors[0]} * ${factor(one())} + ${factors[factors.length - 1]})`)],
          "negative in pairs": [1.5, () => rate(`(0 - ${factors[0]})`, `(-0.5 - ${factor(one())})`)],
          // The sign follows a field, and the rule then asks the two parts to agree on it.
          "signs that follow a field": [
            1,
            () => `ContinuousHazard(pace * ${factors[0]} * (${a}.n % 3 - 0.5) * (${b}.n % 3 - 0.5))`,
          ],
        });
      },
    ],
    "rate in time": [
      0.8,
      () =>
        rate(
          dice.pick(["(1 + sin(time))", "min(time, 2)", "(if time % 2 < 1 then 2 else 0)", "exp(-time / 4)"]),
          ...dice.times(0, 1, () => factor(one())),
        ),
    ],
    "rate in elapsed": [
      0.8,
      () => rate(dice.pick(["elapsed", "(2 / (1 + elapsed))", `(if elapsed > 0.5 then ${factor(one())} else 0)`])),
    ],
    "fixed delay": [3.5, () => `DiscreteHazard(${dice.pick(["1", "1", "0.5", "1.5", "2", "1/3", "0.7"])})`],
    "computed delay": [
      1.2,
      () => `DiscreteHazard(0.5 + 0.5 * (${dice.chance(0.5) ? steps() : `${value(c, "int")} % 3`}))`,
    ],
    "drawn discrete delay": [
      0.7,
      () => `DiscreteHazard(${dice.pick([`UniformInt(min = 1, max = 1 + ${steps()})`, "Geometric(p = 0.5)"])})`,
    ],
    "drawn continuous delay": [
      1,
      () => {
        const start = steps();
        const uniform = `Uniform(min = 0.5 + ${start}, max = 1 + ${start})`;
        return `ContinuousHazard(${dice.pick([uniform, "Weibull(shape = 2, scale = 3)", "Exponential(mean = 4)"])})`;
      },
    ],
    "exponential delay": [
      1,
      () => {
        const read = dice.chance(0.2) ? "(1 + sin(time))" : factor(dice.chance(0.7) ? one() : only(c));
        return `ContinuousHazard(Exponential(${dice.chance(0.7) ? `rate = 0.25 * ${read}` : `mean = 1 + ${read}`}))`;
      },
    ],
    "zero delay": [0.7, () => "DiscreteHazard(0)"],
    param: [0.6, () => "tick"],
    Immediate: [1.4, () => "Immediate"],
  });
}

function conditionClause(c: Context): string {
  const { dice, parts } = c;
  const local = parts.length > 0 && dice.chance(0.6) ? only(c, dice.pick(parts)) : c;
  const [a, b] = dice.shuffle(parts);
  return dice.choose("clause", {
    when: [4, () => `when ${condition(local)}`],
    require: [1.5, () => `require ${inner(local).text}`],
    forbid: [2, () => `forbid ${inner(local).text}`],
    "global when": [1, () => `when ${condition(only(c))}`],
    "when across atoms": [
      1.5,
      () => b && `when ${term(only(c, a), "int")} ${dice.pick(["<", "<=", "!=", "=="])} ${term(only(c, b), "int")}`,
    ],
    "when that may fail": [0.2, () => a && `when 6 % (${a.name}.n - 2) == 0`],
  });
}

/** Drops the changes that could write one field twice with `=`, which is a run error. */
function compatible(changes: Change[], distinct: Atom[]): Change[] {
  const apart = (a: Change, b: Change) =>
    a.field !== b.field ||
    a.part?.thing !== b.part?.thing ||
    (a.op !== "=" && b.op !== "=") ||
    (a.part?.name !== b.part?.name && [a, b].every(({ part }) => distinct.some(({ name }) => name === part?.name)));
  return changes.filter((change, i) => changes.slice(0, i).every((earlier) => apart(change, earlier)));
}

function spanClauses(atoms: Atom[], deleted: Atom[], made: Creation[], changes: Change[]): string[] {
  const kept = atoms.filter((atom) => !deleted.includes(atom));
  const after = kept.map((atom) => {
    const own = changes.filter(({ part }) => part?.name === atom.name);
    if (own.length === 0) return atom.name;
    return atomText({ ...atom, fields: new Map(own.map(({ field, value }) => [field, value])) });
  });
  return [
    `L { ${atoms.map(atomText).join(", ")} }`,
    `I { ${kept.map(({ name }) => name).join(", ")} }`,
    `R { ${[...after, ...made.map(creationText)].join(", ")} }`,
  ];
}

/** Its rate, if it has one, has the factor `pace`, which is yet to be given a value. */
export function randomRule(outer: Context): string {
  const { dice, things } = outer;
  const size = dice.maybe("empty L", 0.06) ? 0 : Math.min(outer.width, dice.pick([1, 1, 2, 2, 2, 2, 3, 3, 4]));
  const { atoms, conditions } = randomAtoms(outer, size, "atom");
  const merges = size > 0 && outer.rewrites && dice.chance(0.35);
  if (merges && !atoms.some((a) => atoms.some((b) => a !== b && a.thing === b.thing)))
    atoms.push({ name: dice.name("x"), thing: dice.pick(atoms).thing, fields: new Map() });
  const c = { ...within(outer, atoms), depth: atoms.length > 2 ? Math.min(outer.depth, 1) : outer.depth };
  const basis = dice.maybe("per", size > 1 ? 0.3 : size * 0.04) ? atoms.slice(0, dice.pick([1, 1, 2])) : undefined;
  const clocked = only(c, ...(basis ?? atoms));
  const timed = timer(clocked);
  const signed = /\((\w+)\.n % 3 - 0\.5\) \* \((\w+)\.n % 3 - 0\.5\)/.exec(timed);
  const immediate = timed === "Immediate";
  const twins = atoms.some((a, i) => atoms.slice(0, i).some((b) => a.thing === b.thing));
  const overlap = dice.maybe("overlap", twins ? 0.25 : 0);
  const clauses = [
    ...conditions.map((text) => `when ${text}`),
    ...Array.from({ length: dice.pick([0, 0, 1, 1, 1, 2]) }, () => conditionClause({ ...c, overflows: true })),
    ...(overlap ? ["overlap"] : []),
    ...(signed ? [`when ${signed[1]}.n == ${signed[2]}.n`] : []),
  ];

  const deleted = dice.maybe("delete", size > 0 ? 0.27 : 0)
    ? dice.shuffle(atoms).slice(0, dice.pick([1, 1, 1, 2]))
    : [];
  if (things.some(({ links }) => links.some(({ target }) => deleted.some(({ thing }) => thing === target))))
    clauses.push(
      dice.choose("dangling", { block: [5, () => "dangling block"], cascade: [2, () => "dangling cascade"] }),
    );

  const kept = atoms.filter((atom) => !deleted.includes(atom));
  const cloned = dice.maybe("rule: clone", outer.rewrites && kept.length > 0 ? (merges ? 0.15 : 0.55) : 0)
    ? cloneClauses(c, kept)
    : [];
  const merged = merges ? mergeClause(c, kept) : undefined;
  if (merged) dice.maybe("rule: merge", 1);
  clauses.push(...cloned, merged?.text ?? "");

  let acting = c;
  const target = dice.pick(reachable(c));
  if (target && dice.maybe("let of a part", 0.08)) {
    const name = dice.name("z");
    clauses.push(`let ${name} = ${target.name}`);
    acting = within(c, [{ name, thing: target.thing }]);
  }
  const made = dice.maybe("create", deleted.length > 0 || size === 0 ? 0.6 : 0.2) ? creations(acting, []) : [];
  const fresh = made.filter(({ count }) => !count).map(({ atom }) => atom);
  const wanted = dice
    .times(deleted.length + made.length + cloned.length > 0 || merged ? 0 : 1, 2, () => assignment(acting, fresh, []))
    .filter(({ part }) => !merged || part?.name !== merged.from);
  if (dice.maybe("let of a value", 0.1)) {
    const name = dice.name("z");
    clauses.push(`let ${name} = ${stored(c, "int")}`);
    wanted.push({
      part: dice.pick(atoms.filter(({ name }) => name !== merged?.from)),
      field: size > 0 ? "n" : "vn",
      op: "=",
      value: name,
    });
  }
  // A rule that takes no time must use something up, or the run would never leave the instant.
  if (immediate || timed === "DiscreteHazard(0)") {
    const part = dice.pick(clocked.parts);
    const spent = dice.pick(["0", "1", "2"]);
    const local = part && part.name !== merged?.from && dice.chance(0.7);
    clauses.push(local ? `when ${part.name}.n == ${spent}` : "when stock > 0");
    wanted.unshift(local ? { part, field: "n", op: "=", value: "-1" } : { field: "stock", op: "-=", value: "1" });
  }
  const careless = !clauses.includes("dangling block") && dice.chance(0.04);
  const changes = careless ? wanted : compatible(wanted, overlap ? [] : atoms);

  if (basis && basis.length < atoms.length)
    clauses.push(
      dice.choose("completion", {
        uniform: [2, () => ""],
        prefer: [1, () => `prefer ${term(only(c, ...atoms.slice(dice.int(0, 1))), dice.pick(["int", "real"]))}`],
        weight: [1, () => `weight ${factor(only(c, ...atoms.slice(dice.int(0, 1))))}`],
      }),
    );
  if (dice.maybe("chance", immediate ? 0 : 0.15))
    clauses.push(`chance ${dice.pick(["0.5", "0.75", `(if ${condition(c)} then 1 else 0)`, `min(1, ${factor(c)})`])}`);
  if (dice.maybe("priority", immediate ? 0.6 : timed.startsWith("Discrete") ? 0.4 : 0.05))
    clauses.push(`priority ${value(clocked, dice.pick(["int", "real"]))}`);

  // Only a rule whose clocks may tie is ever refused for not saying.
  const mayTie = !immediate && !timed.startsWith("Continuous");
  clauses.push(
    dice.choose("ties", {
      unstated: [mayTie ? 0 : 3, () => ""],
      together: [mayTie ? 2 : 0.3, () => "ties together"],
      in_turn: [1, () => "ties in_turn"],
    }),
  );

  const inSpan = ({ part, op }: Change) =>
    op === "=" && atoms.some((a) => a.name === part?.name && !deleted.includes(a));
  const spannable =
    !basis &&
    !merged &&
    cloned.length === 0 &&
    !careless &&
    size > 0 &&
    fresh.length === made.length &&
    changes.every(inSpan);
  const shape = dice.maybe("written span", spannable ? 0.1 : 0)
    ? spanClauses(atoms, deleted, made, changes)
    : [
        ...(basis ? [`per ${patternText(basis, dice.maybe("per with where", 0.15) ? [condition(c)] : [])}`] : []),
        ...atoms.map((atom) => {
          if (basis?.includes(atom)) return deleted.includes(atom) ? `delete ${atom.name}` : "";
          return `${deleted.includes(atom) ? "delete" : "keep"} ${atomText(atom)}`;
        }),
        ...(made.length > 0 ? [`create ${dice.shuffle(made).map(creationText).join(", ")}`] : []),
        ...(changes.length > 0 ? [`set ${changes.map(changeText).join(", ")}`] : []),
      ];
  const lines = [...shape, ...clauses, `timer ${timed}`].filter(Boolean);
  return `rule ${dice.name("rule")} {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}

/** Deletes any part of the last object, and may make another in its place. */
export function tokenRule(outer: Context): string {
  const { dice, things } = outer;
  const token = { name: dice.name("x"), thing: things[things.length - 1] };
  const c = { ...within(outer, [token]), depth: 0 };
  const made = dice.chance(0.7)
    ? `create ${creations({ ...c, things: [token.thing] }, [])
        .map(creationText)
        .join(", ")}`
    : "";
  const isTarget = things.some(({ links }) => links.some(({ target }) => target === token.thing));
  const clauses = [`delete ${token.name}: ${token.thing.name}`, made, isTarget ? "dangling cascade" : ""];
  return `rule ${dice.name("rule")} { ${clauses.join("  ")}  timer ContinuousHazard(0.125) }`;
}
