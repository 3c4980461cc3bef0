// Random flows, and the conditions, rates and jumps that meet flowing values. They are tame: every term is bounded or
// grows linearly with a slope below 1, and what switches a value's terms never reads that value, so nothing slides.
// The flowing fields are u, which reads only u; v, which reads both; and a tank q, which drains to a floor.
import {
  type Context,
  condition,
  inner,
  only,
  patternText,
  randomAtoms,
  reachable,
  term,
  within,
} from "./expressions.ts";
import { level, threshold } from "./schema.ts";

/** The fields and vars in reach that may flow. */
function levelsOf(c: Context): string[] {
  const { levels = [] } = c;
  const fields = reachable(c).flatMap(({ name, thing }) =>
    thing.levels.filter((field) => levels.includes(field)).map((field) => `${name}.${field}`),
  );
  return fields.length > 0 && c.dice.chance(0.85)
    ? fields
    : levels.filter((name) => name !== "q").map((name) => `v${name}`);
}

/** `op` of flowing values over an inner pattern, and 0 where it has no matches. */
function overLevels(c: Context, op: string): string | undefined {
  if (c.depth <= 0) return undefined;
  const { text, scope } = inner(c);
  const over = `${op}(${c.dice.pick(levelsOf(scope))} for ${text})`;
  return op === "sum" ? over : `(if exists(${text}) then ${over} else 0.0)`;
}

export function flowingValue(c: Context): string {
  const { dice } = c;
  return dice.choose("flowing value", {
    plain: [8, () => dice.pick(levelsOf(c))],
    difference: [1, () => `(${dice.pick(levelsOf(c))} - 0.5 * ${dice.pick(levelsOf(c))})`],
    curved: [1, () => `(1 + sin(3 * ${dice.pick(levelsOf(c))}))`],
    aggregate: [1.5, () => overLevels(c, dice.pick(["sum", "mean", "max", "min"]))],
  });
}

/** Each has a threshold of its own, so two seldom turn at once. */
export function flowingCondition(c: Context): string {
  const { dice } = c;
  const [value, at] = [flowingValue(c), threshold(dice)];
  if (dice.maybe("flowing condition: a narrow band", 0.15))
    return `${value} > ${at} and ${value} < ${(Number(at) + dice.pick([0.02, 0.3])).toFixed(5)}`;
  const op = dice.pick(["<", "<=", ">", ">="]);
  return dice.chance(0.85) ? `${value} ${op} ${at}` : `${at} ${op} ${value}`;
}

export function flowingFactor(c: Context): string {
  const value = flowingValue(c);
  return c.dice.pick([
    `min(4, abs(${value}))`,
    `(1 + tanh(${value} - 1))`,
    `max(0, min(3, ${value} - 0.5))`,
    `(2 / (1 + ${value} ^ 2))`,
  ]);
}

/** A jump of a value that may flow. */
export function jump(c: Context) {
  const { dice } = c;
  const now = dice.pick(levelsOf(c));
  const field = now.split(".").at(-1) as string;
  const part = reachable(c).find(({ name }) => `${name}.${field}` === now);
  const [op, value] = dice.choose("jump", {
    reset: [2, () => ["=", level(dice)]],
    dose: [2, () => [dice.pick(["+=", "-="]), `${level(dice)} / 2`]],
    halving: [1, () => ["=", `${now} / 2`]],
    computed: [1, () => ["=", `tanh(${flowingValue(c)}) + ${level(dice)} / 2`]],
  });
  return { part, field, op, value };
}

function derivative(c: Context, target: string, switches: Context): string {
  const { dice } = c;
  const k = () => dice.pick(["0.25", "0.5", "0.75"]);
  const other = () => dice.pick(levelsOf(c));
  const either = () => `then ${k()} else -${k()} * ${target})`;
  return dice.choose("term", {
    constant: [3, () => `${dice.pick(["", "-"])}${k()}`],
    decay: [2, () => `-${k()} * ${target}`],
    relaxation: [2, () => `${k()} * (${dice.pick(["2", "2.5", "-0.5"])} - ${target})`],
    diffusion: [3, () => `0.25 * (${other()} - ${target})`],
    nonlinear: [2, () => `${k()} * ${dice.pick(["cos", "tanh"])}(${other()})`],
    "in time": [1.5, () => `sin(${dice.pick(["", "2 * "])}time)`],
    "with a coefficient": [
      1.5,
      () => `0.25 * min(2, ${term({ ...c, levels: undefined, lets: [] }, "size")}) * (2 - ${target})`,
    ],
    aggregate: [
      1.5,
      () =>
        overLevels({ ...c, levels: ["u"], lets: [], smooth: true }, "mean")?.replace(
          /.*/,
          (mean) => `0.5 * (${mean} - ${target})`,
        ),
    ],
    "switched in time": [0.7, () => `(if time < 2 * ${threshold(dice)} ${either()}`],
    "switched by a condition": [1.5, () => `(if ${condition(switches)} ${either()}`],
  });
}

export function randomFlow(outer: Context): { name: string; text: string } {
  const { dice } = outer;
  const name = dice.name("flow");
  const kind = dice.chance(0.6) ? "u" : "v";
  // The model's lets may read u.
  const switching = kind === "u" ? { ...outer, levels: undefined, lets: [] } : { ...outer, levels: ["u"] };
  const { atoms, conditions } = randomAtoms(switching, dice.pick([0, 1, 1, 1, 1, 2]), "atom");
  const switches = { ...within(switching, atoms), depth: 1 };
  const c = { ...switches, levels: kind === "u" ? ["u"] : ["u", "v"] };
  const clauses = [
    atoms.length > 0 ? `keep ${patternText(atoms, conditions)}` : "",
    dice.maybe("flow: when", 0.35) ? `when ${condition(switches)}` : "",
    dice.maybe("flow: require or forbid", 0.15) ? `${dice.pick(["require", "forbid"])} ${inner(switches).text}` : "",
    ...dice.times(1, 2, () => {
      const target = dice.pick(levelsOf({ ...c, levels: [kind] }));
      return `change ${target} by ${derivative(c, target, switches)}`;
    }),
  ];
  return { name, text: `flow ${name} { ${clauses.filter(Boolean).join("  ")} }` };
}

/** A flow that stops itself at a floor, and a rule that fills the tank once it is there. */
export function tank(c: Context): { name: string; flow: string; rule: string } | undefined {
  const { dice } = c;
  const thing = c.things.find(({ levels }) => levels.includes("q"));
  const [name, floor] = [dice.name("flow"), dice.pick(["0", "0", "0.10007"])];
  const timer = dice.pick(["Immediate", "DiscreteHazard(0.7)", "ContinuousHazard(1)"]);
  return (
    thing && {
      name,
      flow: `flow ${name} { keep x: ${thing.name}  when x.q > ${floor}  change x.q by -${dice.pick(["0.6173", "(0.3 + 0.5 * x.q)"])} }`,
      rule: `rule ${dice.name("rule")} { keep x: ${thing.name}  when x.q <= ${floor}  set x.q = 1 + ${level(dice)} + sin(time) / 2  ties together  timer ${timer} }`,
    }
  );
}

/** A rule that fires when a value reaches a threshold, and sets it back. */
export function resetRule(c: Context): string {
  const { dice } = c;
  const part = { name: dice.name("x"), thing: dice.pick(c.things.filter(({ levels }) => levels.length > 0)) };
  const value = dice.pick(levelsOf({ ...only(c, part), levels: ["u", "v"] }));
  const timer = dice.pick(["Immediate", "Immediate", "DiscreteHazard(0)", "DiscreteHazard(0.5)"]);
  const [op, back] = dice.pick([
    [">=", "-="],
    [">", "-="],
    ["<", "+="],
  ]);
  return `rule ${dice.name("rule")} { keep ${part.name}: ${part.thing.name}  when ${value} ${op} ${threshold(dice)}  set ${value} ${back} 0.6  ties in_turn  timer ${timer} }`;
}
