// The programs that are measured, each in a process of its own. A setting gives params and `until` by name.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const TIMEOUT_SECONDS = 120;

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** A build of our own, so that the sources may be edited and rebuilt while the benchmark runs. */
const cache = here("../../node_modules/.cache");
mkdirSync(cache, { recursive: true });
export const scratch = mkdtempSync(join(cache, "bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export class ProgramFailure extends Error {}

export function node(args, preload = []) {
  const start = performance.now();
  const { status, error, signal, output } = spawnSync(process.execPath, [...preload, ...args], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: TIMEOUT_SECONDS * 1000,
  });
  const wallSeconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new ProgramFailure(`node ${args.join(" ")}\n${error?.message ?? signal ?? ""}${output?.[2]}`);
  return { stdout: output[1], wallSeconds, peakBytes: 1024 * Number(output[3]) };
}

const weighed = (args) => node(args, ["--require", here("peak.cjs")]);

/** The names of the models in a folder here. */
export const modelsIn = (folder) =>
  readdirSync(here(folder)).flatMap((file) => (file.endsWith(".rules") ? [basename(file, ".rules")] : []));

export const COMMAND = join(scratch, "dist/cli/main.js");

export function buildCommand() {
  copyFileSync(here("../../package.json"), join(scratch, "package.json"));
  node([here("../../scripts/bundle.mjs"), join(scratch, "dist")]);
}

/** A script of this folder, bundled as the command is. Gives the function that runs it and reads its JSON. */
export function script(name) {
  const folder = join(scratch, "scripts");
  node([here("../../scripts/bundle.mjs"), folder, here(name)]);
  const outfile = join(folder, `${basename(name, ".ts")}.js`);
  return (...args) => JSON.parse(node([outfile, ...args]).stdout);
}

export const pairsOf = (setting) => Object.entries(setting).map(([name, value]) => `${name}=${value}`);

export const flagsOf = ({ until, ...params }) => [
  ...(until === undefined ? [] : ["--until", String(until)]),
  ...pairsOf(params).flatMap((pair) => ["--set", pair]),
];

/** What `--stats` records, with the output, the wall time and the peak memory. */
export function ours(path, setting, seed = 1, flags = []) {
  const stats = join(scratch, "stats.json");
  const outcome = weighed([COMMAND, "run", path, ...flagsOf(setting), "--seed", seed, "--stats", stats, ...flags]);
  return { ...outcome, ...JSON.parse(readFileSync(stats, "utf8")) };
}

export function baseline(name, setting, seed = 1) {
  const outcome = weighed([here(`baselines/${name}.mjs`), ...pairsOf({ ...setting, seed })]);
  return { ...outcome, ...JSON.parse(outcome.stdout) };
}
