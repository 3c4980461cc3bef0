// All that decides a run, and the command that says so.

import type { Setting, Start } from "../experiment/design.ts";
import { flagOf } from "../frontend/language/overrides.ts";
import { SCHEDULE_ENTRIES } from "../model/model.ts";
import { shellLine } from "../model/text/shell.ts";
import type { ModelOptions } from "./load.ts";
import { say } from "./output/messages.ts";

export interface Invocation {
  readonly path: string;
  readonly overrides: Setting;
  readonly seed: number;
  readonly maxEvents?: number;
  readonly start?: Pick<Start, "kind" | "path">;
}

export const OVERRIDES = ["set", ...SCHEDULE_ENTRIES];

/** Those of a command's flags that change the model. */
export function overridesOf(options: ModelOptions): Setting {
  const flags = Object.entries({ ...options, rule_order: options.ruleOrder });
  return Object.fromEntries(flags.filter(([name, value]) => OVERRIDES.includes(name) && value !== undefined));
}

export function newSeed(what = "run"): number {
  const seed = Math.floor(Math.random() * 2 ** 32);
  say(`seed ${seed} (--seed ${seed} repeats this ${what})`);
  return seed;
}

const flagsOf = (setting: Setting) =>
  Object.entries(setting).flatMap(([name, texts]) => [texts].flat().flatMap((text) => [flagOf(name), text]));

/** A subcommand with the flags of an invocation. `changes` go before the seed, and `rest` after it. */
export function commandLine(
  name: string,
  invocation: Invocation,
  changes: readonly string[],
  rest: readonly string[],
): string {
  const { path, overrides, seed, maxEvents, start } = invocation;
  const from = start ? [`--${start.kind}`, start.path] : [];
  const limit = maxEvents === undefined ? [] : ["--max-events", `${maxEvents}`];
  const words = [
    "pushout",
    name,
    path,
    ...from,
    ...flagsOf(overrides),
    ...changes,
    ...limit,
    "--seed",
    `${seed}`,
    ...rest,
  ];
  return shellLine(words);
}

/** The command that makes one run by itself. */
export const commandFor = (invocation: Invocation, run: number, setting: Setting = {}): string =>
  commandLine("run", invocation, flagsOf(setting), ["--run", `${run}`]);
