// Counts summed over runs: what `--stats` says of them, and what in them is worth a note.
import type { RunResult } from "../../experiment/design.ts";
import type { Model } from "../../model/model.ts";
import type { RunStats } from "../../simulation/run.ts";

type RuleCounts = RunStats["rules"][number];
type RejectionReason = keyof RuleCounts["rejected"];

interface Total {
  fired: number;
  readonly rejected: Record<RejectionReason, number>;
  readonly obstacles: Map<string, number>;
  nulls: number;
  largestHazard: number;
}

/** Fewer rejections than this, beside some firings, may be luck. */
const MANY = 20;
/** A hunter mostly finds no prey, so turns with no completion are noted only past this many for each other turn. */
const FRUITLESS = 100;
/** Rules named in the notes of one kind. */
const NAMED = 5;

const emptyTotal = (): Total => ({
  fired: 0,
  rejected: { conflict: 0, unique: 0, chance: 0, no_completion: 0 },
  obstacles: new Map(),
  nulls: 0,
  largestHazard: 0,
});

const commonest = (counts: Iterable<[string, number]>) => [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];

/** What `chance` rejects was meant to be, and is left out. */
function rejectionNote(name: string, { fired, rejected, obstacles }: Total): string[] {
  const { conflict, unique, chance, no_completion: incomplete } = rejected;
  const clashes = conflict + unique;
  const completed = fired + chance + clashes;
  const note = (count: number, of: string, why: string) => [`rule ${name} was rejected ${count} of ${of}, ${why}`];
  if (incomplete > FRUITLESS * completed) {
    const at = obstacles.size > 0 ? `, mostly at ${commonest(obstacles)}` : "";
    return note(incomplete, `${incomplete + completed} times`, `for no_completion${at}`);
  }
  if (clashes <= fired + chance || (fired > 0 && clashes < MANY)) return [];
  return note(clashes, `${completed} times that it matched`, `mostly for ${conflict < unique ? "unique" : "conflict"}`);
}

export class Stats {
  /** Whether the reader of the output went away, or a signal came. */
  cut: "closed" | "interrupted" | undefined;
  runs = 0;
  readonly endings = { until: 0, stop: 0, error: 0 };
  private events = 0;
  readonly seconds = { setup: 0, run: 0 };
  private readonly rules = new Map<string, Total>();
  /** The rules that the params of some run left on. */
  private readonly on = new Set<string>();

  timed<T>(stage: "setup" | "run", work: () => T): T {
    const start = performance.now();
    try {
      return work();
    } finally {
      this.seconds[stage] += (performance.now() - start) / 1000;
    }
  }

  add({ stats, seconds, failure }: Partial<Pick<RunResult, "stats" | "seconds" | "failure">>): void {
    this.runs++;
    const ended = failure ? "error" : stats?.ended;
    if (ended) this.endings[ended]++;
    this.seconds.setup += seconds?.setup ?? 0;
    this.seconds.run += seconds?.run ?? 0;
    this.events += stats?.events ?? 0;
    for (const { name, fired, rejected, obstacles, nulls, largestHazard, off } of stats?.rules ?? []) {
      if (!off) this.on.add(name);
      const total = this.rules.get(name) ?? emptyTotal();
      this.rules.set(name, total);
      total.fired += fired;
      total.nulls += nulls;
      total.largestHazard = Math.max(total.largestHazard, largestHazard);
      for (const reason of Object.keys(rejected) as RejectionReason[]) total.rejected[reason] += rejected[reason];
      for (const { text, count } of obstacles) total.obstacles.set(text, (total.obstacles.get(text) ?? 0) + count);
    }
  }

  notes(): string[] {
    const idle = [...this.rules].flatMap(([name, { fired }]) => (fired === 0 && this.on.has(name) ? name : []));
    const more = idle.length > NAMED ? ` and ${idle.length - NAMED} more` : "";
    const never = `${idle.length === 1 ? "rule" : "rules"} ${idle.slice(0, NAMED).join(", ")}${more} never fired`;
    const rejections = [...this.rules].flatMap(([name, total]) => rejectionNote(name, total));
    return [...(idle.length > 0 ? [never] : []), ...rejections.slice(0, NAMED)];
  }

  activity(model: Model) {
    return model.rules.map(({ name }) => ({ name, ...(this.rules.get(name) ?? emptyTotal()) }));
  }

  counts(model: Model) {
    const totals = this.activity(model).map(({ name, ...total }) => [name, total] as const);
    const { error, until } = this.endings;
    return {
      events: this.events,
      setupSeconds: this.seconds.setup,
      runSeconds: this.seconds.run,
      runs: this.runs,
      ended: this.cut ?? (error > 0 ? "error" : until > 0 ? "until" : "stop"),
      endings: this.endings,
      rules: Object.fromEntries(
        totals.map(([name, total]) => [name, { ...total, obstacles: Object.fromEntries(total.obstacles) }]),
      ),
      neverFired: totals.flatMap(([name, { fired }]) => (fired === 0 ? name : [])),
      largestHazard: totals.reduce((most, [, total]) => Math.max(most, total.largestHazard), 0),
    };
  }
}
