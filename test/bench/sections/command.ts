// The command as a whole, by the wall clock: its start, many tiny runs, and threads.
import { fileURLToPath } from "node:url";
import { interleave, options, secondsPerEvent, timed } from "../measure.ts";
import { modelNamed } from "../models.ts";
import { COMMAND, flagsOf, node, ours } from "../programs.ts";
import { figure, milliseconds, Table, times, verdict } from "../table.ts";

const sirs = modelNamed("sirs");
const wall = (...args) => node(args).wallSeconds;
const command = (name, setting, seed, ...flags) =>
  wall(COMMAND, name, sirs.path, ...flagsOf(setting), "--seed", seed, ...flags);

const SIR = fileURLToPath(new URL("../../../rules/sir.rules", import.meta.url));
const RUNS = 10_000;

export const ensemble = {
  run() {
    const table = new Table(
      `An ensemble of ${figure(RUNS)} tiny runs`,
      "Microseconds that each further run of `sirs` adds on one thread, output included, and its worth in events " +
        "of the large `sirs`. The first run's set-up includes compiling, which the others share.",
      ["Run", "First set-up", "Each further run", "In events", "Under 1,000"],
    );
    const row = (label, setting, judge) =>
      table.row(label, () => {
        const median = interleave(
          3,
          (seed) => ours(sirs.path, setting, seed, ["--runs", 1, "--threads", 1]),
          (seed) => ours(sirs.path, setting, seed, ["--runs", RUNS, "--threads", 1]),
          (seed) => secondsPerEvent(ours(sirs.path, timed({ ...sirs.full, until: 100 }), seed)),
        );
        const each = (one, all) => (all.wallSeconds - one.wallSeconds) / (RUNS - 1);
        const events = median((one, all, event) => each(one, all) / event);
        return [
          ...[(one) => one.setupSeconds, each].map((read) => figure(1e6 * median(read))),
          figure(events),
          judge(events),
        ];
      });
    row("Empty: one person, until 0", { n: 1, until: 0 }, (events) => verdict(events < 1000));
    row("100 people, until 5", { n: 100, until: 5 }, () => "");
  },
};

export const startup = {
  run() {
    const table = new Table("Start-up", "Milliseconds from start to exit.", [
      "Command",
      "Ours",
      "`node -e 0`",
      "Ratio",
      "At most 5",
    ]);
    table.row("`pushout run`, `sirs` with 100 people", () => {
      const median = interleave(
        11,
        (seed) => command("run", { n: 100, until: 5 }, seed),
        () => wall("-e", "0"),
      );
      const ratio = median((mine, bare) => mine / bare);
      return [
        ...[0, 1].map((side) => milliseconds(median((...pair) => pair[side]))),
        times(ratio),
        verdict(ratio <= 5),
      ];
    });
  },
};

export const sweep = {
  run() {
    const table = new Table("A sweep on two threads", "Seconds from start to exit.", [
      "Sweep",
      "Two threads",
      "One thread",
      "Ratio",
      "At most 0.6",
    ]);
    const runs = options.quick ? 5 : 200;
    table.row(`\`sirs\`, 4 sizes, ${runs} runs of each`, () => {
      const flags = ["--vary", "n=10000:16000:2000", "--runs", runs];
      const median = interleave(
        3,
        ...[2, 1].map((threads) => (seed) => command("sweep", { until: 40 }, seed, ...flags, "--threads", threads)),
      );
      const ratio = median((two, one) => two / one);
      return [...[0, 1].map((side) => figure(median((...pair) => pair[side]))), times(ratio), verdict(ratio <= 0.6)];
    });
  },
};

export const settings = {
  run() {
    const count = options.quick ? 500 : 5000;
    const table = new Table(
      `${figure(count)} settings against ${figure(count)} runs`,
      "Seconds from start to exit on one thread. The settings are a Latin hypercube over two rates, with one run each.",
      ["Run", "Settings", "Runs", "Ratio", "At most 1.5"],
    );
    const row = (label, setting) =>
      table.row(label, () => {
        const sir = (name, seed, ...flags) =>
          wall(COMMAND, name, SIR, ...flagsOf(setting), "--seed", seed, "--threads", 1, ...flags);
        const median = interleave(
          5,
          (seed) => sir("sweep", seed, "--lhs", count, "--vary", "beta=0.29:0.31", "--vary", "gamma=0.09:0.11"),
          (seed) => sir("run", seed, "--runs", count),
        );
        const ratio = median((varied, plain) => varied / plain);
        return [...[0, 1].map((side) => figure(median((...pair) => pair[side]))), times(ratio), verdict(ratio <= 1.5)];
      });
    row("`sir`, 100 people, until 10", { n: 100, until: 10 });
    row("`sir`, 1,000 people, until 100", { n: 1000, until: 100 });
  },
};
