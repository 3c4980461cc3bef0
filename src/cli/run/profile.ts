// `--profile`: where the time of a run went, by rule.
import type { Model } from "../../model/model.ts";
import type { Run } from "../../simulation/run.ts";
import type { Stats } from "../output/stats.ts";

export interface RuleProfile {
  readonly rule: string;
  readonly seconds: number;
  readonly fired: number;
  readonly nulls: number;
  readonly rechecks: number;
  /** The most at any row; null if they are not kept, and were too many to count. */
  readonly matches: number | null;
}

const grouped = (count: number | null) => count?.toLocaleString("en") ?? "-";

export class Profiler {
  private readonly seconds: number[];
  private readonly rechecks: number[];
  private readonly matches: (number | null)[];

  constructor(private readonly model: Model) {
    this.seconds = model.rules.map(() => 0);
    this.rechecks = model.rules.map(() => 0);
    this.matches = model.rules.map(() => null);
  }

  /** At each row. */
  look(run: Run): void {
    for (const [rule, count] of run.matchCounts().entries())
      if (count !== undefined) this.matches[rule] = Math.max(this.matches[rule] ?? 0, count);
  }

  /** Once a run is over. */
  add(run: Run): void {
    for (const [rule, seconds] of run.secondsByRule().entries()) this.seconds[rule] += seconds;
    for (const [rule, count] of run.rechecksByRule().entries()) this.rechecks[rule] += count;
  }

  /** Slowest first. */
  rows(stats: Stats): RuleProfile[] {
    const rows = stats.activity(this.model).map(({ name, fired, nulls }, k) => {
      return {
        rule: name,
        seconds: this.seconds[k],
        fired,
        nulls,
        rechecks: this.rechecks[k],
        matches: this.matches[k],
      };
    });
    return rows.sort((a, b) => b.seconds - a.seconds);
  }

  table(stats: Stats): string {
    const { setup, run } = stats.seconds;
    const total = setup + run;
    const time = (seconds: number) => [seconds.toFixed(3), `${Math.round((100 * seconds) / total || 0)}%`];
    const rest = this.seconds.reduce((left, seconds) => left - seconds, run);
    const lines = [
      ["rule", "seconds", "share", "firings", "null events", "most matches", "rechecks"],
      ...this.rows(stats).map((row) => [
        row.rule,
        ...time(row.seconds),
        ...[row.fired, row.nulls, row.matches, row.rechecks].map(grouped),
      ]),
      ["(set-up)", ...time(setup)],
      ["(all else)", ...time(Math.max(0, rest))],
    ];
    const widths = lines[0].map((_, k) => lines.reduce((most, line) => Math.max(most, line[k]?.length ?? 0), 0));
    const aligned = (cell: string, k: number) => (k === 0 ? cell.padEnd(widths[k]) : cell.padStart(widths[k]));
    return lines.map((line) => line.map(aligned).join("  ")).join("\n");
  }
}
