// A space, a lattice or a network on a canvas. Places are fractions of the canvas's width and height.
import { blend, FAINT, INK, PALETTE } from "../../../render/palette.ts";
import type { Layer } from "../../../render/state/colouring.ts";
import type { LatticeGeometry } from "../../../render/state/layout.ts";
import type { NetworkGeometry } from "../../../render/state/network.ts";
import { markSize, topColour } from "../../../render/state/paint.ts";
import { arrowhead, type SpaceGeometry } from "../../../render/state/points.ts";
import { paintPixels } from "../../../render/state/scene.ts";
import type { PartGeometry } from "../../worker/picture.ts";

type Pen = CanvasRenderingContext2D;

/** In a cell of fewer pixels than this, a mark fills it. */
const ROOM_FOR_MARKS = 7;

const LINES = ["#8b939b", "#e9ebed"];
const LEAST_RADIUS = 1.3;

const penOf = (canvas: HTMLCanvasElement) => canvas.getContext("2d") as Pen;

/** A spot is a point of a space, a cell of a lattice or a node of a network. */
export const rowsOf = (shape: PartGeometry): Int32Array => (shape.kind === "lattice" ? shape.cells : shape.rows);

/** In the shape's own units. */
function centre(shape: PartGeometry, spot: number): [x: number, y: number] {
  if (shape.kind !== "lattice") return [shape.x[spot], shape.y[spot]];
  return [(spot % shape.width) + 0.5, Math.floor(spot / shape.width) + 0.5];
}

export function spotAt(shape: PartGeometry, across: number, down: number): number {
  const [x, y] = [across * shape.width, down * shape.height];
  if (shape.kind === "lattice") return Math.floor(y) * shape.width + Math.floor(x);
  const distance = (node: number) => Math.hypot(shape.x[node] - x, shape.y[node] - y);
  return shape.rows.reduce((best, _, node) => (distance(node) < distance(best) ? node : best), 0);
}

export class Painter {
  /** A pixel for each cell, or the lines of the network. */
  private readonly ground = document.createElement("canvas");
  private lined: PartGeometry | undefined;
  private pixels = new ImageData(1, 1);

  constructor(private readonly canvas: HTMLCanvasElement) {}

  paint(shape: PartGeometry, layers: readonly Layer[], chosen: number): void {
    const pen = penOf(this.canvas);
    const scale = this.canvas.width / shape.width;
    const radius = shape.kind === "space" ? this.paintPoints(shape, layers, chosen) : this.paintSpots(shape, layers);
    if (chosen < 0) return;
    const [x, y] = centre(shape, chosen);
    for (const [strokeStyle, width] of [["white", 5] as const, [INK, 2] as const]) {
      Object.assign(pen, { strokeStyle, lineWidth: width * devicePixelRatio });
      pen.beginPath();
      pen.arc(x * scale, y * scale, radius + 5 * devicePixelRatio, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  /** Gives the radius of the chosen point, in pixels. */
  private paintPoints(space: SpaceGeometry, layers: readonly Layer[], chosen: number): number {
    const { width, height } = this.canvas;
    const pen = penOf(this.canvas);
    const scale = width / space.width;
    pen.clearRect(0, 0, width, height);
    Object.assign(pen, { strokeStyle: FAINT, lineWidth: devicePixelRatio });
    pen.strokeRect(0.5, 0.5, width - 1, height - 1);
    Object.assign(pen, { strokeStyle: "white", lineWidth: 1 });
    for (const [point, row] of space.rows.entries()) {
      const [corners, radius] = [arrowhead(space, point, scale), Math.max(LEAST_RADIUS, space.radii[point] * scale)];
      pen.fillStyle = topColour(layers, row);
      pen.beginPath();
      if (corners) for (const corner of corners) pen.lineTo(...corner);
      else pen.arc(space.x[point] * scale, space.y[point] * scale, radius, 0, 2 * Math.PI);
      pen.fill();
      if (radius > ROOM_FOR_MARKS && !corners) pen.stroke();
    }
    return space.radii[chosen] * scale;
  }

  /** Gives the radius of a spot, in pixels. */
  private paintSpots(shape: Exclude<PartGeometry, SpaceGeometry>, layers: readonly Layer[]): number {
    const { canvas } = this;
    const pen = penOf(canvas);
    const scale = canvas.width / shape.width;
    const rows = rowsOf(shape);
    const radius = shape.kind === "lattice" ? scale / 2 : Math.max(LEAST_RADIUS, scale * shape.radius);
    const discs = (colours: readonly string[], classOf: (row: number) => number, size: number) => {
      for (const [k, colour] of colours.entries()) {
        pen.fillStyle = colour;
        for (let spot = 0; spot < rows.length; spot++) {
          if (rows[spot] < 0 || classOf(rows[spot]) !== k + 1) continue;
          const [x, y] = centre(shape, spot);
          pen.beginPath();
          pen.arc(x * scale, y * scale, size, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    };

    const filled = shape.kind === "network" ? 0 : scale < ROOM_FOR_MARKS ? layers.length : 1;
    if (shape.kind === "lattice") this.fillCells(shape, layers.slice(0, filled));
    else if (this.lined !== shape || this.ground.width !== canvas.width) this.drawLines(shape, scale);
    this.lined = shape;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(this.ground, 0, 0, canvas.width, canvas.height);
    if (shape.kind === "network")
      discs([layers.length > 0 ? FAINT : PALETTE[0]], (row) => Number(!layers[0]?.classes[row]), radius);
    for (const [k, { colours, classes }] of layers.entries())
      if (k >= filled) discs(colours, (row) => classes[row], radius * markSize(k));
    return radius;
  }

  private fillCells(lattice: LatticeGeometry, layers: readonly Layer[]): void {
    const { width, height } = lattice;
    if (this.ground.width !== width || this.ground.height !== height) Object.assign(this.ground, { width, height });
    if (this.pixels.width !== width || this.pixels.height !== height) this.pixels = new ImageData(width, height);
    paintPixels(lattice, layers, this.pixels.data);
    penOf(this.ground).putImageData(this.pixels, 0, 0);
  }

  private drawLines({ x, y, lines, rows }: NetworkGeometry, scale: number): void {
    Object.assign(this.ground, { width: this.canvas.width, height: this.canvas.height });
    const pen = penOf(this.ground);

    // The more lines, the fainter; they are opaque, so that a crowd of them never hides the nodes.
    pen.strokeStyle = blend(LINES, Math.min(1, Math.log10(1 + lines.length / 200) / 2));
    pen.lineWidth = lines.length < 2 * rows.length ? devicePixelRatio : 1;
    for (let k = 0; k < lines.length; k += 2) {
      pen.beginPath();
      pen.moveTo(x[lines[k]] * scale, y[lines[k]] * scale);
      pen.lineTo(x[lines[k + 1]] * scale, y[lines[k + 1]] * scale);
      pen.stroke();
    }
  }
}
