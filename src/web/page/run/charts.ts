// Live charts of the observables. Counts share a chart; when two runs are compared, each observable has its own.
import { INK, MUTED, PALETTE } from "../../../render/palette.ts";
import { MOST_PANELS } from "../../../render/plots/figure.ts";
import { type PlotColumn, plotted, range, thinned } from "../../../render/plots/series.ts";
import { dateTicks, type TimeTick, ticks } from "../../../render/plots/ticks.ts";
import { timeText } from "../../../render/text.ts";
import { figure, h, say, swatch } from "../dom.ts";
import type { PlayedRun } from "./played-run.ts";

/** One observable of one run. It goes by name, since a param may give two runs different columns. */
interface ChartLine {
  readonly run: number;
  readonly name: string;
  readonly label: string;
  readonly colour: string;
}

interface ChartPlan {
  readonly title?: string;
  readonly lines: readonly ChartLine[];
  /** Words have a value now, and no line. */
  readonly worded: boolean;
}

interface ChartSeries {
  readonly colour: string;
  readonly times: readonly number[];
  readonly values: readonly (number | string | null)[];
}

const MARGIN = { top: 8, right: 16, bottom: 20 };
/** The last of the palette is too faint for a line. */
const MOST_LINES = PALETTE.length - 1;

export function chartPlans(runs: readonly Pick<PlayedRun, "model" | "label">[]): ChartPlan[] {
  const plans = new Map<string, ChartPlan & { lines: ChartLine[] }>();
  const compared = runs.length > 1;
  let counts = 0;
  for (const [run, { model, label }] of runs.entries()) {
    for (const { name, value } of model?.observables ?? []) {
      const shares = !compared && value.kind === "aggregate" && value.op === "count";
      const key = shares ? `counts ${Math.floor(counts++ / MOST_LINES)}` : name;
      const worded = value.type.kind === "enum" || value.type.kind === "string";
      const plan = plans.get(key) ?? { title: compared ? name : undefined, lines: [], worded };
      plan.lines.push({
        run,
        name,
        label: compared ? label : name,
        colour: PALETTE[compared ? run : plan.lines.length],
      });
      plans.set(key, plan);
    }
  }
  return [...plans.values()];
}

function seriesOf(colour: string, times: ArrayLike<number>, column: PlotColumn, rows: readonly number[]): ChartSeries {
  return { colour, times: rows.map((row) => times[row]), values: rows.map((row) => plotted(column[row])) };
}

function timeTicks(start: string | undefined, end: number, width: number): TimeTick[] {
  const dates = start === undefined ? [] : dateTicks(start, 0, end, Math.max(2, width / 80));
  if (dates.length > 0) return dates;
  const times = ticks(0, end, Math.max(3, width / 90)).filter((time) => time <= end);
  return times.map((time) => ({ time, label: [time === 0 ? "time 0" : timeText(time)] }));
}

class LiveChart {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas", { role: "img" });
  private readonly lines: readonly (ChartLine & { readonly key: HTMLElement; readonly value: HTMLElement })[];
  private runs: readonly PlayedRun[] = [];

  constructor(private readonly plan: ChartPlan) {
    const { title, lines, worded } = plan;
    this.lines = lines.map((line) => {
      const value = h("output", { ariaLive: "off" });
      const key = h("button", { type: "button", ariaPressed: "true", title: `Show or hide ${line.label}` });
      key.append(swatch(line.colour, "swatch line"), h("span", {}, title ? `${line.label}:` : line.label), value);
      key.onclick = () => {
        key.ariaPressed = String(key.ariaPressed !== "true");
        this.draw();
      };
      return { ...line, key, value };
    });
    this.canvas.ariaLabel = `${title ?? lines.map(({ name }) => name).join(", ")} over time`;
    const caption = h("figcaption", {}, title && h("b", {}, title), ...this.lines.map(({ key }) => key));
    const frame = h("div", { className: "frame" }, this.canvas);
    this.element = h("figure", { className: "chart" }, caption, !worded && frame);
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  show(runs: readonly PlayedRun[]): void {
    this.runs = runs;
    for (const { run, name, value } of this.lines) {
      const { readout, columns, going, names } = runs[run];
      const k = names.indexOf(name);
      const now = going && readout?.values ? readout.values[k] : columns[k]?.at(-1);
      say(value, typeof now === "number" ? figure(now) : String(now ?? "–"));
    }
    this.draw();
  }

  /** The curves that are not hidden, and the observed values of the same names up to `end`. */
  private series(end: number): Record<"curves" | "points", ChartSeries[]> {
    const shown = this.lines.filter(({ key }) => key.ariaPressed === "true");
    const curves = shown.map(({ run, name, colour }) => {
      const { times, columns, names } = this.runs[run];
      const column = columns[names.indexOf(name)] ?? [];
      return seriesOf(colour, times, column, thinned([column], this.lines.length));
    });
    // Data belong to neither of two runs.
    const compared = this.plan.title !== undefined;
    const points = shown.slice(0, compared ? 1 : undefined).flatMap(({ run, name, colour }) => {
      const { times = [], columns = [] } = this.runs[run].observed ?? {};
      const values = columns.find((column) => column.name === name)?.values;
      const within = (row: number) => times[row] >= 0 && times[row] <= end;
      return values ? seriesOf(compared ? INK : colour, times, values, thinned([values], 1).filter(within)) : [];
    });
    return { curves, points };
  }

  private draw(): void {
    const { canvas, runs } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width === 0 || runs.length === 0) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `11px ${getComputedStyle(canvas).fontFamily}`, fillStyle: MUTED, lineJoin: "round" });

    const latest = Math.max(...runs.map(({ time, observed }) => Math.max(time, range([observed?.times ?? []])[1])));
    const end = Math.max(...runs.map(({ model }) => model?.schedule.until ?? 0)) || ticks(0, latest, 2).at(-1) || 1;
    const { curves, points } = this.series(end);
    const [least, greatest] = range([...curves, ...points].map(({ values }) => values));
    const levels = ticks(Math.min(0, least), Math.max(0, greatest), height > 200 ? 5 : 3);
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
    for (const { time, label } of timeTicks(runs[0].model?.schedule.start, end, width)) {
      const whole = pen.measureText(label.join(" ")).width;
      pen.fillText(label.join(" "), Math.min(width, Math.max(whole, x(time) + whole / 2)), height - 8);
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
    for (const { colour, times, values } of points) {
      Object.assign(pen, { fillStyle: colour, strokeStyle: INK, lineWidth: 0.75 });
      for (const [k, value] of values.entries()) {
        if (typeof value !== "number") continue;
        pen.beginPath();
        pen.arc(x(times[k]), y(value), values.length > 100 ? 2 : 3.5, 0, 2 * Math.PI);
        pen.fill();
        pen.stroke();
      }
    }
  }
}

export class Charts {
  private charts: LiveChart[] = [];
  /** The plans of those, as JSON. */
  private outline = "";
  private planned: readonly PlayedRun[] | undefined;

  constructor(private readonly element: HTMLElement) {}

  /** The charts of the runs before stay, faded, until these have set up. */
  show(runs: readonly PlayedRun[]): void {
    const ready = runs.some(({ model }) => model) && runs.every(({ model, faults }) => model || faults.length > 0);
    if (ready && runs !== this.planned) this.arrange(runs);
    if (ready) for (const chart of this.charts) chart.show(runs);
    this.element.classList.toggle("stale", !ready);
  }

  clear(): void {
    this.outline = "";
    this.element.replaceChildren();
  }

  private arrange(runs: readonly PlayedRun[]): void {
    this.planned = runs;
    const plans = chartPlans(runs);
    const outline = JSON.stringify(plans);
    if (outline === this.outline) return;
    this.outline = outline;
    this.charts = plans.slice(0, MOST_PANELS).map((plan) => new LiveChart(plan));
    this.element.replaceChildren(...this.charts.map(({ element }) => element));
    if (plans.length > MOST_PANELS)
      this.element.append(h("p", { className: "note" }, `The first ${MOST_PANELS} charts. The CSV has every column.`));
  }
}
