// One run as the page knows it: its worker, its rows so far, and its latest frame.
import { csvLine } from "../../../formats/tables/csv.ts";
import { timeCells, timeHeadings } from "../../../formats/tables/date-column.ts";
import type { Diagnostic } from "../../../model/errors.ts";
import type { Model } from "../../../model/model.ts";
import type { ObservedData } from "../../../render/plots/time.ts";
import type { Row } from "../../../simulation/run.ts";
import { faultsOf } from "../../remote.ts";
import type { ModelFiles, PageSettings } from "../../site.ts";
import type { PartGeometry } from "../../worker/picture.ts";
import type { Readout, RunFrame } from "../../worker/session.ts";
import { newEngine } from "../built.ts";
import { commandOf } from "../settings/command.ts";
import { paramText } from "../settings/fields.ts";

export class PlayedRun {
  readonly engine = newEngine();
  readonly times: number[] = [];
  /** By observable. */
  readonly columns: Row["values"][number][][] = [];
  model: Model | undefined;
  observed: ObservedData | undefined;
  frame: RunFrame | undefined;
  readout: Readout | undefined;
  shape: PartGeometry | undefined;
  faults: readonly Diagnostic[] = [];
  /** By rule, the firings of the last "one event". */
  stepped: readonly number[] | undefined;
  terminated = false;

  constructor(
    readonly source: ModelFiles,
    readonly settings: PageSettings,
  ) {}

  get time(): number {
    return this.frame?.time ?? 0;
  }

  /** Between steps, the state is that of the last one. */
  get timeOfState(): number {
    const { update = "events", step = 1 } = this.model?.schedule ?? {};
    return update === "events" ? this.time : Math.floor(this.time / step + 1e-9) * step;
  }

  /** Whether its worker can say anything about the state. */
  get alive(): boolean {
    return !!this.frame && !this.terminated && this.faults.length === 0;
  }

  get going(): boolean {
    return this.alive && !this.frame?.ended;
  }

  /** Those of its observables. */
  get names(): string[] {
    return this.model?.observables.map(({ name }) => name) ?? [];
  }

  /** What sets it apart from the run beside it. */
  get label(): string {
    const { versus, set, update } = this.settings;
    if (!versus?.param) return `update ${this.model?.schedule.update ?? update ?? "as written"}`;
    const param = this.model?.params.find(({ name }) => name === versus.param);
    const value = param ? paramText(param) : new Map(set).get(versus.param);
    return value === undefined ? `${versus.param} as written` : `${versus.param} = ${value}`;
  }

  /** For the whole run, if it has an end. */
  get command(): string {
    return this.model?.schedule.until === undefined ? this.commandSoFar : commandOf(this.source.name, this.settings);
  }

  get commandSoFar(): string {
    const { source, settings, model, times, frame } = this;
    const progress = model && { schedule: model.schedule, lastRow: times.at(-1) ?? 0, ended: frame?.ended };
    return commandOf(source.name, settings, progress);
  }

  trajectory() {
    return { time: this.times, observables: this.names.map((name, k) => ({ name, values: this.columns[k] })) };
  }

  csv(): string {
    const schedule = this.model?.schedule;
    const rows = this.times.map((time, row) =>
      csvLine([...timeCells(schedule, time), ...this.columns.map((column) => column[row])]),
    );
    return csvLine([...timeHeadings(schedule), ...this.names]) + rows.join("");
  }

  async take(coming: Promise<RunFrame>): Promise<void> {
    try {
      const frame = await coming;
      for (const { time, values } of frame.rows) {
        this.times.push(time);
        for (const [k, value] of values.entries()) {
          this.columns[k] ??= [];
          this.columns[k].push(value);
        }
      }
      this.frame = frame;
      this.faults = frame.faults;
      this.readout = frame.readout ?? this.readout;
      this.shape = this.readout?.picture.summaries ? undefined : (frame.readout?.picture.shape ?? this.shape);
    } catch (error) {
      this.faults = faultsOf(error);
    }
  }
}
