// The worker that checks the text, and draws diagrams and figures.
import { drawnRules, ruleSvg } from "../../render/diagrams/diagrams.ts";
import { type Trajectory, toSvg, trajectoryPlot } from "../../render/index.ts";
import { serve } from "../remote.ts";
import { modelOf, type Settings, type Source } from "../site.ts";

const checker = {
  check: modelOf,
  diagrams(source: Source, settings: Settings) {
    const model = modelOf(source, settings);
    return Promise.all(drawnRules(model).drawn.map((rule) => ruleSvg(model, rule)));
  },
  figure: (runs: readonly Trajectory[], title: string) => toSvg(trajectoryPlot(runs, { title })),
};

export type Checker = typeof checker;

serve(checker);
