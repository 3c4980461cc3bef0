// The worker that checks the text, and draws diagrams and figures.
import { drawnRules, ruleSvg } from "../../render/diagrams/diagrams.ts";
import { type TimePlotOptions, type Trajectory, toSvg, trajectoryPlot } from "../../render/index.ts";
import { serve } from "../remote.ts";
import { dataOf, fileOf, type ModelFiles, modelOf, type NamedTexts, type PageSettings, readModel } from "../site.ts";

export interface RuleDiagram {
  readonly kind: "rule" | "flow";
  readonly name: string;
  readonly svg: string;
}

const checker = {
  check: modelOf,
  diagrams(source: ModelFiles, settings: PageSettings): Promise<RuleDiagram[]> {
    const model = modelOf(source, settings);
    return Promise.all(
      drawnRules(model).drawn.map(async (rule) => ({
        kind: "timer" in rule ? "rule" : "flow",
        name: rule.name,
        svg: await ruleSvg(model, rule),
      })),
    );
  },
  /** Those that a run reads: the model, its imports and its data. */
  files(source: ModelFiles, settings: PageSettings): NamedTexts {
    const texts = new Map<string, string>();
    const read = (path: string) => texts.set(path, fileOf(source, path)).get(path) as string;
    const model = readModel(source.name, read, settings);
    return [...texts, ...dataOf(source, model)];
  },
  figure: (runs: readonly Trajectory[], options: TimePlotOptions) => toSvg(trajectoryPlot(runs, options)),
};

export type Checker = typeof checker;

serve(checker);
