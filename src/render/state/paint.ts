// Paints a scene as SVG.
import type { Value } from "../../algebra/csets/schema.ts";
import type { Model } from "../../model/model.ts";
import { type Box, column, element, flowed, rectangle, row, short, svgOf, text, within } from "../box.ts";
import { blend, EMPTY, FAINT, MUTED, PALETTE } from "../palette.ts";
import { clipped, counted, grouped, rounded } from "../text.ts";
import type { Layer } from "./colouring.ts";
import type { LatticeGeometry } from "./layout.ts";
import { legible } from "./legible.ts";
import type { NetworkGeometry } from "./network.ts";
import { arrowhead, type SpaceGeometry } from "./points.ts";
import type { Scene } from "./scene.ts";
import { cellText, type Tally } from "./tally.ts";

const SIDE = 560;
const NOTE = { size: 11, colour: MUTED };

/** The width of layer k's marks, as a share of a cell or node. */
export const markSize = (k: number): number => (k === 0 ? 1 : 0.74 * 0.62 ** (k - 1));

/** In a space, a part has the colour of the last layer that gives it one. */
export function topColour(layers: readonly Layer[], row: number): string {
  const top = layers.findLast(({ classes }) => classes[row] !== 0);
  return top?.colours[top.classes[row] - 1] ?? (layers.length > 0 ? FAINT : PALETTE[0]);
}

export function spaceNote({ rows, total, ranges }: SpaceGeometry): string {
  const shown = ranges.map((range) => range.map(rounded).join(" to "));
  return `${rows.length < total ? `${grouped(rows.length)} of ` : ""}${counted(total, "part")}, ${shown.join(" by ")}`;
}

/** One path for each colour, which keeps a large picture small. */
function paths(colours: readonly string[], pieces: readonly string[][], style = {}): string {
  return pieces
    .map((piece, k) => (piece.length ? element("path", { d: piece.join(""), fill: colours[k], ...style }) : ""))
    .join("");
}

function disc(x: number, y: number, radius: number): string {
  const r = short(radius);
  return `M${short(x - r)} ${short(y)}a${r} ${r} 0 1 1 ${2 * r} 0a${r} ${r} 0 1 1 ${-2 * r} 0`;
}

function latticeBox({ width, height, cells }: LatticeGeometry, layers: readonly Layer[]): Box {
  const filled = (colours: readonly string[], classOf: (cell: number) => number) => {
    const pieces = colours.map((): string[] => []);
    for (let y = 0; y < height; y++) {
      for (let [start, end] = [0, 1]; start < width; end++) {
        const found = classOf(y * width + start);
        if (end < width && classOf(y * width + end) === found) continue;
        if (found) pieces[found - 1].push(`M${start} ${y}h${end - start}v1h${start - end}z`);
        start = end;
      }
    }
    return paths(colours, pieces, { "shape-rendering": "crispEdges" });
  };
  const drawn = layers.map(({ classes, colours }, k) => {
    const classOf = (cell: number) => (cells[cell] < 0 ? 0 : classes[cells[cell]]);
    if (k === 0) return filled(colours, classOf);
    const pieces = colours.map((): string[] => []);
    for (let cell = 0; cell < cells.length; cell++) {
      if (classOf(cell))
        pieces[classOf(cell) - 1].push(disc((cell % width) + 0.5, Math.floor(cell / width) + 0.5, markSize(k) / 2));
    }
    return paths(colours, pieces);
  });
  // Cells of a whole number of pixels come out even.
  const scale = Math.min(40, Math.max(1, Math.round(SIDE / Math.max(width, height))));
  const body = element(
    "g",
    { transform: `scale(${scale})` },
    filled([EMPTY], (cell) => (cells[cell] < 0 ? 0 : 1)) + drawn.join(""),
  );
  const frame = rectangle(width * scale, height * scale, { fill: "none", stroke: FAINT });
  return { ...frame, body: body + frame.body };
}

function networkBox({ width, height, radius, rows, x, y, lines }: NetworkGeometry, layers: readonly Layer[]): Box {
  const side = rows.length > 1000 ? 800 : SIDE;
  const place = (node: number) => `${short(x[node] * side)} ${short(y[node] * side)}`;
  const count = lines.length / 2;
  const d = Array.from({ length: count }, (_, k) => `M${place(lines[2 * k])}L${place(lines[2 * k + 1])}`).join("");
  // The more of the page the lines cover, the paler they are, so that the nodes still stand out.
  let length = 0;
  for (let k = 0; k < lines.length; k += 2)
    length += Math.hypot(x[lines[k]] - x[lines[k + 1]], y[lines[k]] - y[lines[k + 1]]);
  const weight = Math.min(1, radius * side * 0.4);
  const stroke = {
    fill: "none",
    stroke: blend([MUTED, EMPTY], Math.min(0.88, 0.15 + (1.5 * length * weight) / side)),
    "stroke-width": weight,
  };
  const edges = element("path", { d, ...stroke });

  const nodes = Array.from(rows, (part, node) => {
    const circle = (k: number, fill: string) =>
      element("circle", { cx: x[node] * side, cy: y[node] * side, r: radius * side * markSize(k), fill });
    const marks = layers.map(({ classes, colours }, k) => (classes[part] ? circle(k, colours[classes[part] - 1]) : ""));
    return (marks[0] ? "" : circle(0, layers.length ? FAINT : PALETTE[0])) + marks.join("");
  });
  const outline = { stroke: "white", "stroke-width": radius * side * 0.15 };
  return { width: width * side, height: height * side, body: edges + element("g", outline, nodes.join("")) };
}

function spaceBox(space: SpaceGeometry, layers: readonly Layer[]): Box {
  const { width, height, rows, x, y, radii } = space;
  const side = rows.length > 1000 ? 800 : SIDE;
  const marks = Array.from(rows, (row, point) => {
    const corners = arrowhead(space, point, side)?.map((corner) => corner.map(short).join(" "));
    const d = corners ? `M${corners.join("L")}z` : disc(x[point] * side, y[point] * side, radii[point] * side);
    return element("path", { d, fill: topColour(layers, row) });
  });
  const frame = rectangle(width * side, height * side, { fill: "none", stroke: FAINT });
  const view = {
    width: frame.width,
    height: frame.height,
    stroke: "white",
    "stroke-width": rows.length > 5000 ? 0 : 0.5,
  };
  // An inner svg clips what reaches over the edge.
  return { ...frame, body: element("svg", view, marks.join("")) + frame.body };
}

function tableBox(headings: readonly string[], lines: readonly (readonly Box[])[]): Box {
  const cells = headings.map((heading, k) => [text(clipped(heading, 24), NOTE), ...lines.map((line) => line[k])]);
  return row(
    cells.map((boxes) => column(boxes.map((box) => within(box, box.width, 19)))),
    16,
  );
}

const cellBox = (words: string) => text(clipped(words, 24));

function tallyBoxes({ tables }: Tally, { schema, layers }: Scene): Box[] {
  return tables.map(({ size, lines, others }, object) => {
    const { name, fields } = schema.objects[object];
    const title = row([text(clipped(name, 40), { bold: true }), text(counted(size, "part"), { colour: MUTED })], 8);
    if (size === 0 || fields.length === 0) return title;
    const own = layers.find(({ colouring }) => colouring.object === object);
    const drawn = lines.map(({ row: part, count, cells }) => {
      const bar = rectangle(Math.max(1, (120 * count) / lines[0].count), 11, {
        fill: own?.colours[own.classes[part] - 1] ?? FAINT,
      });
      return [...cells.map(cellBox), text(grouped(count)), bar];
    });
    const table = tableBox([...fields.map((field) => field.name), "parts", ""], drawn);
    return column([title, table, ...(others ? [text(`and ${grouped(others)} more`, NOTE)] : [])], 3);
  });
}

function legendBox({ colouring, classes, colours, legend, least, greatest }: Layer, round: boolean): Box {
  const title = text(clipped(colouring.name, 40), { bold: true, size: 11 });
  if (legend.kind === "classes") {
    // Parts that share a cell hide each other, so only the cells' and nodes' own classes are counted.
    const count = (k: number) =>
      colouring.link === undefined ? [text(grouped(classes.filter((found) => found === k + 1).length), NOTE)] : [];
    const entries = legend.labels.map((label, k) =>
      row([rectangle(12, 12, { fill: colours[k], rx: round ? 6 : 0 }), cellBox(label), ...count(k)], 6, 0.5),
    );
    return column([title, ...entries], 3);
  }
  if (least === greatest)
    return column(
      [title, row([rectangle(12, 12, { fill: colours[0], stroke: FAINT }), cellBox(rounded(least))], 6, 0.5)],
      3,
    );
  const bar = column(colours.toReversed().map((fill) => rectangle(12, 2, { fill, "shape-rendering": "crispEdges" })));
  const labels = [greatest, least].map((value) => cellBox(rounded(value)));
  return column([title, row([bar, column(labels, bar.height - 2 * labels[0].height)], 6)], 5);
}

function picture(scene: Scene, vars: readonly Box[]): { box: Box; note: string } {
  const { geometry, layers } = scene;
  switch (geometry.kind) {
    case "space":
      return { box: spaceBox(geometry, layers), note: spaceNote(geometry) };
    case "lattice":
      return { box: latticeBox(geometry, layers), note: `${geometry.width} × ${geometry.height} cells` };
    case "network": {
      const share = (drawn: number, total: number, noun: string) =>
        `${drawn < total ? `${grouped(drawn)} of ` : ""}${counted(total, noun)}`;
      const { rows, lines, total } = geometry;
      const note = `${share(rows.length, total.nodes, "node")}, ${share(lines.length / 2, total.lines, "joined pair")}`;
      return { box: networkBox(geometry, layers), note };
    }
    case "table":
      return { box: flowed([...tallyBoxes(geometry, scene), ...vars], 760, 28), note: "" };
  }
}

export interface Caption {
  readonly title?: string;
  /** Listed in a table. */
  readonly vars?: readonly (Pick<Model["vars"][number], "name" | "type"> & { readonly value: Value })[];
}

export function sceneSvg(plain: Scene, { title = "State", vars = [] }: Caption = {}): string {
  const scene = legible(plain);
  const values = vars.map(({ name, type, value }) => [cellBox(name), cellBox(cellText(scene.schema, type, value))]);
  const { box, note } = picture(scene, values.length ? [tableBox(["var", "value"], values)] : []);
  const legends = scene.layers
    .map((layer, k) => ({
      layer,
      round: scene.geometry.kind !== "table" && (scene.geometry.kind !== "lattice" || k > 0),
    }))
    .filter(({ layer }) => layer.colours.length > 0)
    .map(({ layer, round }) => legendBox(layer, round));
  const heading = row([text(clipped(title, 80), { size: 14, bold: true }), text(note, NOTE)], 12, 0.7);
  return svgOf(
    column([{ ...heading, height: 20 }, row([box, column(legends, 16)], legends.length ? 22 : 0)], 8),
    title,
  );
}
