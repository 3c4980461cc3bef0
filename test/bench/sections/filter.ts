// A particle filter on a model of individuals, against one written by hand on two counts.
import { interleave } from "../measure.ts";
import { baseline, COMMAND, here, node } from "../programs.ts";
import { milliseconds, Table, times, verdict } from "../table.ts";

const PARTICLES = 5000;
const RUNS = 6;
const [MODEL, DATA] = ["rules", "csv"].map((ending) => here(`../../rules/boarding-school.${ending}`));

const filters = (runs) => (seed) =>
  node([
    COMMAND,
    "fit",
    MODEL,
    "--data",
    DATA,
    "--likelihood",
    "--particles",
    PARTICLES,
    "--runs",
    runs,
    "--threads",
    1,
    "--seed",
    seed,
  ]).wallSeconds;

export const filter = {
  run() {
    const table = new Table(
      "A particle filter",
      "Milliseconds that each further filter adds on one thread, against the run time of the baseline, which keeps two " +
        "counts and no boys. The last figure is for the whole of each command with one filter.",
      ["Filter", "Ours", "Baseline", "Ratio", "At most 4", "From start to exit"],
    );
    table.row("The boarding school, 5,000 particles", () => {
      const median = interleave(5, filters(1), filters(RUNS), (seed) =>
        baseline("particle-filter", { particles: PARTICLES }, seed),
      );
      const each = (one, all) => (all - one) / (RUNS - 1);
      const ratio = median((one, all, theirs) => each(one, all) / theirs.runSeconds);
      return [
        milliseconds(median(each)),
        milliseconds(median((_one, _all, theirs) => theirs.runSeconds)),
        times(ratio),
        verdict(ratio <= 4),
        times(median((one, _, theirs) => one / theirs.wallSeconds)),
      ];
    });
  },
};
