// The schema: objects with their attributes, and an arrow for each link.
import { type AttributeType, links } from "../../algebra/csets/schema.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { type Box, column, flowed, framed, row, text } from "../box.ts";
import { INK, MUTED } from "../palette.ts";
import { clipped, counted } from "../text.ts";
import { type Arrow, arrange, card } from "./graph.ts";

const MOST_LINES = 30;

function lines(all: readonly string[], colour = INK): Box[] {
  const shown =
    all.length > MOST_LINES ? [...all.slice(0, MOST_LINES - 1), `and ${all.length - MOST_LINES + 1} more`] : all;
  return shown.map((line) => text(clipped(line, 70), { size: 11, mono: true, colour }));
}

const typed = (name: string, type: AttributeType) => `${name}: ${type.kind === "enum" ? type.name : type.kind}`;

async function joined(nodes: readonly Box[], arrows: readonly Arrow[]): Promise<Box> {
  const { width, height, node, arrow } = await arrange(nodes, arrows, "LR");
  return {
    width,
    height,
    body: [...arrows.map((_, k) => arrow(k, MUTED)), ...nodes.map((box, k) => node(k, box))].join(""),
  };
}

export async function schemaBox({ schema, vars }: Model): Promise<Box> {
  const heading = text("schema", { size: 14, bold: true });
  const arrows = links(schema).map(({ object, field, target, unique }) => ({
    from: object,
    to: target,
    label: `${schema.objects[object].fields[field].name}${unique ? " (unique)" : ""}`,
  }));
  if (schema.objects.length + arrows.length > LIMITS.drawnSchema) {
    const size = `${counted(schema.objects.length, "object")} and ${counted(arrows.length, "link")}`;
    return column([heading, text(`${size}: too many to draw`, { colour: MUTED })], 7);
  }
  const nodes = schema.objects.map(({ name, fields }) =>
    framed(
      card(
        text(clipped(name, 60), { bold: true, centred: true }),
        lines(fields.flatMap(({ name, type }) => (type.kind === "part" ? [] : typed(name, type)))),
      ),
      { rx: 5, fill: "#f7f7f7", stroke: INK },
    ),
  );
  const types = [...schema.objects.flatMap(({ fields }) => fields), ...vars].map(({ type }) => type);
  const enums = new Set(
    types.flatMap((type) => (type.kind === "enum" ? `enum ${type.name} { ${type.values.join(", ")} }` : [])),
  );
  const globals = vars.flatMap(({ name, type }) => (type.kind === "part" ? [] : `var ${typed(name, type)}`));
  const picture = arrows.length ? await joined(nodes, arrows) : flowed(nodes, 700, 14);
  return column([heading, row([picture, column(lines([...enums, ...globals], MUTED))], 28, 0.5)], 10);
}
