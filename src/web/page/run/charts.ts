// Live charts of the observables. Counts share a chart; when two runs are compared, each observable has its own.
import type { Model } from "../../../model/model.ts";
import { MUTED, PALETTE } from "../../../render/palette.ts";
import { MOST_PANELS } from "../../../render/plots/figure.ts";
import { type PlotColumn, plotted, range, thinned } from "../../../render/plots/series.ts";
import { figure, h, say, swatch } from "../dom.ts";
import type { PlayedRun } from "./player.ts";

interface ChartLine {
  readonly run: number;
  readonly observable: number;
  readonly colour: string;
  readonly key: HTMLButtonElement;
  readonly value: HTMLElement;
}

const MARGIN = { top: 8, right: 16, bottom: 20 };
/** The last of the palette is too faint for a line. */
const MOST_LINES = PALETTE.length - 1;

/** Round numbers, from at or below `least` to at or above `greatest`. */
export function ticks(least: number, greatest: number, count: number): number[] {
  const rough = (greatest - least || Math.abs(least) || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const length = Math.max(1, Math.ceil(greatest / step) - first) + 1;
  return Number.isFinite(length) ? Array.from({ length }, (_, k) => (first + k) * step) : [0, 1];
}

function panelsOf({ observables }: Model, compared: boolean): number[][] {
  const panels: number[][] = [];
  let counts: number[] = [];
  for (const [k, { value }] of observables.entries()) {
    if (compared || value.kind !== "aggregate" || value.op !== "count") panels.push([k]);
    else if (counts.length % MOST_LINES > 0) counts.push(k);
    else {
      counts = [k];
      panels.push(counts);
    }
  }
  return panels;
}

class LiveChart {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas", { role: "img" });
  private readonly lines: readonly ChartLine[];
  private runs: readonly PlayedRun[] = [];

  constructor(model: Model, observables: readonly number[], runs: number) {
    const names = observables.map((k) => model.observables[k].name);
    this.lines = Array.from({ length: Math.max(runs, observables.length) }, (_, k) => {
      const [run, own] = runs > 1 ? [k, 0] : [0, k];
      const value = h("output", { ariaLive: "off" });
      const key = h("button", { type: "button", ariaPressed: "true", title: "Show or hide this line" });
      key.append(swatch(PALETTE[k], "swatch line"), runs > 1 ? "" : names[own], value);
      key.onclick = () => {
        key.ariaPressed = String(key.ariaPressed !== "true");
        this.draw();
      };
      return { run, observable: observables[own], colour: PALETTE[k], key, value };
    });
    this.canvas.ariaLabel = `${names.join(", ")} over time`;
    const caption = h("figcaption", {}, runs > 1 && h("b", {}, names[0]), ...this.lines.map(({ key }) => key));
    const frame = h("div", { className: "frame" }, this.canvas);
    const worded = ["enum", "string"].includes(model.observables[observables[0]].value.type.kind);
    this.element = h("figure", { className: "chart" }, caption, !worded && frame);
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  show(runs: readonly PlayedRun[]): void {
    this.runs = runs;
    for (const { run, observable, value } of this.lines) {
      const { readout, columns, going } = runs[run];
      const now = going && readout?.values ? readout.values[observable] : columns[observable]?.at(-1);
      say(value, typeof now === "number" ? figure(now) : String(now ?? "–"));
    }
    this.draw();
  }

  private draw(): void {
    const { canvas, runs } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width === 0 || runs.length === 0) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `11px ${getComputedStyle(canvas).fontFamily}`, fillStyle: MUTED, lineJoin: "round" });

    const curves = this.lines
      .filter(({ key }) => key.ariaPressed === "true")
      .map(({ run, observable, colour }) => {
        const { times, columns } = runs[run];
        const column: PlotColumn = columns[observable] ?? [];
        const rows = thinned([column], this.lines.length);
        return { colour, times: rows.map((row) => times[row]), values: rows.map((row) => plotted(column[row])) };
      });
    const [least, greatest] = range(curves.map(({ values }) => values));
    const levels = ticks(Math.min(0, least), Math.max(0, greatest), height > 200 ? 5 : 3);
    const latest = Math.max(...runs.map(({ time }) => time));
    const end = Math.max(...runs.map(({ model }) => model?.schedule.until ?? 0)) || ticks(0, latest, 2).at(-1) || 1;
    const left = 10 + Math.max(22, ...levels.map((level) => pen.measureText(figure(level)).width));
    const [low, high] = [levels[0], levels[levels.length - 1]];
    const x = (time: number) => left + (time / end) * (width - left - MARGIN.right);
    const y = (value: number) => MARGIN.top + ((high - value) / (high - low)) * (height - MARGIN.top - MARGIN.bottom);

    Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
    for (const level of levels) {
      pen.strokeStyle = level === 0 ? "#b4bac1" : "#eceef0";
      pen.stroke(new Path2D(`M${left} ${Math.round(y(level)) + 0.5}H${x(end)}`));
      pen.fillText(figure(level), left - 6, y(level));
    }
    for (const time of ticks(0, end, Math.max(3, width / 90)).filter((tick) => tick <= end)) {
      const text = time === 0 ? "time 0" : figure(time);
      const half = pen.measureText(text).width / 2;
      pen.fillText(text, Math.min(width, x(time) + half), height - 8);
    }
    for (const { colour, times, values } of curves) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2, lineCap: "round" });
      pen.beginPath();
      for (const [k, value] of values.entries()) {
        if (typeof value !== "number") continue;
        if (typeof values[k - 1] !== "number") pen.moveTo(x(times[k]), y(value));
        pen.lineTo(x(times[k]) + 0.01, y(value));
      }
      pen.stroke();
    }
  }
}

export class Charts {
  private charts: LiveChart[] = [];
  private outline = "";
  private model: Model | undefined;

  constructor(private readonly element: HTMLElement) {}

  show(runs: readonly PlayedRun[]): void {
    const { model } = runs[0];
    if (model && model !== this.model) this.arrange(model, runs.length);
    if (model) for (const chart of this.charts) chart.show(runs);
    this.element.classList.toggle("stale", !model);
  }

  clear(): void {
    this.outline = "";
    this.element.replaceChildren();
  }

  private arrange(model: Model, runs: number): void {
    this.model = model;
    const panels = panelsOf(model, runs > 1);
    const outline = JSON.stringify([runs, panels, model.observables.map(({ name, value }) => [name, value.type.kind])]);
    if (outline === this.outline) return;
    this.outline = outline;
    this.charts = panels.slice(0, MOST_PANELS).map((observables) => new LiveChart(model, observables, runs));
    this.element.replaceChildren(...this.charts.map(({ element }) => element));
    if (panels.length > MOST_PANELS)
      this.element.append(h("p", { className: "note" }, `The first ${MOST_PANELS} charts. The CSV has every column.`));
  }
}
