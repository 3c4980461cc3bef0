// A rule as L ← I → R, with its conditions beside it and its other clauses below.
import type { Expr, Flow, Model, Pattern, Rule } from "../../model/model.ts";
import { show, showAtom, showTimer } from "../../model/text/show.ts";
import { showLegs } from "../../model/text/show-legs.ts";
import { type Box, column, element, flowed, framed, most, padded, row, text, within } from "../box.ts";
import { FAINT, INK, MUTED, PALETTE } from "../palette.ts";
import { clipped } from "../text.ts";
import { arrowhead } from "./graph.ts";
import { COMES, code, GOES, sketchBoxes } from "./parts.ts";
import { sketchPattern, sketchSpan } from "./sketch.ts";

const REQUIRED = PALETTE[2];
const PANEL = { rx: 8, fill: "#f7f7f7", stroke: FAINT };
const CONDITIONS_WIDTH = 620;

type ClauseLine = readonly [keyword: string, text: string];

async function patternBox(model: Model, pattern: Pattern): Promise<Box> {
  const [box] = await sketchBoxes(model, [{ sketch: sketchPattern(model, pattern) }]);
  return box;
}

function panel(name: string, content: Box, height: number, colour?: string): Box {
  const style = colour ? { ...PANEL, fill: "white", stroke: colour } : PANEL;
  const frame = framed(padded(within(content, Math.max(content.width, 40), height), 12), style);
  return column([text(name, { bold: true, centred: true, colour: colour ?? MUTED }), frame], 2, 0.5);
}

function morphism(direction: "left" | "right"): Box {
  const [tail, neck, tip] = direction === "right" ? [5, 24, 33] : [33, 14, 5];
  const shaft = element("path", { d: `M${tail} 19H${neck}`, stroke: INK, "stroke-width": 1.5 });
  return { width: 38, height: 19, body: shaft + arrowhead([neck, 19], [tip, 19], INK) };
}

function applicationCondition(condition: Expr): { keyword: "require" | "forbid"; pattern: Pattern } | undefined {
  const negated = condition.kind === "apply" && condition.op === "not";
  const inner = negated ? condition.args[0] : condition;
  if (inner.kind !== "aggregate" || inner.op !== "exists") return undefined;
  return { keyword: negated ? "forbid" : "require", pattern: inner.pattern };
}

/** The span or pattern `main`, with all that is said about it. */
async function described(
  model: Model,
  title: ClauseLine,
  main: Box[],
  pattern: Pattern,
  clauses: ClauseLine[],
): Promise<Box> {
  const drawn = await Promise.all(
    pattern.conditions
      .flatMap((condition) => applicationCondition(condition) ?? [])
      .map(async ({ keyword, pattern: inner }) => {
        const wheres = inner.conditions.map((condition) => code(`where ${show(model, condition)}`, 34));
        return { keyword, content: column([await patternBox(model, inner), ...wheres], 6, 0.5) };
      }),
  );
  const panels = drawn.map(({ keyword, content }) =>
    panel(keyword, content, content.height, keyword === "forbid" ? GOES : REQUIRED),
  );
  const picture = row([row(main, 0, 0.5), ...(panels.length ? [flowed(panels, CONDITIONS_WIDTH, 10)] : [])], 22);

  const whens = pattern.conditions.flatMap((c): ClauseLine[] =>
    applicationCondition(c) ? [] : [["when", show(model, c)]],
  );
  const lines = [...whens, ...clauses].map(([keyword, words]) => {
    const label = text(keyword, { size: 11, mono: true, colour: MUTED });
    return row([{ ...label, width: 62 }, code(words, Math.max(56, Math.floor((picture.width - 62) / 6.7)))]);
  });
  const heading = row(
    [text(title[0], { size: 14, colour: MUTED }), text(clipped(title[1], 60), { size: 14, bold: true })],
    6,
  );
  return column([heading, picture, column(lines, 1)], 7);
}

function clausesOf(model: Model, rule: Rule): ClauseLine[] {
  const { pattern, basis, choice, chance, priority, dangling, ties } = rule;
  const per = basis === undefined ? undefined : pattern.atoms.slice(0, basis).map((atom) => showAtom(model, atom));
  const clauses: (ClauseLine | undefined | false)[] = [
    per && ["per", per.join(", ")],
    choice && [choice.kind, show(model, choice.value)],
    ...rule.lets.map(({ variable, value }): ClauseLine => ["let", `${variable.name} = ${show(model, value)}`]),
    ...showLegs(model, rule),
    ...rule.assignments.map(
      ({ target, op, value }): ClauseLine => ["set", `${show(model, target)} ${op} ${show(model, value)}`],
    ),
    chance && ["chance", show(model, chance)],
    priority && ["priority", show(model, priority)],
    dangling && ["dangling", dangling],
    ties && ["ties", ties],
    pattern.overlap && ["overlap", ""],
    ["timer", showTimer(model, rule.timer)],
  ];
  return clauses.filter((clause) => !!clause);
}

export async function ruleBox(model: Model, rule: Rule): Promise<Box> {
  const { L, I, R } = sketchSpan(model, rule);
  const sides = await sketchBoxes(model, [{ sketch: L, change: GOES }, { sketch: I }, { sketch: R, change: COMES }]);
  const [left, middle, right] = sides.map((side, k) => panel("LIR"[k], side, most(sides, "height")));
  const span = [left, morphism("left"), middle, morphism("right"), right];
  return described(model, ["rule", rule.name], span, rule.pattern, clausesOf(model, rule));
}

export async function flowBox(model: Model, { name, pattern, changes }: Flow): Promise<Box> {
  const kept = await patternBox(model, pattern);
  const clauses = changes.map(
    ({ target, by }): ClauseLine => ["change", `${show(model, target)} by ${show(model, by)}`],
  );
  return described(model, ["flow", name], [panel("keep", kept, kept.height)], pattern, clauses);
}
