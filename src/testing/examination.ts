// A claim about every step of a model, as a fast-check property.
import fc from "fast-check";
import { type Diagnostic, InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { didYouMean } from "../model/text/nearest.ts";
import { Random } from "../random/random.ts";
import type { Prepared } from "../simulation/prepare.ts";
import type { InvariantClaim, StepCheck } from "./claims.ts";
import { subjectsOf, type TestSubject } from "./moves.ts";
import { type MoveTrial, WitnessSearch } from "./search.ts";
import { story } from "./story.ts";

export interface WitnessOptions {
  /** Rules, and blocks such as "every:12" (by line), that are not to be tested. */
  readonly skip?: readonly string[];
  /** The text of each data file, for the real runs. */
  readonly data?: Prepared["data"];
  /** Of the real runs, and of the first search for states in which each rule fires. Default: 1. */
  readonly seed?: number;
}

/** One test: a trial for each rule and block. It prints as the story of its failure. */
export interface Case {
  readonly trials: readonly MoveTrial[];
}

class Cases extends fc.Arbitrary<Case> {
  private readonly search: WitnessSearch;
  private readonly tell: (of: Case) => string;

  constructor(search: WitnessSearch, tell: (of: Case) => string) {
    super();
    this.search = search;
    this.tell = tell;
  }

  generate(source: fc.Random): fc.Value<Case> {
    return this.value(this.search.trials(new Random(source.nextInt(0, 2 ** 31 - 1))));
  }

  canShrinkWithoutContext(_: unknown): _ is Case {
    return false;
  }

  shrink({ trials }: Case): fc.Stream<fc.Value<Case>> {
    const smaller = trials.length === 1 ? this.search.smaller(trials[0]) : trials.values();
    return fc.stream(smaller).map((trial) => this.value([trial]));
  }

  private value(trials: readonly MoveTrial[]): fc.Value<Case> {
    const made = { trials, [fc.toStringMethod]: () => `\n${this.tell({ trials })}\n` };
    return new fc.Value(made, undefined);
  }
}

export class Examination {
  readonly search: WitnessSearch;
  readonly property: fc.IPropertyWithHooks<[Case]>;
  /** For each rule and block, the different states from which it has been found sound. */
  readonly tested: Map<TestSubject, Set<string>>;
  private readonly checkStep: StepCheck;

  constructor(model: Model, assumed: readonly InvariantClaim[], checkStep: StepCheck, options: WitnessOptions) {
    const { skip = [], data = new Map(), seed = 1 } = options;
    const all = subjectsOf(model);
    const names = all.map(({ name }) => name);
    const unknown = skip.find((name) => !names.includes(name));
    if (unknown !== undefined) {
      const mend = didYouMean(unknown, names, `it has ${names.join(", ") || "none"}`);
      throw new InputError({ message: `the model has no rule or block "${unknown}" to skip`, mend });
    }
    const subjects = all.filter(({ name }) => !skip.includes(name));
    this.checkStep = checkStep;
    this.search = new WitnessSearch(model, subjects, assumed, data, seed);
    this.tested = new Map(subjects.map((subject) => [subject, new Set()]));
    const cases = new Cases(this.search, (of) => this.failure(of)?.message ?? "no step of this case fails");
    this.property = fc.property(cases, (of) => {
      if (this.failure(of)) return false;
      for (const trial of of.trials) {
        const key = JSON.stringify([trial.state.instance.tables, trial.state.vars]);
        for (const [subject, states] of this.tested) if (this.search.exercises(trial, subject)) states.add(key);
      }
      return true;
    });
  }

  failure({ trials }: Case): Diagnostic | undefined {
    const { search } = this;
    for (const trial of trials) {
      for (const outcome of search.outcomes(trial)) {
        const breach = this.checkStep(search.scope(trial), search.scope({ ...trial, state: outcome.state }));
        if (breach) return { place: breach.place, message: story(search.model, trial, outcome, breach) };
      }
    }
    return undefined;
  }

  /** Why a pass would say too little, if it would. */
  doubt(): string | undefined {
    const { admitted, idle, faults } = this.search;
    if (this.tested.size === 0) return "there is no rule or block to test";
    if (idle.length === 0) return undefined;
    if (!admitted) return "no small state was found that meets the invariants, so nothing was tested";
    const names = idle.map((each) => each.name + (faults.has(each) ? ` (a run error: ${faults.get(each)})` : ""));
    return `${names.join(", ")} fired in no small state that meets the invariants`;
  }
}
