// The search for states that meet the assumptions and in which a given rule really fires.
import { violations } from "../algebra/csets/constraints.ts";
import { Fault } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { State } from "../model/state.ts";
import type { Curves } from "../model/values/curve.ts";
import { Random } from "../random/random.ts";
import type { EvalScope } from "../reference/evaluate.ts";
import type { Prepared } from "../simulation/prepare.ts";
import { curvesOf } from "../simulation/timed-data.ts";
import { distance, type InvariantClaim, orFault } from "./claims.ts";
import { forTesting, involves, type MoveResult, outcomes, type TestMove, type TestSubject } from "./moves.ts";
import { type RealRuns, realRuns, type TimedState } from "./real-runs.ts";
import { MOST_PARTS, pick, SmallStates, sizeOf } from "./small-states.ts";

/** For each subject: the attempts made to find its first witnesses, how many are wanted, and the attempts for a trial. */
const EFFORT = { exploring: 400, witnesses: 8, trial: 6 };

/** A move from a state. The seed fixes all that the move leaves to chance. */
export interface MoveTrial extends TimedState {
  readonly move: TestMove;
  readonly seed: number;
}

export class WitnessSearch {
  readonly model: Model;
  readonly runs: RealRuns;
  /** Whether any state has met the assumptions. */
  admitted = false;
  /** For each subject, the last run error that kept it from being tested. */
  readonly faults = new Map<TestSubject, string>();
  /** For each subject, trials in which it fires. They are found once, so that a trial depends on its stream alone. */
  private readonly witnesses: Map<TestSubject, MoveTrial[]>;
  private readonly assumptions: readonly InvariantClaim[];
  private readonly states: SmallStates;
  private readonly curves: Curves;
  private readonly known = new WeakMap<MoveTrial, readonly MoveResult[] | Fault>();

  constructor(
    model: Model,
    subjects: readonly TestSubject[],
    assumed: readonly InvariantClaim[],
    data: Prepared["data"],
    seed: number,
  ) {
    this.model = forTesting(model);
    this.runs = realRuns(model, data, seed);
    this.assumptions = assumed;
    this.states = new SmallStates(model, assumed);
    this.curves = curvesOf(model, data);
    this.witnesses = new Map(subjects.map((subject) => [subject, []]));
    const random = new Random(seed, 1);
    for (let attempt = 0; attempt < EFFORT.exploring; attempt++) {
      for (const [subject, found] of this.witnesses) {
        const trial = found.length < EFFORT.witnesses && this.propose(subject, random);
        if (!trial) continue;
        const result = this.result(trial);
        if (result instanceof Fault) this.faults.set(subject, result.message);
        for (const [other, list] of this.witnesses)
          if (list.length < EFFORT.witnesses && this.exercises(trial, other)) list.push(trial);
      }
    }
  }

  /** The subjects that fired in no state. */
  get idle(): TestSubject[] {
    return [...this.witnesses].flatMap(([subject, found]) => (found.length === 0 ? [subject] : []));
  }

  scope({ state, time }: TimedState): EvalScope {
    return { state, time, curves: this.curves };
  }

  /** None if the state does not meet the assumptions, or the move ends in a run error. */
  outcomes(trial: MoveTrial): readonly MoveResult[] {
    const result = this.result(trial);
    return result instanceof Fault ? [] : result;
  }

  /** One trial for each subject that can fire, in which it does. */
  trials(random: Random): MoveTrial[] {
    return [...this.witnesses].flatMap(([subject, found]) => {
      if (found.length === 0) return [];
      for (let attempt = 0; attempt < EFFORT.trial; attempt++) {
        const trial = this.propose(subject, random);
        if (trial && this.exercises(trial, subject)) return [trial];
      }
      return [{ ...pick(found, random), seed: random.below(2 ** 30) }];
    });
  }

  /** Taking a part away often breaks an assumption, such as a total, so the rest may be repaired to make up for it. */
  *smaller(trial: MoveTrial): Generator<MoveTrial> {
    const random = new Random(trial.seed);
    const cost = (state: State) => this.cost({ ...trial, state });
    if ("round" in trial.move && trial.move.round.length > 1 && this.model.schedule.update === "events")
      for (const rule of trial.move.round) yield { ...trial, move: { round: [rule] } };
    for (const fewer of this.states.fewerParts(trial.state)) {
      for (let attempt = 0; attempt < 3; attempt++) {
        const state = this.states.repair(fewer, cost, random, false);
        if (state) yield { ...trial, state, seed: trial.seed + attempt };
      }
    }
    for (const state of this.states.plainerValues(trial.state)) yield { ...trial, state };
    if (trial.time > 0 && !("block" in trial.move)) yield { ...trial, time: 0 };
  }

  private cost(moment: TimedState): number {
    return this.assumptions.reduce((sum, { distance }) => sum + distance(this.scope(moment)), 0);
  }

  private result(trial: MoveTrial): readonly MoveResult[] | Fault {
    const work = () => {
      if (!violations(trial.state.instance).next().done || this.cost(trial) > 0) return [];
      this.admitted = true;
      return outcomes(this.model, trial.move, { ...this.scope(trial), random: new Random(trial.seed) });
    };
    const result = this.known.get(trial) ?? orFault(work);
    this.known.set(trial, result);
    return result;
  }

  exercises(trial: MoveTrial, subject: TestSubject): boolean {
    return this.outcomes(trial).some((outcome) => involves(outcome, subject));
  }

  /** A random state, one from a real run, or one from before or after a firing that is known to work. */
  private start(subject: TestSubject, random: Random): TimedState & { move?: TestMove } {
    const { states, runs } = this;
    const own = this.witnesses.get(subject) ?? [];
    const source = random.below(5);
    if (source === 0 && own.length > 0) {
      const witness = pick(own, random);
      return { ...witness, state: states.mutate(states.mutate(witness.state, random), random) };
    }
    if (source === 1) {
      const witness = pick([...this.witnesses.values()], random).at(random.below(EFFORT.witnesses));
      const after = witness && pick(this.outcomes(witness), random).state;
      if (after && sizeOf(after) <= MOST_PARTS) return { state: after, time: witness.time };
    }
    if (source <= 2 && runs.moments.length > 0) return pick(runs.moments, random);
    return { state: states.random(random), time: Math.abs(states.number(false, random)) };
  }

  private propose(subject: TestSubject, random: Random): MoveTrial | undefined {
    const { model, states } = this;
    const { move = pick(subject.moves, random), ...moment } = this.start(subject, random);
    const block = "block" in move ? model.blocks[move.block] : undefined;
    const time = block?.kind === "at" || block?.kind === "every" ? block.time : moment.time;
    const seed = random.below(2 ** 30);
    const plain = { state: moment.state, time, move, seed };
    if (random.below(4) > 0 && this.exercises(plain, subject)) return plain;

    const pattern =
      subject.rule === undefined
        ? { atoms: [], conditions: block?.kind === "when" ? [block.condition] : [] }
        : model.rules[subject.rule].pattern;
    const planted = random.below(3) > 0 ? states.plant(pattern, this.scope(plain), random) : undefined;
    const isBound = planted && pattern.atoms.every(({ id }) => planted.bound?.has(id));
    const goals = isBound ? pattern.conditions : [];
    const cost = (state: State) =>
      goals.reduce((sum, goal) => sum + distance(goal, { ...planted, state, time }), this.cost({ state, time }));
    const state = states.repair(planted?.state ?? plain.state, cost, random);
    return state && { ...plain, state };
  }
}
