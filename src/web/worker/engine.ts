// The worker that holds one run.

import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { State } from "../../model/state.ts";
import type { ColourScale } from "../../render/state/colouring.ts";
import { readInputs } from "../../simulation/inputs.ts";
import type { Run } from "../../simulation/run.ts";
import { acsetFromState } from "../../simulation/states/acset-state.ts";
import { serve } from "../remote.ts";
import { dataOf, type ModelFiles, modelOf, type PageSettings } from "../site.ts";
import { inspect } from "./inspect.ts";
import { matchStatus } from "./match-status.ts";
import type { ViewChoice } from "./picture.ts";
import { Session } from "./session.ts";
import { tablesOf } from "./tables.ts";

let session: Session;
let searcher: (rule: number, part: number) => ReturnType<typeof matchStatus>;

/** The run, unless copying its state could take all of the page's memory. */
function copyableRun(): Run {
  if (tablesOf(session.run).reduce((parts, { size }) => parts + size, 0) <= LIMITS.playedParts) return session.run;
  const limit = LIMITS.playedParts.toLocaleString("en");
  throw new InputError({ message: `This state is too large to inspect or save here: the limit is ${limit} parts.` });
}

const engine = {
  start(source: ModelFiles, settings: PageSettings, view: ViewChoice) {
    session = new Session(source, settings, view);
    return { model: session.run.prepared.model, observed: session.observed, frame: session.settle() };
  },
  advance: (limit: number) => session.advance(limit),
  step: (toRow: boolean) => session.step(toRow),
  view: (view?: ViewChoice) => session.view(view),
  shareScales: (scales: readonly ColourScale[]) => session.shareScales(scales),
  inspect: (part: number) => inspect(copyableRun(), part),
  state: () => copyableRun().state(),
  acset: () => acsetFromState(session.run.prepared.model, copyableRun().state()),
  drawing: () => session.drawing(),

  // The search for a rule's matches may take long, so it is asked of a worker with no run to lose.
  adopt(source: ModelFiles, settings: PageSettings, state: State, time: number) {
    const model = modelOf(source, settings);
    const { curves } = readInputs(model, dataOf(source, model));
    searcher = (rule, part) => matchStatus(model, { state, time, curves }, model.rules[rule], part);
  },
  matchStatus: (rule: number, part: number) => searcher(rule, part),
};

export type Engine = typeof engine;

serve(engine);
