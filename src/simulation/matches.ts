// A rule's matches with their clocks. A run only counts the matches of most rates, so a second program lists them.
import type { Clock } from "../compiler/program.ts";
import { readsElapsed } from "../model/effects.ts";
import { apply, BOOL, constant, REAL } from "../model/expressions.ts";
import type { Expr, Model } from "../model/model.ts";
import { readable } from "../runtime/scheduling/instants.ts";
import { type LoggedPart, loggedPart } from "./log.ts";
import { prepare } from "./prepare.ts";
import { Run } from "./run.ts";

export interface Match {
  /** One for each atom of L or, with `per`, of the basis. */
  readonly parts: readonly LoggedPart[];
  readonly rate?: number;
  readonly started?: number;
  readonly due?: number;
  /** For an `Immediate` rule. */
  readonly priority?: number;
}

const ZERO = constant(0, REAL);

/** The clocks of a model with this rule alone, at a rate that reads `elapsed` and so is kept for each match. */
function listed(run: Run, index: number, rate: Expr): Clock[] {
  const { model, data } = run.prepared;
  const running = apply(">=", BOOL, { kind: "elapsed", type: REAL }, ZERO);
  const alone: Model = {
    ...model,
    rules: [{ ...model.rules[index], timer: { kind: "rate", rate: apply("if", REAL, running, rate, ZERO) } }],
    ...{ flows: [], blocks: [], observables: [], invariants: [] },
    schedule: { ...model.schedule, update: "events", streams: "shared", phases: [] },
  };
  return new Run(prepare(alone, data, { resumed: true }), run.origin, { portable: run.portable() }).clocks(0);
}

function clocksOf(run: Run, index: number): Clock[] {
  const { rules, schedule } = run.prepared.model;
  const { timer } = rules[index];
  if (timer.kind === "rate") {
    const clocks = listed(run, index, timer.rate);
    return readsElapsed(timer.rate) ? clocks : clocks.map(({ match, rate }) => ({ match, rate }));
  }
  const kept = run.clocks(index);
  if (kept.length > 0 || timer.kind === "immediate" || schedule.update === "events") return kept;
  // A delay that rings at every turn keeps no clocks.
  return listed(run, index, ZERO).map(({ match }) => ({ match }));
}

/** Oldest parts first. */
export function matchesOf(run: Run, index: number): Match[] {
  const { schema, rules } = run.prepared.model;
  const { atoms } = rules[index].pattern;
  const older = (a: Clock, b: Clock) => a.match.reduce((order, part, i) => order || part - b.match[i], 0);
  return clocksOf(run, index)
    .sort(older)
    .map(({ match, due, started, ...rest }) => ({
      parts: match.map((part, i) => loggedPart(schema, atoms[i], part)),
      ...rest,
      // A delay's start is lost in a hand-over from a program that did not keep it.
      ...(started !== undefined && !Number.isNaN(started) && { started: readable(started) }),
      ...(due !== undefined && { due: readable(due) }),
    }));
}
