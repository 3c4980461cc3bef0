// The file that `--stats` writes and `--from` reads: what the runs did, and all that is needed to make them again.

import type { Start } from "../../experiment/design.ts";
import { changedInput, type Fingerprint, type Fingerprints, fingerprints } from "../../experiment/fingerprint.ts";
import type { DataFiles } from "../../formats/data.ts";
import { JsonFile } from "../../formats/json.ts";
import { flagOf } from "../../frontend/language/overrides.ts";
import { readText } from "../../loader/data.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { VERSION } from "../../model/version.ts";
import { type Invocation, OVERRIDES, overridesOf } from "../invocation.ts";
import type { OpenedModel } from "../load.ts";
import type { RunFlags } from "../run/options.ts";
import type { RuleProfile } from "../run/profile.ts";
import { warn } from "./messages.ts";
import type { Stats } from "./stats.ts";

/** The flags, but for the seed and the overrides, that decide which rows are printed. */
const COUNTS = ["runs", "run", "maxEvents"] as const;

export interface RunRecord extends Fingerprints, Pick<Invocation, "seed" | "overrides"> {
  readonly options: Pick<RunFlags, (typeof COUNTS)[number]>;
  readonly versions: Readonly<Record<"pushout" | "node" | "v8", string>>;
}

function namedSchedule({ schedule, rules, flows }: Model) {
  const phases = schedule.phases.map((phase) => ({
    ...phase,
    rules: phase.rules.map((rule) => rules[rule].name),
    flows: phase.flows.map((flow) => flows[flow].name),
  }));
  return { ...schedule, phases };
}

/** Call it before the run, while the files are still as they were read. */
export function recordOf(
  invocation: Invocation & { start?: Start },
  options: RunFlags,
  { written, model }: OpenedModel,
  data: DataFiles,
) {
  const { path, overrides, seed, start } = invocation;
  return {
    ...fingerprints(path, written, data, start),
    seed,
    options: Object.fromEntries(COUNTS.map((name) => [name, options[name]])),
    overrides,
    params: Object.fromEntries(model.params.map(({ name, value, date }) => [name, date ?? value])),
    schedule: namedSchedule(model),
    versions: { pushout: VERSION, node: process.versions.node, v8: process.versions.v8 },
  } satisfies RunRecord & Record<string, unknown>;
}

export function statsJson(stats: Stats, model: Model, record: RunRecord & { profile?: RuleProfile[] }): string {
  // JSON would turn an infinite param into null.
  const spell = (_key: string, value: unknown) =>
    typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  return `${JSON.stringify({ ...stats.counts(model), ...record }, spell, 2)}\n`;
}

const isText = (value: unknown) => typeof value === "string";
const isCount = (value: unknown, least: number) => Number.isSafeInteger(value) && Number(value) >= least;

const isOverride = ([name, value]: [string, unknown]) =>
  name === "set" || name === "phase"
    ? Array.isArray(value) && value.every(isText)
    : OVERRIDES.includes(name) && isText(value);

const isFingerprint = (file: Partial<Fingerprint> | undefined) => isText(file?.path) && isText(file?.sha256);

/** The first entry that is missing or has the wrong form. */
function faultyEntry({
  model,
  data,
  start,
  seed,
  options,
  overrides,
  versions,
}: Partial<RunRecord>): string | undefined {
  const sound = {
    model: isFingerprint(model),
    data: Array.isArray(data) && data.every(isFingerprint),
    start: !start || (["init", "resume"].includes(start.kind) && isFingerprint(start)),
    seed: isCount(seed, 0),
    options:
      options &&
      COUNTS.every((name) => options[name] === undefined || isCount(options[name], name === "maxEvents" ? 0 : 1)),
    overrides: overrides && Object.entries(overrides).every(isOverride),
    versions: isText(versions?.pushout),
  };
  return Object.entries(sound).find(([, isSound]) => !isSound)?.[0];
}

export function readRecord(path: string): RunRecord {
  const record = new JsonFile(readText({ path }), path).root ?? {};
  const entry = faultyEntry(record);
  if (entry === undefined) return record as RunRecord;
  throw new InputError({
    message: `"${path}" is not the record of a run: its "${entry}" is missing, or has the wrong form`,
    mend: "--from takes a file from --stats",
  });
}

/** The recorded flags, with those given that leave the runs as they were. `--run` picks one of the runs. */
export function recordedOptions({ seed, options, overrides, start }: RunRecord, given: RunFlags): RunFlags {
  const { init, resume } = given;
  const fixed = {
    ...overridesOf(given),
    init,
    resume,
    seed: given.seed,
    runs: given.runs,
    max_events: given.maxEvents,
  };
  const [clash] = Object.entries(fixed).find(([, value]) => value !== undefined) ?? [];
  if (clash) throw new InputError({ message: `--from repeats a run as it was, and takes no ${flagOf(clash)}` });
  const { rule_order: ruleOrder, ...others } = overrides;
  const which = given.run === undefined ? { runs: options.runs, run: options.run } : {};
  return {
    ...given,
    ...others,
    ...which,
    ...(start && { [start.kind]: start.path }),
    ruleOrder,
    seed,
    maxEvents: options.maxEvents,
  };
}

export function checkUnchanged(file: string, before: RunRecord, now: RunRecord): void {
  const changed = changedInput(before, now);
  if (changed) throw new InputError({ message: `${changed} has changed since "${file}" was written` });
  const [then, present] = [before.versions.pushout, now.versions.pushout];
  if (then !== present) warn([{ message: `"${file}" is from version ${then}, and ${present} may give another run` }]);
}
