// Draws sketches. Those drawn together give each part one place, so that the eye finds what changes.
import type { Model } from "../../model/model.ts";
import { type Box, column, flowed, framed, most, text, within } from "../box.ts";
import { blend, INK, MUTED, PALETTE } from "../palette.ts";
import { clipped, wrapped } from "../text.ts";
import { arrange, card } from "./graph.ts";
import type { Sketch, SketchedPart } from "./sketch.ts";

export const [COMES, GOES] = PALETTE;
const SHARED = PALETTE[4];
const OUTLINES = { kept: INK, reached: MUTED, deleted: GOES, created: COMES, cloned: SHARED, merged: SHARED };
const LOOSE_WIDTH = 260;

export interface SpanSide {
  readonly sketch: Sketch;
  /** The colour of what the rule changes on this side of the span. */
  readonly change?: string;
}

export const code = (words: string, length: number, colour = INK): Box =>
  column(wrapped(words, length).map((line) => text(line, { size: 11, mono: true, colour })));

const changes = ({ role }: SketchedPart) => role === "deleted" || role === "created";

function inside({ schema }: Model, { name, object, role, count, facts }: SketchedPart, change = INK): Box {
  const title = `${count ? `${count} of ` : ""}${name && `${clipped(name, 30)}: `}${schema.objects[object].name}`;
  return card(
    text(clipped(title, 60), { colour: role === "reached" ? MUTED : INK, centred: true }),
    facts.filter(({ target }) => target === undefined).map((fact) => code(fact.text, 28, fact.changed ? change : INK)),
  );
}

function outlined(part: SketchedPart, box: Box): Box {
  return framed(box, {
    rx: 5,
    fill: part.role !== "kept" && part.role !== "reached" ? blend(["#ffffff", OUTLINES[part.role]], 0.1) : "white",
    stroke: OUTLINES[part.role],
    "stroke-width": part.basis ? 2.5 : 1,
    "stroke-dasharray": part.role === "reached" ? "4 3" : undefined,
  });
}

export async function sketchBoxes(model: Model, sides: readonly SpanSide[]): Promise<Box[]> {
  const keys = [...new Set(sides.flatMap(({ sketch }) => [...sketch.keys()]))];
  const drawn = sides.map(({ sketch, change = MUTED }) => ({
    cards: [...sketch].map(([key, part]) => ({ k: keys.indexOf(key), part, box: inside(model, part, change) })),
    links: [...sketch].flatMap(([key, part]) =>
      part.facts.flatMap(({ text: label, target, changed }) => {
        if (target === undefined || !sketch.has(target)) return [];
        const colour = changed || changes(part) ? change : MUTED;
        return { id: `${key} ${label} ${target}`, from: keys.indexOf(key), to: keys.indexOf(target), label, colour };
      }),
    ),
  }));
  const sizes = keys.map((_, node) => {
    const boxes = drawn.flatMap(({ cards }) => cards.filter(({ k }) => k === node).map(({ box }) => box));
    return { width: most(boxes, "width"), height: most(boxes, "height") };
  });
  const arrows = [...new Map(drawn.flatMap(({ links }) => links.map((link) => [link.id, link] as const))).values()];
  const places = arrows.length > 0 && (await arrange(sizes, arrows, "TB"));

  return drawn.map(({ cards, links }) => {
    if (cards.length === 0) return text("∅", { size: 18, colour: MUTED, centred: true });
    if (!places)
      return flowed(
        cards.map(({ part, box }) => outlined(part, box)),
        LOOSE_WIDTH,
        10,
      );
    const boxes = cards.map(({ k, part, box }) => outlined(part, within(box, sizes[k].width, sizes[k].height)));
    const lines = links.map(({ id, colour }) =>
      places.arrow(
        arrows.findIndex((arrow) => arrow.id === id),
        colour,
      ),
    );
    const body = [...lines, ...cards.map(({ k }, n) => places.node(k, boxes[n]))].join("");
    return { width: places.width, height: places.height, body };
  });
}
