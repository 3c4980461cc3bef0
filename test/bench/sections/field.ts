// The cases of JuliaDynamics' ABMFrameworksComparison, and flocking at scale beside its baseline.
import { agreement, baselineSample, ourSample } from "../agreement.ts";
import { interleave, median, options, timed } from "../measure.ts";
import { modelNamed } from "../models.ts";
import { here, pairsOf, script } from "../programs.ts";
import { code, milliseconds, settingText, Table, times, verdict } from "../table.ts";
import { sideBySide } from "./speed.ts";

const FLOCKING = { name: "flocking", path: here("field/flocking.rules") };
const [SCHELLING, WOLVES] = [here("field/schelling.rules"), modelNamed("wolf-sheep").path];
const FEW_WOLVES = { n: 25, sheep: 60, wolves: 40, regrowth: 20, sheep_breeding: 0.2, wolf_breeding: 0.1 };

/** A model's defaults are its large case. Only the first and the last step are sampled. */
const CASES = {
  "schelling-small": [SCHELLING, 20, { n: 40, agents: 1000, radius: 1, wanted: 3 }],
  "schelling-large": [SCHELLING, 20, {}],
  "wolf-sheep-small": [WOLVES, 100, FEW_WOLVES],
  "wolf-sheep-large": [WOLVES, 100, {}],
  "flocking-small": [FLOCKING.path, 100, { size: 100, birds: 200, sight: 5 }],
  "flocking-large": [FLOCKING.path, 100, {}],
};

export const field = {
  names: Object.keys(CASES),
  run(wanted) {
    const runs = options.quick ? 10 : 100;
    const table = new Table(
      "The cases of ABMFrameworksComparison",
      `The median of ${runs} runs of an ensemble on one thread, set-up included.`,
      ["Case", "Milliseconds"],
    );
    const eachRun = script("each-run.ts");
    for (const [name, [path, sample, setting]] of Object.entries(CASES)) {
      if (!wanted(name)) continue;
      const medianRun = () => median(eachRun(path, runs, sample, ...pairsOf(setting)));
      table.row(code(name), () => [milliseconds(interleave(3, medianRun)((seconds) => seconds))]);
    }
  },
};

export const flocking = {
  run() {
    const table = new Table(
      "Flocking against a hand-written program",
      "At the density of the large case. The gap and the ratio are as for the other models.",
      ["Size", "Gap", "Run, ms", "Baseline, ms", "Run time ratio", "At most 1.3"],
    );
    const small = { size: 60, birds: 40, until: 10 };
    const setting = timed({ size: 1500, birds: 40_000, until: 100 });
    table.row(settingText(setting), () => {
      const gap = agreement(ourSample(FLOCKING.path, small), baselineSample(FLOCKING.name, small));
      const middle = interleave(3, ...sideBySide(FLOCKING, setting));
      const ratio = middle((mine, theirs) => mine.runSeconds / theirs.runSeconds);
      const both = [0, 1].map((side) => milliseconds(middle((...pair) => pair[side].runSeconds)));
      return [gap.toFixed(1), ...both, times(ratio), verdict(ratio <= 1.3)];
    });
  },
};
