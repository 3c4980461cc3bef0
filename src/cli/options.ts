// Flags that several subcommands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Shard } from "../experiment/design.ts";
import { SCHEDULE_CHOICES } from "../model/model.ts";

export function wholeNumber(least: number, most?: number): (text: string) => number {
  return (text) => {
    const value = /^\d+(\.\d*)?(e\+?\d+)?$/i.test(text.trim()) ? Number(text) : Number.NaN;
    if (Number.isSafeInteger(value) && value >= least && value <= (most ?? value)) return value;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most ?? "2^53 - 1"}.`);
  };
}

export function shard(text: string): Shard {
  const [, index, of] = /^(\d{1,9})\/(\d{1,9})$/.exec(text.trim())?.map(Number) ?? [];
  if (index >= 1 && index <= of) return { index, of };
  throw new InvalidArgumentError("Give i/n with i from 1 to n, such as 2/3.");
}

/** Each thread takes tens of megabytes. */
const MOST_THREADS = 1024;

export const threadsOption = (): Option =>
  new Option("--threads <n>", "the most threads to use (default: one for each core)").argParser(
    wholeNumber(1, MOST_THREADS),
  );

export const collect = (text: string, earlier: string[] = []) => [...earlier, text];

/** Where runs start, if not from the model's `init` blocks. */
export function withStart(command: Command): Command {
  return command
    .addOption(new Option("--init <file>", "start from this state, in ACSet JSON").conflicts("resume"))
    .option("--resume <file>", "go on from this checkpoint");
}

export const tablesOption = (): Option =>
  new Option("--tables <folder>", "write a CSV file for each object there, with a row for each part");

export function withTableFlags(command: Command): Command {
  return command
    .optionsGroup("Tables of parts:")
    .addOption(tablesOption())
    .addOption(new Option("--tables-at <when>", "when to write them (default: end)").choices(["end", "samples"]))
    .option("--tables-of <objects>", "write only these: Person,Case (repeatable)", collect);
}

export const drawsOption = (): Option =>
  new Option(
    "--draws <file>",
    "a CSV file of posterior draws, as fit prints: each has --runs runs, and all are pooled",
  );

export const baselineOption = (): Option =>
  new Option(
    "--baseline [setting]",
    "give each scenario's paired difference from this one, such as masks=0 (default: the first), in place of its runs",
  );

export function withFigures(command: Command): Command {
  return command
    .optionsGroup("Figures:")
    .option("--plot <file>", "draw the results, as .svg or .png")
    .option("--report <file>", "write one HTML page with the figures, the rules and the record")
    .option("--show <observables>", "draw only these: a,b (repeatable)", collect)
    .addOption(dataOption());
}

export const dataOption = (): Option =>
  new Option("--data <file>", "a table of times or dates and observed values, drawn as points over the curves");

export const figureOption = (): Option =>
  new Option("--figure <kind>", "what to draw (default: what suits the settings)").choices([
    "time",
    "outcome",
    "regimes",
  ]);

const oneOf = (kind: keyof typeof SCHEDULE_CHOICES) => SCHEDULE_CHOICES[kind].join(", ");

/** A subcommand that takes a model, `--set`, and a flag for each schedule entry. */
export function modelCommand(program: Command, name: string, model = "<model>"): Command {
  return program
    .command(name)
    .argument(model, "a .rules file, or a TypeScript module whose default export is a model")
    .optionsGroup("Changes to the model:")
    .option("--set <name=value>", "give a param another value (repeatable)", collect)
    .option("--start <date>", "the date of time 0, such as 2020-03-01")
    .option("--until <time>", "when the run ends: a time, or a date")
    .option("--sample <time>", "the time between rows")
    .option("--update <regime>", oneOf("update"))
    .option("--conflict <policy>", oneOf("conflict"))
    .option("--step <time>", "the length of a step")
    .option("--mode <mode>", oneOf("mode"))
    .option("--rule-order <order>", oneOf("rule_order"))
    .option("--phase <rules>", '"a, b" or "a, b (ordered)"; replaces all phases (repeatable)', collect)
    .option("--integrator <method>", oneOf("integrator"))
    .option("--streams <streams>", oneOf("streams"))
    .optionsGroup("Options:");
}
