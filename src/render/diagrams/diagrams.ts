// A model's diagrams, each as a whole SVG.
import { LIMITS } from "../../model/limits.ts";
import type { Flow, Model, Rule } from "../../model/model.ts";
import { type Box, column, flowed, most, svgOf, text } from "../box.ts";
import { MUTED } from "../palette.ts";
import { grouped } from "../text.ts";
import { flowBox, ruleBox } from "./rule.ts";
import { schemaBox } from "./schema.ts";

const GAP = 36;

const boxOf = (model: Model, rule: Rule | Flow): Promise<Box> =>
  "timer" in rule ? ruleBox(model, rule) : flowBox(model, rule);

export const schemaSvg = async (model: Model): Promise<string> => svgOf(await schemaBox(model), "Schema");

export const ruleSvg = async (model: Model, rule: Rule | Flow): Promise<string> =>
  svgOf(await boxOf(model, rule), rule.name);

/** The rules and flows that a sheet or a report draws, and a note if there are more. */
export function drawnRules({ rules, flows }: Model): { drawn: (Rule | Flow)[]; note?: string } {
  const all = [...rules, ...flows];
  const drawn = all.slice(0, LIMITS.drawnRules);
  return {
    drawn,
    note:
      drawn.length < all.length ? `The first ${drawn.length} of ${grouped(all.length)} rules and flows.` : undefined,
  };
}

/** The schema, the rules and the flows on one sheet. */
export async function modelSvg(model: Model): Promise<string> {
  const { drawn, note } = drawnRules(model);
  const boxes = await Promise.all(drawn.map((rule) => boxOf(model, rule)));
  const area = boxes.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const rules = flowed(boxes, Math.max(most(boxes, "width"), 960, Math.sqrt(area)), GAP);
  const sheet = column([await schemaBox(model), rules, ...(note ? [text(note, { colour: MUTED })] : [])], GAP);
  return svgOf(sheet, "Schema and rules");
}
