// A whole random model, as `.rules` text in pieces that can be dropped one by one.

import { FEW_CHANNELS } from "../../../src/compiler/plan/clocks/clocks.ts";
import { changesOf } from "../../../src/compiler/plan/storage/changes.ts";
import { check } from "../../../src/frontend/check/check.ts";
import { parse } from "../../../src/frontend/language/parse.ts";
import { Fault } from "../../../src/model/errors.ts";
import type { Model, Rule } from "../../../src/model/model.ts";
import type { State } from "../../../src/model/state.ts";
import type { Declaration } from "../../../src/model/syntax.ts";
import { Random } from "../../../src/random/random.ts";
import { initialise } from "../../../src/reference/blocks.ts";
import { termsOf } from "../../../src/reference/flows.ts";
import { completions, enabled, timerValue } from "../../../src/reference/rules.ts";
import { hasOneRoot } from "../referee/compare.ts";
import { ruleWork } from "../work.ts";
import { randomBlock, randomObservable } from "./blocks.ts";
import { Dice } from "./dice.ts";
import { type Context, condition, inner } from "./expressions.ts";
import { flowingCondition, flowingFactor, flowingValue, randomFlow, resetRule, tank } from "./flows.ts";
import { randomRule, tokenRule } from "./rules.ts";
import { type Family, phasesText, type Regime, randomSchedule, type Seat } from "./schedule.ts";
import { initText, randomSchema, schemaText } from "./schema.ts";

export interface Piece {
  kind: "frame" | "rule" | "flow" | "block" | "observable";
  text: string;
  /** The forms that it uses. */
  forms: string[];
  /** The place of a rule or flow in the phases, which are written for those that are left. */
  seat?: Seat;
}

export const textOf = (pieces: readonly Piece[]) =>
  [...pieces.map(({ text }) => text), phasesText(pieces.flatMap(({ seat }) => seat ?? []))].join("\n");

/** The forms that need the compiler to know what an expression reads, and whether it may fail. */
export const DELICATE = /component|large|overflow|negative/;

/** The most work for one search of a rule, on the first state. */
const MOST_WORK = 4000;

const declarations = (text: string) => parse(text, "random.rules");

/**
 * Most random rules never match, so each is tried on the first state. One in eight of those that do not is kept all the
 * same, as it may come to match. Rates are scaled to about one ring in unit time, so that every rule has its turn.
 */
function livelyRule(
  c: Context,
  frame: readonly Declaration[],
  state: State,
  regime: Regime,
): { text: string; rule: Rule } {
  const scope = { state, time: 0.5, elapsed: 1 };
  for (;;) {
    c.dice.take();
    const text = randomRule(c);
    const [rule] = check([...frame, ...declarations(text.replace("pace", "1"))]).rules;
    if (ruleWork(rule, state) > MOST_WORK) continue;
    if (regime === "events, per agent" && rule.basis === undefined && !hasOneRoot(rule)) continue;
    try {
      const clocks = enabled(rule, scope);
      const rates = clocks.map((match) => (rule.timer.kind === "rate" ? timerValue(rule, match, scope) : 1));
      const lively = clocks.some((match, i) => rates[i] > 0 && completions(rule, match, scope).length > 0);
      const total = rates.reduce((a, b) => a + b, 1);
      if (lively || c.dice.chance(1 / 8))
        return { rule, text: text.replace("pace", `${2 ** -Math.floor(Math.log2(total))}`) };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
  }
}

/** The edges from the node `p` whose far ends meet a condition. */
function neighbours(c: Context): { text: string } {
  const [near, far] = c.dice.shuffle(["to", "via"]);
  const end = { ...c, depth: c.dice.int(0, 1), parts: [{ name: `e.${far}`, thing: c.things[0] }] };
  return { text: `e: ${c.things[c.things.length - 1].name}(${near} = p) where ${condition(end)}` };
}

/** Whether a model can change the nodes of its first object or the edges of its last. */
function rewires(model: Model): boolean {
  const { created, deleted, written } = changesOf(model, "dynamics");
  const edge = model.schema.objects.length - 1;
  const repoints = model.schema.objects[edge].fields.some(
    ({ type }, field) => type.kind === "part" && written.has(`${edge} ${field}`),
  );
  return repoints || [0, edge].some((object) => created.has(object) || deleted.has(object));
}

/** `init` comes after the other blocks, so pieces of a kind are numbered as in the checked model. */
export function randomModel(seed: number, family: Family): { pieces: Piece[]; offered: ReadonlySet<string> } {
  const dice = new Dice(seed);
  const graph = dice.maybe("model: a graph that never changes", family === "rewriting" ? 0 : 0.25);
  const hasFlows = family === "flows";
  const things = randomSchema(
    dice,
    graph,
    hasFlows,
    family === "space" ? ["x", "y", "z"].slice(0, dice.pick([1, 2, 2, 2, 3])) : [],
  );
  const crowded = dice.maybe("model: dozens of parts", hasFlows ? 0 : 0.12);
  const many = dice.maybe("model: 15 or more rules", crowded ? 0 : 0.06);
  // Tokens are drawn from all alike, so that their table can be kept dense.
  const tokens = dice.maybe("model: tokens", graph || (family !== "events" && !hasFlows) ? 0 : 0.25);
  const piece = (kind: Piece["kind"], text: string): Piece => ({ kind, text, forms: dice.take() });
  const schema = piece("frame", schemaText(dice, things));
  const init = piece("frame", initText(dice, things, crowded));

  const flowing = { condition: flowingCondition, factor: flowingFactor, value: flowingValue };
  const bare = {
    flowing,
    rewrites: family === "rewriting",
    components: family === "rewriting",
    levels: hasFlows ? ["u"] : undefined,
    dice,
    things,
    parts: [],
    lets: [],
    depth: crowded ? 1 : 2,
    width: crowded ? 3 : dice.pick([3, 3, 4]),
  };
  const lets = dice.times(Number(graph), 2, (i) => ({
    name: dice.name("f"),
    thing: graph && i === 0 ? things[0] : dice.pick(things),
  }));
  const definitions = lets.map(({ name, thing }) => {
    const isNode = graph && thing === things[0];
    const { text } = isNode ? neighbours(bare) : inner({ ...bare, depth: 1, parts: [{ name: "p", thing }] });
    return `let ${name}(p: ${thing.name}) = count(${text})`;
  });
  const c = { ...bare, lets, levels: hasFlows ? ["u", "v"] : undefined };
  const frame = declarations([schema.text, ...definitions].join("\n"));
  const { state } = initialise(check([...frame, ...declarations(init.text)]), new Random(seed));
  dice.take();

  const schedule = randomSchedule(new Dice(seed + 2 ** 32), family);
  // The engine samples among its rates in another way when there are more than a few.
  const rates = many && family === "events" && seed % 2 === 0 ? FEW_CHANNELS + 1 : 0;
  const isBarred = (text: string) => graph && rewires(check([...frame, ...declarations(text)]));
  const rulePiece = (i: number): Piece => {
    const { text, rule } = livelyRule(c, frame, state, schedule.regime);
    if ((i < rates && rule.timer.kind !== "rate") || isBarred(text)) return rulePiece(i);
    if (i < 2 && c.rewrites && !rule.clones && !rule.merges) return rulePiece(i);
    return { ...piece("rule", text), seat: schedule.seat(rule) };
  };
  const blockPiece = (): Piece => {
    const block = piece("block", randomBlock({ ...c, depth: 1, components: true }));
    return isBarred(block.text) ? blockPiece() : block;
  };
  const observablePiece = () =>
    piece("observable", randomObservable({ ...c, depth: 1, components: true, overflows: true }));
  /** Every model has a block or an observable that reads components or large ints. */
  const delicatePiece = (): Piece => {
    const made = dice.chance(0.3) ? blockPiece() : observablePiece();
    return made.forms.some((form) => DELICATE.test(form)) ? made : delicatePiece();
  };
  const fixedRule = (text: string): Piece => ({
    ...piece("rule", text),
    seat: schedule.seat(check([...frame, ...declarations(text)]).rules[0]),
  });
  const flowPiece = (name: string, text: string): Piece => ({ ...piece("flow", text), seat: schedule.seat({ name }) });
  /** The first flow has a match in the first state. */
  const livelyFlow = (i: number): Piece => {
    const { name, text } = randomFlow(c);
    const made = flowPiece(name, text);
    const { flows } = check([...frame, ...declarations(text)]);
    return i === 0 && termsOf(flows, { state, time: 0 }).length === 0 ? livelyFlow(i) : made;
  };
  const flowPieces = (): Piece[] => {
    const drained = tank(c);
    return [
      ...dice.times(1, 3, livelyFlow),
      ...(drained && dice.maybe("model: a tank", 1)
        ? [flowPiece(drained.name, drained.flow), fixedRule(drained.rule)]
        : []),
      ...(dice.maybe("model: a reset at a threshold", 0.4) ? [fixedRule(resetRule(c))] : []),
    ];
  };
  const pieces = [
    schema,
    ...definitions.map((text) => piece("frame", text)),
    ...dice.times(many ? Math.max(15, rates) : 2, many ? Math.max(20, rates) : tokens ? 3 : 6, rulePiece),
    ...(tokens ? [fixedRule(tokenRule(c))] : []),
    ...(hasFlows ? flowPieces() : []),
    ...(schedule.drifts && dice.maybe("model: coordinates that flow", 1)
      ? [flowPiece("drift", "flow drift { keep p: A  when p.n != 0  change p.x by 0.6173 * (p.n - 1.5) }")]
      : []),
    ...dice.times(0, 3, blockPiece),
    ...dice.times(0, 1, observablePiece),
    delicatePiece(),
    init,
    piece("frame", schedule.text),
  ];
  return { pieces, offered: dice.offered };
}
