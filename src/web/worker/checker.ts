// The worker that checks the text, and draws diagrams and figures.
import { drawnRules, ruleSvg } from "../../render/diagrams/diagrams.ts";
import { type Trajectory, toSvg, trajectoryPlot } from "../../render/index.ts";
import { serve } from "../remote.ts";
import { type ModelFiles, modelOf, type PageSettings } from "../site.ts";

const checker = {
  check: modelOf,
  diagrams(source: ModelFiles, settings: PageSettings) {
    const model = modelOf(source, settings);
    return Promise.all(drawnRules(model).drawn.map((rule) => ruleSvg(model, rule)));
  },
  figure: (runs: readonly Trajectory[], title: string) => toSvg(trajectoryPlot(runs, { title })),
};

export type Checker = typeof checker;

serve(checker);
