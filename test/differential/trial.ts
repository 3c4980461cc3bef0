// Puts a batch of random models through an engine, and cuts down the first that fails.

import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { InputError } from "../../src/model/errors.ts";
import type { Model } from "../../src/model/model.ts";
import { Random } from "../../src/random/random.ts";
import { DELICATE, type Piece, randomModel, textOf } from "./generate/models.ts";
import type { Family } from "./generate/schedule.ts";
import { Disagreement } from "./referee/compare.ts";
import type { Engine } from "./referee/engine.ts";
import { EventReferee } from "./referee/events.ts";
import { StepReferee } from "./referee/steps.ts";
import { Tally } from "./referee/tally.ts";
import { ALGEBRA_EVERY } from "./seeds.ts";

/** Starts a run. `reached` takes the names of whatever else should be counted, such as the planner's strategies. */
export type Start = (model: Model, seed: number, reached: (what: string) => void) => Engine;

/** What the referee must see in a batch, beyond the generator's forms. */
const OUTCOMES = [
  ...["no_completion", "chance", "unique"].map((reason) => `rejected: ${reason}`),
  ...["priority", "random", "first", "reject"].map((policy) => `rejected: conflict ${policy}`),
  "a choice of completions",
  "algebra: a firing is its rewrite",
  "a round of several firings",
  "an observable overflows",
  "two firings record different values",
  "a choice of clocks in turn",
  "a delay runs on",
  "a delay is dropped",
  "a link moves under a delay",
  "an object grows past 32 parts",
  "ended by a run error",
  "ended by stop",
];

/** Runs one model, and says what went wrong if anything did. A form counts only if its rule fired or its block ran. */
function trial(pieces: readonly Piece[], seed: number, start: Start, tally: Tally): string | undefined {
  const model = check(parse(textOf(pieces), "random.rules"));
  const referee = new (model.schedule.update === "events" ? EventReferee : StepReferee)(
    model,
    tally,
    new Random(seed),
    seed % ALGEBRA_EVERY === 0,
  );
  try {
    tally.add(`ended by ${referee.follow(() => start(model, seed, (what) => tally.add(what)))}`);
  } catch (error) {
    return `${error instanceof Disagreement ? error.message : (error as Error).stack}\n\n${referee.trace()}`;
  }
  const of = (kind: Piece["kind"]) => pieces.filter((piece) => piece.kind === kind);
  const active = [
    ...of("frame"),
    ...of("observable"),
    ...(referee.flowed ? of("flow") : []),
    ...of("rule").filter((_, i) => referee.fired.has(i)),
    ...of("block").filter((_, i) => referee.ran.has(i)),
  ];
  const forms = active.flatMap((piece) => piece.forms);
  for (const form of forms) tally.add(form);
  const inPlay = {
    flows: referee.flowed,
    "ties in_turn": referee.firedInTurn,
    "flows or ties in_turn": referee.flowed || referee.firedInTurn,
    "a clone or merge": forms.some((form) => /^rule: (clone|merge)/.test(form)),
    connected: forms.some((form) => /connected/.test(form)),
    "space or a part's own time": forms.some((form) => /distance|near|offset|move|own time/.test(form)),
    "components, large ints or negative factors": forms.some((form) => DELICATE.test(form)),
  };
  for (const [what, isInPlay] of Object.entries(inPlay)) if (isInPlay) tally.add(`models with ${what} in play`);
  tally.add("rules", model.rules.length);
  tally.add("rules that fired", referee.fired.size);
  return undefined;
}

interface Failure {
  pieces: readonly Piece[];
  seed: number;
  complaint: string;
}

/** Drops each piece that the failure does not need. That changes the trajectory, so a few seeds are tried. */
function shrink(failure: Failure, start: Start): Failure {
  for (const dropped of failure.pieces.filter(({ kind }) => kind !== "frame")) {
    const pieces = failure.pieces.filter((piece) => piece !== dropped);
    for (const seed of [failure.seed, 1, 2, 3]) {
      const complaint = trial(pieces, seed, start, new Tally());
      if (complaint) return shrink({ pieces, seed, complaint }, start);
    }
  }
  return failure;
}

export interface Batch {
  tally: Tally;
  /** The forms and outcomes that no trial reached. */
  unreached: string[];
}

/** Stops at the first model on which the engine and the reference part. */
export function firstFailure(
  start: Start,
  first: number,
  count: number,
  family: Family,
): Batch & { failure?: Failure } {
  const tally = new Tally();
  const wanted = new Set(OUTCOMES);
  for (let seed = first; seed < first + count; seed++) {
    const { pieces, offered } = randomModel(seed, family);
    for (const form of offered) wanted.add(form);
    let complaint: string | undefined;
    try {
      complaint = trial(pieces, seed, start, tally);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new Error(`model ${seed} is refused: ${error.message}\n\n${textOf(pieces)}`);
    }
    if (complaint) return { tally, unreached: [], failure: { pieces, seed, complaint } };
  }
  return { tally, unreached: [...wanted].filter((what) => tally.count(what) === 0) };
}

/** Throws the first failure, cut down. */
export function batch(start: Start, first: number, count: number, family: Family = "events"): Batch {
  const { failure, ...done } = firstFailure(start, first, count, family);
  if (!failure) return done;
  const { seed, complaint, pieces } = shrink(failure, start);
  throw new Disagreement(
    `model ${failure.seed} (${family}) fails. Cut down and run with seed ${seed}: ${complaint}\n\n${textOf(pieces)}`,
  );
}
