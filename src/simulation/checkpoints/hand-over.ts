// What a run remembers beside its state, taken from one program by names and given to another.
import type { Clock, Dynamics } from "../../compiler/program.ts";
import { COUNT_NAMES, EVENTS, placeOf } from "../../compiler/tally.ts";
import type { Portable, SavedClocks } from "../../formats/states/checkpoint.ts";
import { readsElapsed } from "../../model/effects.ts";
import { children } from "../../model/expressions.ts";
import type { Expr, Model, Rule } from "../../model/model.ts";
import { show } from "../../model/text/show.ts";
import { multiplesBy } from "../../runtime/scheduling/calendar.ts";
import { snap } from "../../runtime/scheduling/instants.ts";
import type { RunHost } from "../host.ts";
import type { Prepared } from "../prepare.ts";

/** A rate that reads no `elapsed` has no memory, and is simply drawn again. */
function memoryOf({ timer }: Rule): SavedClocks["timer"] | undefined {
  if (timer.kind === "rate") return readsElapsed(timer.rate) ? "rate" : undefined;
  return timer.kind === "immediate" ? undefined : "delay";
}

export function takeClocks({ rules }: Model, program: Dynamics): SavedClocks[] {
  return rules.flatMap((rule, index) => {
    const timer = memoryOf(rule);
    if (!timer) return [];
    const atoms = rule.pattern.atoms.slice(0, rule.basis).map((): number[] => []);
    const columns = [[], [], [], ...atoms];
    program.eachClock(index, ({ match, due = Number.NaN, started = Number.NaN, origin = 0 }) => {
      for (const [i, value] of [due, started, origin, ...match].entries()) columns[i].push(value);
    });
    const [due, started, origin, ...matches] = columns.map((column) => new Float64Array(column));
    return [{ rule: rule.name, timer, matches, due, started, origin }];
  });
}

const keyOf = (match: readonly number[]) => (match.length === 1 ? match[0] : match.join());

function finder({ matches, due, started, origin }: SavedClocks, earliest: number) {
  const rows = new Map(Array.from(due, (_, row) => [keyOf(matches.map((parts) => parts[row])), row]));
  return (match: number[]): Clock | undefined => {
    const row = rows.get(keyOf(match));
    return row === undefined
      ? undefined
      : { match, due: Math.max(due[row], earliest), started: started[row], origin: origin[row] };
  };
}

/** Starts a program with the saved clocks. A match that had none starts its own now. */
export function startWithClocks(
  { rules, schedule }: Model,
  program: Dynamics,
  host: RunHost,
  { clocks, past }: Portable,
): void {
  const finders = rules.map((rule) => {
    const saved = clocks.find((each) => each.rule === rule.name && each.timer === memoryOf(rule));
    // Under a stepped regime a clock may be overdue, and in continuous time the run must not go back to it.
    return saved && finder(saved, schedule.update === "events" ? past : 0);
  });
  program.moveTo(past);
  host.inherits = (rule, match) => finders[rule]?.(match) !== undefined;
  program.start();
  host.inherits = undefined;
  for (const [rule, find] of finders.entries()) if (find) program.restoreClocks(rule, find);
}

function whensOf(model: Model): { block: number; text: string }[] {
  return model.blocks.flatMap((each, block) =>
    each.kind === "when" ? [{ block, text: show(model, each.condition) }] : [],
  );
}

function tallyPlaces({ model: { rules }, compiled }: Prepared): [string, number][] {
  return [
    ["events", EVENTS],
    ...rules.flatMap(({ name }, rule) =>
      COUNT_NAMES.map((of): [string, number] => [`${name} ${of}`, placeOf(rule, of)]),
    ),
    ...compiled.plan.dynamics.rules.flatMap(({ index, firing, obstacles }) =>
      (firing.completion?.obstacles ?? []).map((text, i): [string, number] => [
        `${rules[index].name}: ${text}`,
        obstacles + i,
      ]),
    ),
  ];
}

export function takeRecord(
  prepared: Prepared,
  host: RunHost,
): Pick<Portable, "whens" | "tally" | "clashes" | "warnings"> {
  const { model } = prepared;
  return {
    whens: whensOf(model).map(({ block, text }) => [text, host.held[block] === 1]),
    tally: tallyPlaces(prepared).map(([name, place]) => [name, host.tally[place]]),
    warnings: [...host.warnings],
    clashes: [...host.clashes].map(([pair, count]) => {
      const [loser, winner] = pair.split(" ").map((rule) => model.rules[Number(rule)].name);
      return { loser, winner, count };
    }),
  };
}

export function giveRecord(prepared: Prepared, host: RunHost, portable: Portable): void {
  const { whens, tally, clashes, warnings } = portable;
  const { model } = prepared;
  const [blocks, held] = [whensOf(model), new Map(whens)];
  // Blocks have no names, and a new value of a param can change the text of a condition.
  const byOrder = blocks.length === whens.length && blocks.some(({ text }) => !held.has(text));
  for (const [i, { block, text }] of blocks.entries())
    host.held[block] = (byOrder ? whens[i][1] : held.get(text)) ? 1 : 0;

  const counts = [...tally];
  for (const [name, place] of tallyPlaces(prepared)) {
    // Two obstacles of one rule may read alike.
    const at = counts.findIndex(([other]) => other === name);
    host.tally[place] = at < 0 ? 0 : counts.splice(at, 1)[0][1];
  }
  for (const warning of warnings) host.warn(warning);
  for (const { loser, winner, count } of clashes) {
    const pair = [loser, winner].map((name) => model.rules.findIndex((rule) => rule.name === name));
    if (!pair.includes(-1)) host.clashes.set(pair.join(" "), count);
  }
}

const deltasIn = (expr: Expr): Expr[] => [
  ...children(expr).flatMap(deltasIn),
  ...(expr.kind === "delta" ? [expr] : []),
];

/** Each observable that uses `delta`, as "name: its deltas". A value is carried on only by a delta that reads the same. */
export function deltaColumns(model: Model): string[] {
  return model.observables.flatMap(({ name, value }) => {
    const deltas = deltasIn(value).map((delta) => show(model, delta));
    return deltas.length > 0 ? `${name}: ${deltas.join(", ")}` : [];
  });
}

/**
 * Checkpoints before 0.3.0 have only the names. Their values are trusted unless the checkpoint is at a row, where what
 * the deltas read now is known for certain.
 */
export function migratedDeltas(model: Model, { deltas, time, sampled }: Portable): Portable["deltas"] {
  const columns = deltaColumns(model);
  const onlyNames = deltas.columns.join() === columns.map((column) => column.split(": ")[0]).join();
  const atRow = time === sampled && time === lastMultiple(time, model.schedule.sample);
  return onlyNames && !atRow ? { ...deltas, columns } : deltas;
}

/** The last multiple of `period` that is not after `time`. */
export const lastMultiple = (time: number, period: number): number => snap(multiplesBy(time, period) * period);
