// Boxes joined by labelled arrows. Graphviz places them knowing only their sizes, so a model's text never enters DOT.
import type { Viz } from "@viz-js/viz";
import { at, type Box, column, element, padded, short, text } from "../box.ts";
import { clipped } from "../text.ts";

export interface Arrow {
  readonly from: number;
  readonly to: number;
  readonly label: string;
}

export interface Arrangement {
  readonly width: number;
  readonly height: number;
  /** Draws node k, or arrow k, in its place. */
  node(k: number, box: Box): string;
  arrow(k: number, colour: string): string;
}

/** What is read of Graphviz's `json0`. */
interface Placed {
  readonly bb: string;
  readonly objects: readonly { readonly pos: string }[];
  readonly edges?: readonly { readonly id: string; readonly pos: string; readonly lp: string }[];
}

type Point = readonly [x: number, y: number];

const POINTS_PER_INCH = 72;

let graphviz: Promise<Viz> | undefined;

/** The inside of an object or a part: its name, and lines below. */
export function card(title: Box, lines: readonly Box[]): Box {
  return padded(column([title, ...(lines.length ? [column(lines)] : [])], 1, 0.5), 9, 5);
}

const labelBox = ({ label }: Arrow, colour?: string) => padded(text(clipped(label, 40), { size: 10.5, colour }), 3, 0);

export function arrowhead([x, y]: Point, tip: Point, colour: string): string {
  const [dx, dy] = [(tip[0] - x) * 0.4, (tip[1] - y) * 0.4];
  const corners = [tip, [x - dy, y + dx], [x + dy, y - dx]];
  return element("polygon", { points: corners.map((corner) => corner.map(short)).join(" "), fill: colour });
}

export async function arrange(
  nodes: readonly Pick<Box, "width" | "height">[],
  arrows: readonly Arrow[],
  direction: "TB" | "LR",
): Promise<Arrangement> {
  const space = ({ width, height }: Box) =>
    `<table border="0" fixedsize="true" width="${Math.ceil(width)}" height="${Math.ceil(height)}"><tr><td></td></tr></table>`;
  const dot = `digraph {
    rankdir=${direction} nodesep=0.25 ranksep=0.25 node [shape=box fixedsize=true label=""] edge [arrowsize=0.7]
    ${nodes.map(({ width, height }, k) => `${k} [width=${width / POINTS_PER_INCH} height=${height / POINTS_PER_INCH}]`).join("\n")}
    ${arrows.map(({ from, to }, k) => `${from} -> ${to} [id=${k} label=<${space(labelBox(arrows[k]))}>]`).join("\n")}
  }`;
  graphviz ??= import("@viz-js/viz").then(({ instance }) => instance());
  const placed: Placed = JSON.parse((await graphviz).renderString(dot, { format: "json0" }));

  const [, , width, height] = placed.bb.split(",").map(Number);
  const point = (pair: string): Point => {
    const [x, y] = pair.split(",").slice(-2).map(Number);
    return [short(x), short(height - y)];
  };
  const centred = (box: Box, [x, y]: Point) => at(x - box.width / 2, y - box.height / 2, box);
  const edges = new Map(placed.edges?.map((edge) => [Number(edge.id), edge]));
  return {
    width,
    height,
    node: (k, box) => centred(box, point(placed.objects[k].pos)),
    arrow(k, colour) {
      const edge = edges.get(k);
      if (!edge) throw new RangeError(`there is no arrow ${k}`);
      const [tip, start, ...curve] = edge.pos.split(" ").map(point);
      const line = element("path", { d: `M${start}C${curve.join(" ")}`, fill: "none", stroke: colour });
      return (
        line + arrowhead(curve[curve.length - 1], tip, colour) + centred(labelBox(arrows[k], colour), point(edge.lp))
      );
    },
  };
}
