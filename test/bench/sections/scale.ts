// Large worlds and long runs: the time to set them up, and the memory to hold them.
import { interleave, options, timed } from "../measure.ts";
import { modelNamed } from "../models.ts";
import { baseline, here, ours, script } from "../programs.ts";
import { code, figure, megabytes, milliseconds, settingText, Table, times, verdict } from "../table.ts";

const MILLIONS = [
  ["towns", { towns: 100, size: 10_000 }],
  ["contact", { n: 1000 }],
  ["life", { n: 1000 }],
];

export const setup = {
  run() {
    const table = new Table(
      "Set-up of a million parts and their links",
      "Milliseconds. The command's own start, which is left out of ours, is the set-up of the same model when tiny.",
      ["Model", "Size", "Own start", "Ours", "Baseline", "Ratio", "At most 5"],
    );
    for (const [name, size] of MILLIONS) {
      const { path, small } = modelNamed(name);
      table.row(code(name), () => {
        const median = interleave(
          3,
          (seed) => ours(path, { ...small, until: 0 }, seed).setupSeconds,
          (seed) => ours(path, { ...size, until: 0 }, seed).setupSeconds,
          (seed) => baseline(name, { ...size, until: 0 }, seed).setupSeconds,
        );
        const ratio = median((start, mine, theirs) => (mine - start) / theirs);
        const seconds = [(start) => start, (start, mine) => mine - start, (_start, _mine, theirs) => theirs].map(
          median,
        );
        return [settingText(size), ...seconds.map(milliseconds), times(ratio), verdict(ratio <= 5)];
      });
    }
  },
};

/** `birth-death` has 20,000 people, and a little under three events for each in unit time. */
const TIME_FOR_1E8_EVENTS = 1860;
/** The growth that still counts as flat. */
const FLAT = 1.05;

export const memory = {
  run() {
    const table = new Table(
      "Memory",
      "The peak is the resident memory of the whole process. What is in use is the heap and its arrays after a collection.",
      ["Run", "Events", "MB", "Measure", "Target", "Result"],
    );
    const towns = (count) => ours(modelNamed("towns").path, timed({ towns: count, size: 10_000, until: 40 }));
    table.row("`towns`, a million people, peak", () => {
      const { events, peakBytes } = towns(100);
      return [figure(events), megabytes(peakBytes), "", "under 500 MB", verdict(peakBytes < 500e6)];
    });
    table.row("`towns`, ten million people, peak", () => {
      const { events, peakBytes } = towns(1000);
      const each = peakBytes / 1e7;
      return [figure(events), megabytes(peakBytes), `${figure(each)} bytes a person`, "under 100", verdict(each < 100)];
    });
    const model = here("cliffs/birth-death.rules");
    const ends = [10, 1].map((share) => Math.round(TIME_FOR_1E8_EVENTS / share / (options.quick ? 10 : 1)));
    const growth = ([early, late]) => [
      `${figure(early.events)} → ${figure(late.events)}`,
      `${megabytes(early.bytes)} → ${megabytes(late.bytes)}`,
      `${times(late.bytes / early.bytes)} times`,
    ];
    table.row("`birth-death`, in use", () => {
      const [early, late] = script("in-use.ts")(model, ...ends);
      return [...growth([early, late]), `flat: at most ${FLAT}`, verdict(late.bytes <= FLAT * early.bytes)];
    });
    table.row("`birth-death`, peak", () =>
      growth(ends.map((until) => ours(model, { until })).map((run) => ({ ...run, bytes: run.peakBytes }))),
    );
  },
};
