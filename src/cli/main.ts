#!/usr/bin/env node
import { Command, CommanderError, Option } from "commander";
import { DEFAULT_RUNS, LEAST_RUNS } from "../experiment/audit/runs.ts";
import { DEFAULT_DRAWS, DEFAULT_PARTICLES, MOST_DRAWS, MOST_PARTICLES } from "../experiment/fit/defaults.ts";
// The `pushout` command: its subcommands and their flags. Each subcommand's code is loaded when it is called.
import { LAYOUTS } from "../model/model.ts";
import { VERSION } from "../model/version.ts";
import { Interrupted } from "./interrupt.ts";
import {
  baselineOption,
  collect,
  dataOption,
  drawsOption,
  figureOption,
  modelCommand,
  shard,
  tablesOption,
  threadsOption,
  wholeNumber,
  withFigures,
  withStart,
  withTableFlags,
} from "./options.ts";
import { exitStatus, withoutPasswords } from "./output/messages.ts";
import { stderr, stdout } from "./output/sink.ts";

const program = new Command("pushout")
  .description("Agent-based models as algebraic rewrite rules, run exactly and at compiled speed.")
  .version(VERSION)
  .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(withoutPasswords(text)) })
  .exitOverride();

const SUMMARY = "give the mean, standard deviation and quantiles of each setting, in place of its runs";
/** The flags of `run` that pooled runs cannot have. */
const UNPOOLED = ["run", "stats", "from", "events", "save", "species", "speciesBy", "checkpoint", "profile"];

const run = withStart(modelCommand(program, "run", "[model]"))
  .description("run a model and print its observables as CSV")
  .option("--seed <n>", "the seed of all random draws (default: a new one, printed on standard error)", wholeNumber(0))
  .option("--runs <n>", 'make n independent runs, and print a "run" column first', wholeNumber(1))
  .addOption(new Option("--run <k>", "make only run k of the seed").argParser(wholeNumber(1)).conflicts("runs"))
  .addOption(drawsOption().conflicts(UNPOOLED))
  .addOption(new Option("--summary", "give the mean, standard deviation and quantiles of the runs").conflicts(UNPOOLED))
  .addOption(threadsOption())
  .option("--stats <file>", "write the counts of firings, the timings and the record of the run as JSON")
  .option("--from <file>", "repeat the run that a --stats file records")
  .option("--events <file>", "write each firing and each block: a row of a .csv file, or else a line of JSON")
  .option("--max-events <n>", "fail after more than n firings in one run", wholeNumber(0))
  .addOption(new Option("--save <file>", "write the last state as ACSet JSON").conflicts("runs"))
  .addOption(new Option("--species <file>", "list the kinds of complex in the last state, as CSV").conflicts("runs"))
  .option("--species-by <objects>", "the objects whose links join a complex: Bond,Tag (repeatable)", collect)
  .addOption(
    new Option("--checkpoint <file>", "write a checkpoint when the run ends or is interrupted").conflicts("runs"),
  )
  .option("--profile", "show each rule's time, firings, null events and matches on standard error");
withFigures(withTableFlags(run)).action(async (path, options) => (await import("./run/run.ts")).run(path, options));

const sweep = withStart(modelCommand(program, "sweep"))
  .description("run a model under many settings, and print a row for each setting, run and time")
  .option("--vary <name=values>", "a param or schedule entry, as a,b,c or first:last:step (repeatable)", collect)
  .option("--lhs <n>", "a Latin hypercube of n settings over each --vary name=low:high", wholeNumber(1))
  .option("--settings <file>", "a CSV file with a row for each setting")
  .option("--paired", "let the settings of --lhs and --settings share their random streams")
  .addOption(drawsOption())
  .option("--runs <n>", "runs of each setting", wholeNumber(1, 1e9), 1)
  .option("--seed <n>", "the seed of all random draws (default: a new one, printed on standard error)", wholeNumber(0))
  .option("--max-events <n>", "fail a run after more than n firings", wholeNumber(0))
  .option("--summary", SUMMARY)
  .addOption(baselineOption())
  .addOption(threadsOption())
  .option("--out <folder>", "keep the runs there, so that the same command goes on after an interruption")
  .addOption(
    new Option("--shard <i/n>", "do only the i-th of n shares of the runs, into --out")
      .argParser(shard)
      .conflicts(["plot", "report"]),
  )
  .addOption(new Option("--queue <url>", "have workers do the runs, through redis://host:port").conflicts("threads"));
withFigures(withTableFlags(sweep))
  .addOption(figureOption())
  .action(async (path, options) => (await import("./commands/sweep.ts")).sweep(path, options));

const merge = program
  .command("merge")
  .description("print the table of a sweep from the folders of its shards")
  .argument("<folders...>", "each --out of the sweep")
  .option("--summary", SUMMARY)
  .addOption(baselineOption())
  .addOption(tablesOption());
withFigures(merge)
  .addOption(figureOption())
  .action(async (folders, options) => (await import("./commands/merge.ts")).merge(folders, options));

modelCommand(program, "fit")
  .description("fit the params that have priors to data, and print draws from their posterior as CSV")
  .requiredOption("--data <file>", "a table of times or dates, with a column for each observable that was seen")
  .option("--seed <n>", "the seed of all random draws (default: a new one, printed on standard error)", wholeNumber(0))
  .option("--draws <n>", `how many draws (default: ${DEFAULT_DRAWS})`, wholeNumber(1, MOST_DRAWS))
  .option(
    "--particles <n>",
    `the size of each filter (default: as needed, or ${DEFAULT_PARTICLES} with --likelihood)`,
    wholeNumber(1, MOST_PARTICLES),
  )
  .addOption(
    new Option(
      "--likelihood",
      "print estimates of the log-likelihood at the model's own params, and fit nothing",
    ).conflicts(["draws", "out", "forecast", "plot", "report"]),
  )
  .option("--runs <n>", "how many estimates --likelihood makes (default: 1)", wholeNumber(1, 1e6))
  .option("--forecast <file>", "write each draw's run through the data and on to --until, as CSV")
  .option("--max-events <n>", "take params as impossible if a run has more than n firings", wholeNumber(0))
  .addOption(threadsOption())
  .option("--out <folder>", "keep the work there, so that the same command goes on after an interruption")
  .addOption(new Option("--queue <url>", "have workers do the runs, through redis://host:port").conflicts("threads"))
  .optionsGroup("Figures:")
  .option("--plot <file>", "draw the data, the fitted bands and the posteriors, as .svg or .png")
  .option("--report <file>", "write one HTML page with the diagnostics, the figure and the model")
  .option("--show <observables>", "draw these, in place of those in the data: a,b (repeatable)", collect)
  .action(async (path, options) => (await import("./commands/fit.ts")).fit(path, options));

program
  .command("worker")
  .description("do the runs that sweeps and fits put on a queue")
  .requiredOption("--queue <url>", "redis://host:port")
  .addOption(threadsOption())
  .option("--lease <seconds>", "how long after this worker dies its runs go to another", wholeNumber(1, 86400), 30)
  .option("--idle <seconds>", "exit after this long with no job (default: never)", wholeNumber(1))
  .action(async (options) => (await import("./commands/worker.ts")).worker(options));

modelCommand(program, "audit")
  .description("say whether a model's result depends on timing, by running it under the schedules that apply")
  .option("--vary <name=values>", "compare only these, each with the first: update=synchronous,random", collect)
  .option("--runs <n>", "runs of each schedule", wholeNumber(LEAST_RUNS, 100_000), DEFAULT_RUNS)
  .option("--seed <n>", "the seed of all random draws (default: a new one, printed on standard error)", wholeNumber(0))
  .option("--max-events <n>", "fail a run after more than n firings", wholeNumber(0))
  .addOption(threadsOption())
  .addOption(new Option("--format <kind>", "how to print the table").choices(["text", "csv", "json"]).default("text"))
  .option("--all", "leave no row out of the text")
  .option("--plot <file>", "draw the observables under each schedule, as .svg or .png")
  .option("--report <file>", "write one HTML page with the verdict, the plot and the model")
  .addOption(dataOption())
  .action(async (path, options) => (await import("./commands/audit.ts")).audit(path, options));

modelCommand(program, "check")
  .description("report a model's faults and warnings without running it")
  .action(async (path, options) => (await import("./commands/check.ts")).check(path, options));

modelCommand(program, "test")
  .description("look for a small state from which a rule or block breaks one of the model's invariants")
  .option("--seed <n>", "the seed of the search (default: a new one, printed on standard error)", wholeNumber(0))
  .option("--states <n>", "how many states to try for each rule and block", wholeNumber(1), 300)
  .option("--skip <name>", "a rule or block that is not to be tested (repeatable)", collect)
  .action(async (path, options) => (await import("./commands/test.ts")).test(path, options));

modelCommand(program, "explain")
  .description("show each rule as a span, and how the engine will find its matches")
  .action(async (path, options) => (await import("./commands/explain.ts")).explain(path, options));

modelCommand(program, "draw")
  .description("draw the schema and the rules, or a state, as SVG or PNG")
  .addOption(new Option("--schema", "only the schema").conflicts(["rule", "state"]))
  .addOption(new Option("--rule <name>", "only this rule or flow").conflicts("state"))
  .option("--state", "the state at --until (default: as the run starts)")
  .option("--seed <n>", "the seed of that run (default: a new one, printed on standard error)", wholeNumber(0))
  .addOption(new Option("--layout <kind>", "how to lay out the state").choices(LAYOUTS))
  .option("--colour <name>", "what gives the colour: Object.field or Object (repeatable)", collect)
  .option("--out <file>", "a .svg or .png file (default: SVG on standard output)")
  .action(async (path, options) => (await import("./commands/draw.ts")).draw(path, options));

program
  .command("play")
  .description("watch and edit a model in a browser, or export that page as a static site")
  .argument("[model]", "a .rules file (default: the lessons and the examples)")
  .option("--set <name=value>", "give a param another value (repeatable)", collect)
  .option("--seed <n>", "the seed that the page opens with (default: 1)", wholeNumber(0))
  .option("--update <regime>", "the update regime that it opens with")
  .option("--until <time>", "when the run ends")
  .addOption(dataOption())
  .option("--port <n>", "the port on 127.0.0.1 (default: 7874, or any that is free)", wholeNumber(0))
  .addOption(new Option("--export <folder>", "write the page there, and serve nothing").conflicts("port"))
  .action(async (path, options) => (await import("./play/play.ts")).play(path, options));

program
  .command("import")
  .description("print a model for a Kappa file, an SBML reaction network, a PNML net or an AlgebraicPetri JSON net")
  .argument("<file>", "the file to translate")
  .addOption(
    new Option(
      "--as <kind>",
      "SBML reactions as random firings or as differential equations (default: as the file's units say)",
    ).choices(["rules", "flows"]),
  )
  .option("--observe <id>", "also give this SBML parameter, compartment or reaction a column (repeatable)", collect)
  .action(async (path, options) => (await import("./commands/import.ts")).importFile(path, options));

program
  .command("examples")
  .description("list the example models, or print one")
  .argument("[name]", "the example to print")
  .action(async (name) => (await import("./commands/examples.ts")).examples(name));

try {
  try {
    await program.parseAsync();
  } finally {
    stdout.flush();
  }
} catch (error) {
  if (error instanceof Interrupted) error.raise();
  // Commander has said its piece already.
  else process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : exitStatus(error);
}
stderr.flush();
