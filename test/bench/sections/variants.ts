// The same model written another way should be as fast. variants/MODEL.HOW.rules has MODEL's params and observables.
import { agreement, baselineSample, ourSample } from "../agreement.ts";
import { interleave, timed } from "../measure.ts";
import { modelNamed } from "../models.ts";
import { here, modelsIn, ours } from "../programs.ts";
import { code, figure, Table, times, verdict } from "../table.ts";

const COLUMNS = ["Variant", "Gap", "Run time, s", "Original, s", "Ratio", "At most 1.3"];
const names = modelsIn("variants");
const originalOf = (name) => name.split(".")[0];

function against(model, path) {
  const gap = agreement(ourSample(path, model.small), baselineSample(model.name, model.small));
  const setting = timed({ ...model.full, until: model.full.until / 2 });
  const median = interleave(3, ...[path, model.path].map((each) => (seed) => ours(each, setting, seed)));
  const ratio = median((variant, original) => variant.runSeconds / original.runSeconds);
  const seconds = [0, 1].map((side) => figure(median((...pair) => pair[side].runSeconds)));
  return [gap.toFixed(1), ...seconds, times(ratio), verdict(ratio <= 1.3)];
}

export const variants = {
  names: [...new Set(names.map(originalOf)), ...names],
  run(wanted) {
    const table = new Table(
      "Written another way",
      "Each variant beside its original, over half the benchmark's time. The gap is to the baseline's means.",
      COLUMNS,
    );
    for (const name of names.filter((name) => wanted(name) || wanted(originalOf(name)))) {
      table.row(code(name), () => against(modelNamed(originalOf(name)), here(`variants/${name}.rules`)));
    }
  },
};

export const spans = {
  run() {
    const table = new Table(
      "Life from spans",
      "Built in TypeScript, with counted conditions and with n different neighbours spelt out, beside `life.rules`.",
      COLUMNS,
    );
    for (const name of ["life-span.ts", "life-idiom.ts"]) {
      table.row(code(name), () => against(modelNamed("life"), here(name)));
    }
  },
};
