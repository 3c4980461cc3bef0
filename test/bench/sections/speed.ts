// Each model beside its baseline: at one size, and from one size to ten times that.
import { mean } from "../../support/statistics.ts";
import { agreement, baselineSample, ourSample } from "../agreement.ts";
import { interleave, secondsPerEvent, timed } from "../measure.ts";
import { MODELS } from "../models.ts";
import { baseline, ours } from "../programs.ts";
import { code, figure, megabytes, milliseconds, nanoseconds, settingText, Table, times, verdict } from "../table.ts";

const names = MODELS.map(({ name }) => name);

export const sideBySide = ({ name, path }, setting) => [
  (seed) => ours(path, setting, seed),
  (seed) => baseline(name, setting, seed),
];

export const models = {
  names,
  run(wanted) {
    const table = new Table(
      "Against hand-written programs",
      "Medians of interleaved pairs; cells with two figures give ours, then the baseline's. The gap is the largest " +
        "between the means of 200 small runs of each, in standard errors, and may not pass 4.",
      ["Model", "Size", "Gap", "Million events a second", "Set-up, ms", "Peak, MB", "Run time ratio", "Aim"],
    );
    const ratios = [];
    for (const model of MODELS.filter(({ name }) => wanted(name))) {
      table.row(code(model.name), () => {
        const gap = agreement(ourSample(model.path, model.small), baselineSample(model.name, model.small));
        const setting = timed(model.full);
        const median = interleave(5, ...sideBySide(model, setting));
        const both = (read, show) => [0, 1].map((side) => show(median((...pair) => read(pair[side])))).join(" / ");
        const ratio = median((mine, theirs) => mine.runSeconds / theirs.runSeconds);
        if (!model.apart) ratios.push(ratio);
        return [
          settingText(setting),
          gap.toFixed(1),
          both((run) => 1e-6 / secondsPerEvent(run), figure),
          both((run) => run.setupSeconds, milliseconds),
          both((run) => run.peakBytes, megabytes),
          times(ratio),
          `${verdict(ratio <= model.most)} (at most ${model.most}${model.apart ? "; not in the mean" : ""})`,
        ];
      });
    }
    if (ratios.length < MODELS.filter(({ apart }) => !apart).length) return;
    const overall = Math.exp(mean(ratios.map(Math.log)));
    table.row("Geometric mean", () => ["", "", "", "", "", times(overall), `${verdict(overall <= 1)} (at most 1)`]);
  },
};

export const growth = {
  names,
  run(wanted) {
    const table = new Table(
      "Ten times the world",
      "Nanoseconds an event at n and at 10n, and our growth over the baseline's own.",
      ["Model", "n", "Ours", "Baseline", "Growth ratio", "At most 1.3"],
    );
    for (const model of MODELS.filter(({ name }) => wanted(name))) {
      table.row(code(model.name), () => {
        const median = interleave(3, ...model.growth.flatMap((setting) => sideBySide(model, timed(setting))));
        const cost = (program) => nanoseconds(median((...runs) => secondsPerEvent(runs[program])));
        const ratio = median((...runs) => {
          const [mine, theirs, myLarge, theirLarge] = runs.map(secondsPerEvent);
          return myLarge / mine / (theirLarge / theirs);
        });
        const { until: _, ...size } = model.growth[0];
        return [
          settingText(size),
          `${cost(0)} → ${cost(2)}`,
          `${cost(1)} → ${cost(3)}`,
          times(ratio),
          verdict(ratio <= 1.3),
        ];
      });
    }
  },
};
