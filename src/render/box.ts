// Pieces of SVG that know their size, and ways to put them together.
import { INK } from "./palette.ts";
import { escaped, MONO, SANS } from "./text.ts";

export interface Box {
  readonly width: number;
  readonly height: number;
  /** Drawn with its top left corner at the origin. */
  readonly body: string;
}

export interface TextStyle {
  readonly size?: number;
  readonly colour?: string;
  readonly bold?: boolean;
  readonly mono?: boolean;
  /** Keeps the words in the middle of their box, whose width is only an estimate. */
  readonly centred?: boolean;
}

type Attributes = Readonly<Record<string, string | number | undefined>>;

export const short = (length: number): number => Math.round(length * 100) / 100;

export function element(name: string, attributes: Attributes, content?: string): string {
  const stated = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${typeof value === "number" ? short(value) : escaped(value)}"`,
  );
  return `<${name}${stated.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

/** There is no font to measure, so this errs on the wide side of DejaVu. */
function ems(letter: string, mono: boolean): number {
  if (letter >= "\u2e80") return 1;
  if (mono) return 0.603;
  if (/[ijlftrI.,:;' ()]/.test(letter)) return 0.37;
  if (/[mwMW%@<>=+×…]/.test(letter)) return 0.97;
  return /\p{Lu}/u.test(letter) ? 0.73 : 0.63;
}

export function text(
  words: string,
  { size = 12, colour = INK, bold = false, mono = false, centred = false }: TextStyle = {},
): Box {
  const width = [...words].reduce((sum, letter) => sum + ems(letter, mono), 0) * size * (bold && !mono ? 1.12 : 1);
  const font = { "font-size": size, "font-family": mono ? MONO : undefined, "font-weight": bold ? "bold" : undefined };
  return {
    width,
    height: size * 1.4,
    body: element(
      "text",
      { ...(centred && { x: width / 2, "text-anchor": "middle" }), y: size * 1.05, fill: colour, ...font },
      escaped(words),
    ),
  };
}

export const at = (x: number, y: number, { body }: Box): string =>
  x || y ? `<g transform="translate(${short(x)} ${short(y)})">${body}</g>` : body;

export const rectangle = (width: number, height: number, style: Attributes): Box => ({
  width,
  height,
  body: element("rect", { width, height, ...style }),
});

export const most = (boxes: readonly Box[], side: "width" | "height"): number =>
  boxes.reduce((length, box) => Math.max(length, box[side]), 0);

/** `align` runs from 0, the top, to 1, the bottom. */
export function row(boxes: readonly Box[], gap = 0, align = 0): Box {
  const height = most(boxes, "height");
  let x = -gap;
  const placed = boxes.map((box) => {
    x += gap + box.width;
    return at(x - box.width, (height - box.height) * align, box);
  });
  return { width: Math.max(x, 0), height, body: placed.join("") };
}

/** `align` runs from 0, the left, to 1, the right. */
export function column(boxes: readonly Box[], gap = 0, align = 0): Box {
  const width = most(boxes, "width");
  let y = -gap;
  const placed = boxes.map((box) => {
    y += gap + box.height;
    return at((width - box.width) * align, y - box.height, box);
  });
  return { width, height: Math.max(y, 0), body: placed.join("") };
}

/** Parts `items` into lines of at most `width`, as words are. */
export function wrappedRows<T extends { readonly width: number }>(
  items: readonly T[],
  width: number,
  gap: number,
): T[][] {
  const lines: T[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const item of items) {
    if (used + item.width > width) {
      lines.push([]);
      used = 0;
    }
    lines[lines.length - 1].push(item);
    used += item.width + gap;
  }
  return lines;
}

export function flowed(boxes: readonly Box[], width: number, gap: number): Box {
  return column(
    wrappedRows(boxes, width, gap).map((line) => row(line, gap)),
    gap,
  );
}

/** `box` in a larger space, in the middle unless `align` says otherwise. */
export function within(box: Box, width: number, height: number, align = 0.5): Box {
  return { width, height, body: at((width - box.width) * align, (height - box.height) / 2, box) };
}

export const padded = (box: Box, x: number, y = x): Box => within(box, box.width + 2 * x, box.height + 2 * y);

export const framed = (box: Box, style: Attributes): Box => ({
  ...box,
  body: rectangle(box.width, box.height, style).body + box.body,
});

/** A whole SVG file, which can also stand inside a page. */
export function svgOf(box: Box, title: string): string {
  const sheet = padded(box, 14);
  const [width, height] = [Math.ceil(sheet.width), Math.ceil(sheet.height)];
  const root = { xmlns: "http://www.w3.org/2000/svg", width, height, viewBox: `0 0 ${width} ${height}` };
  const content = element("title", {}, escaped(title)) + rectangle(width, height, { fill: "white" }).body + sheet.body;
  return `${element("svg", { ...root, role: "img", "font-family": SANS }, content)}\n`;
}
