// The state of one run, with its legend.
import { PALETTE } from "../../../render/palette.ts";
import type { Layer } from "../../../render/state/colouring.ts";
import { spaceNote } from "../../../render/state/paint.ts";
import { counted, momentText } from "../../../render/text.ts";
import type { PartGeometry } from "../../worker/picture.ts";
import type { Readout } from "../../worker/session.ts";
import type { TableSummary } from "../../worker/state-tables.ts";
import { type Child, faultText, figure, fill, h, pressable, say, swatch } from "../dom.ts";
import { Painter, rowsOf, spotAt } from "./paint.ts";
import type { PlayedRun } from "./played-run.ts";

const ENDS = { until: "finished", stop: "stopped by the model", fault: "failed" };

function legend({ colouring, colours, legend, least, greatest }: Layer): HTMLElement {
  const keys =
    legend.kind === "ramp"
      ? [h("span", {}, figure(least), swatch(`linear-gradient(to right, ${colours})`, "swatch ramp"), figure(greatest))]
      : legend.labels.map((label, k) => h("span", {}, swatch(colours[k]), label));
  return h("span", {}, h("b", {}, colouring.name), ...keys);
}

function summaryTable(
  { name, size, fields, lines, others }: TableSummary,
  choose: (part: number) => void,
): HTMLElement {
  const rows = lines.map(({ part, count, cells, colour }, k) => {
    const bar = swatch(colour ?? PALETTE[5], "bar");
    bar.style.width = `${(100 * count) / size}%`;
    const oldest = pressable(`${name} ${k}`, figure(count), () => choose(part));
    oldest.title = "Inspect the oldest of these";
    const last = [h("td", { className: "number" }, oldest), h("td", { className: "share" }, bar)];
    return h("tr", {}, ...cells.map((cell) => h("td", {}, cell)), ...last);
  });
  if (fields.length === 0) {
    const count = lines[0] ? pressable(name, figure(size), () => choose(lines[0].part)) : figure(size);
    return h("div", { className: "tile" }, h("b", {}, name), h("strong", {}, count));
  }
  const headings = [...fields.map((field) => h("th", {}, field)), h("th", { className: "number" }, "parts"), h("td")];
  return h(
    "div",
    { className: "table" },
    h("p", {}, h("b", {}, name), ` ${counted(size, "part")}`, others > 0 && `, ${figure(others)} not shown`),
    lines.length > 0 && h("table", {}, h("tr", {}, ...headings), ...rows),
  );
}

function statusOf({ frame, timeOfState, terminated, faults, model }: PlayedRun): string {
  const end = frame?.ended ? ENDS[frame.ended] : terminated ? "stopped" : undefined;
  if (!frame) return end ?? (faults.length > 0 ? "" : "setting up…");
  const events = frame.fired.reduce((sum, count) => sum + count, 0);
  return [momentText(timeOfState, model?.schedule.start), counted(events, "event"), ...(end ? [end] : [])].join(" · ");
}

function stepText({ stepped, model }: PlayedRun): string {
  if (!stepped || !model) return "";
  const fired = stepped.flatMap((count, rule) =>
    count > 0 ? model.rules[rule].name + (count > 1 ? `\u00a0×${figure(count)}` : "") : [],
  );
  return fired.length > 0 ? `Fired: ${fired.join(", ")}` : "Nothing fired.";
}

export class StateView {
  readonly element: HTMLElement;
  private readonly label = h("b");
  private readonly status = h("span", { className: "status" });
  private readonly canvas = h("canvas", { tabIndex: 0, role: "application", hidden: true });
  private readonly frame = h("div", { className: "frame" }, this.canvas);
  private readonly tables = h("div", { className: "summaries" });
  private readonly legend = h("p", { className: "legend" });
  private readonly note = h("p", { className: "note", role: "status" });
  private readonly faults = h("div", { role: "alert" });
  private readonly painter = new Painter(this.canvas);
  private readonly resizing = new ResizeObserver(() => this.paint());
  private run: PlayedRun | undefined;
  private drawn: { readout?: Readout; part?: number; faults?: string; legend?: string; tallied?: PlayedRun } = {};

  constructor(
    key: string | undefined,
    private readonly choose: (part: number) => void,
  ) {
    const caption = h("figcaption", {}, h("span", {}, key && swatch(key, "swatch line"), this.label), this.status);
    this.element = h(
      "figure",
      { className: "world" },
      caption,
      this.faults,
      this.frame,
      this.tables,
      this.legend,
      this.note,
    );
    this.resizing.observe(this.frame);
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      const { clientWidth, clientHeight } = this.canvas;
      if (this.run?.shape)
        this.chooseSpot(this.run.shape, spotAt(this.run.shape, offsetX / clientWidth, offsetY / clientHeight));
    };
    this.canvas.onkeydown = (event) => this.move(event);
  }

  show(run: PlayedRun, part: number | undefined): void {
    this.run = run;
    const { readout, faults, model, source } = run;
    if (model || faults.length > 0) say(this.label, run.label);
    say(this.status, statusOf(run));
    say(this.note, stepText(run) || (readout?.picture.note ?? ""));
    const failure = JSON.stringify(faults);
    if (failure !== this.drawn.faults)
      fill(this.faults, ...faults.map((fault) => h("p", { className: "error" }, ...faultText(fault, source.name))));
    const fresh = readout !== this.drawn.readout || part !== this.drawn.part;
    Object.assign(this.drawn, { readout, part, faults: failure });
    // The last picture stays while a new run sets up.
    this.element.classList.toggle("stale", !readout);
    if (!readout || !fresh) return;

    const { summaries, layers, vars, layout } = readout.picture;
    this.element.dataset.layout = layout;
    const tiles: Child[] = vars.map(([name, value]) =>
      h("div", { className: "tile" }, h("b", {}, name), h("strong", {}, value)),
    );
    fill(this.tables, ...(summaries ?? []).map((one) => summaryTable(one, this.choose)), ...tiles);
    // Lines come and go, and the charts below should not jump with them.
    const steady = summaries && run === this.drawn.tallied;
    this.tables.style.minHeight = steady ? `${this.tables.offsetHeight}px` : "";
    this.drawn.tallied = summaries && run;
    const keyed = summaries ? [] : layers.filter(({ colours }) => colours.length > 0);
    const { shape } = run;
    const thinned = shape?.kind === "network" ? networkNote(shape) : shape?.kind === "space" && spaceNote(shape);
    const legends = JSON.stringify([thinned, keyed.map((layer) => ({ ...layer, classes: 0 }))]);
    if (legends !== this.drawn.legend) fill(this.legend, ...keyed.map(legend), thinned && h("span", {}, thinned));
    this.drawn.legend = legends;
    this.canvas.ariaLabel = `The state as a ${layout}. Arrow keys choose a part to inspect.`;
    this.paint();
  }

  private chosenSpot(shape: PartGeometry): number {
    const row = this.drawn.part === undefined ? -1 : shape.parts.indexOf(this.drawn.part);
    return row < 0 ? -1 : rowsOf(shape).indexOf(row);
  }

  private chooseSpot(shape: PartGeometry, spot: number): void {
    if (rowsOf(shape)[spot] >= 0) this.choose(shape.parts[rowsOf(shape)[spot]]);
  }

  private move(event: KeyboardEvent): void {
    const shape = this.run?.shape;
    const line = shape?.kind === "lattice" ? shape.width : 1;
    const by = new Map([
      ["ArrowLeft", -1],
      ["ArrowRight", 1],
      ["ArrowUp", -line],
      ["ArrowDown", line],
    ]).get(event.key);
    if (!shape || !by) return;
    event.preventDefault();
    const from = this.chosenSpot(shape);
    let spot = from < 0 ? spotAt(shape, 0.5, 0.5) : from + by;
    while (rowsOf(shape)[spot] < 0) spot += Math.sign(by);
    this.chooseSpot(shape, spot);
  }

  private paint(): void {
    const { canvas, frame } = this;
    const { shape, readout } = this.run ?? {};
    if (!readout) return;
    canvas.hidden = !shape;
    if (!shape) return;
    const fit = Math.min(frame.clientWidth / shape.width, frame.clientHeight / shape.height) * devicePixelRatio;
    const shown = shape.kind === "lattice" && Math.floor(fit) > 0.92 * fit ? Math.floor(fit) : fit;
    // Cells come out even if they are drawn in whole pixels, and only then shrunk to fit.
    const scale = shape.kind === "lattice" ? Math.ceil(shown) : fit;
    const [width, height] = [shape.width, shape.height].map((length) => Math.max(1, Math.round(length * scale)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.style.width = `${(shape.width * shown) / devicePixelRatio}px`;
    this.painter.paint(shape, readout.picture.layers, this.chosenSpot(shape));
  }
}

function networkNote({ rows, lines, total }: Extract<PartGeometry, { kind: "network" }>): string {
  const share = (drawn: number, all: number, noun: string) =>
    (drawn < all ? `${figure(drawn)} of ` : "") + counted(all, noun);
  return `${share(rows.length, total.nodes, "node")}, ${share(lines.length / 2, total.lines, "joined pair")}`;
}
