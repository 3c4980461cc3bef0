#!/usr/bin/env node
// Runs conformance cases against the `pushout` command. See README.md for the `#!` lines.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const Z_LIMIT = 4.5;
const CASE_MS = 120_000;

function command() {
  if (process.env.PUSHOUT) return process.env.PUSHOUT.split(" ");
  const bin = existsSync("package.json") && JSON.parse(readFileSync("package.json", "utf8")).bin;
  const entry = typeof bin === "string" ? bin : bin?.pushout;
  if (entry && existsSync(entry)) return [process.execPath, entry];
  console.log("no built `pushout` here: run from the project's root after the build, or set PUSHOUT");
  process.exit(2);
}

function caseFiles(path) {
  if (!statSync(path).isDirectory()) return path.endsWith(".rules") ? [path] : [];
  return readdirSync(path)
    .sort()
    .flatMap((name) => caseFiles(join(path, name)));
}

function trials(file) {
  const found = [];
  for (const [, verb, rest] of readFileSync(file, "utf8").matchAll(/^#! *(run|check|expect)\b *(.*?)\s*$/gm)) {
    if (verb === "expect") found.at(-1).claims.push(rest);
    else found.push({ verb, flags: rest.split(/\s+/).filter(Boolean), claims: [] });
  }
  return found;
}

function execute([program, ...args], file, { verb, flags }) {
  const folder = mkdtempSync(join(tmpdir(), "pushout-case-"));
  const statsFile = join(folder, "stats.json");
  const extra = verb === "check" ? [] : ["--stats", statsFile, ...(flags.includes("--seed") ? [] : ["--seed", "1"])];
  const options = { encoding: "utf8", timeout: CASE_MS, maxBuffer: 1 << 28 };
  const { status, stdout, stderr } = spawnSync(program, [...args, verb, file, ...flags, ...extra], options);
  const stats = existsSync(statsFile) ? JSON.parse(readFileSync(statsFile, "utf8")) : {};
  rmSync(folder, { recursive: true });
  const [header, ...lines] = (stdout ?? "")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const rows = lines.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
  return { status, stderr: stderr ?? "", stats, rows };
}

function column({ rows }, name, time) {
  const cells = rows.filter((row) => row.time === time).map((row) => row[name]);
  if (cells.length === 0 || cells.some((cell) => !cell)) throw new Error(`no value of ${name} at time ${time}`);
  return cells.map(Number);
}

function meanAndError(values) {
  const mean = values.reduce((a, b) => a + b) / values.length;
  const variance = values.reduce((a, b) => a + (b - mean) ** 2, 0) / Math.max(1, values.length - 1);
  return { mean, error: Math.sqrt(variance / values.length) };
}

function accepts(target, value, error = 0) {
  const range = target.match(/^in (\S+?)\.\.(\S+)$/);
  if (range) return value >= Number(range[1]) && value <= Number(range[2]);
  const wanted = Number(target.slice(2));
  return Math.abs(value - wanted) <= Z_LIMIT * error + 1e-9 * Math.max(1, Math.abs(wanted));
}

/** Each form of claim, and what was found instead if it does not hold. */
const CLAIMS = [
  [/^exit (\d+)$/, ([status], result) => (result.status === Number(status) ? undefined : `exit ${result.status}`)],
  [/^stderr (.+)$/, ([text], { stderr }) => (stderr.includes(text) ? undefined : stderr.trim())],
  [
    /^times (.+)$/,
    ([wanted], { rows }) => {
      const times = rows.map((row) => row.time).join(" ");
      return times === wanted ? undefined : times;
    },
  ],
  [
    /^stats (\S+) (.+)$/,
    ([path, target], { stats }) => {
      const value = path.split(".").reduce((node, key) => node?.[key], stats) ?? 0;
      return accepts(target, value) ? undefined : `${value}`;
    },
  ],
  [
    /^(same|different) (\S+) at (\S+)$/,
    ([wanted, name, time], result, previous) => {
      const [now, before] = [result, previous].map((each) => column(each, name, time));
      const same = now.every((value, i) => i >= before.length || value === before[i]);
      return same === (wanted === "same") ? undefined : `${now[0]} after ${before[0]}`;
    },
  ],
  [
    /^mean (\S+) at (\S+) (.+)$/,
    ([name, time, target], result) => {
      const { mean, error } = meanAndError(column(result, name, time));
      return accepts(target, mean, error) ? undefined : `${mean} ± ${error.toPrecision(2)}`;
    },
  ],
  [
    /^(\S+) at (\S+) (.+)$/,
    ([name, time, target], result) =>
      column(result, name, time)
        .find((value) => !accepts(target, value))
        ?.toString(),
  ],
];

function refute(claim, result, previous) {
  const [form, test] = CLAIMS.find(([form]) => form.test(claim)) ?? [];
  if (!form) throw new Error("not a claim");
  return test(claim.match(form).slice(1), result, previous);
}

function faults(program, file) {
  const found = [];
  let previous;
  for (const trial of trials(file)) {
    const result = execute(program, file, trial);
    const where = [trial.verb, ...trial.flags].join(" ");
    if (/^\s+at .*:\d+:\d+\)?$/m.test(result.stderr)) found.push(`${where}: printed a stack trace`);
    if (result.status !== 0 && !trial.claims.some((claim) => claim.startsWith("exit "))) {
      found.push(`${where}: exit ${result.status}: ${result.stderr.trim().split("\n")[0]}`);
      continue;
    }
    for (const claim of trial.claims) {
      try {
        const instead = refute(claim, result, previous);
        if (instead !== undefined) found.push(`${where}: expected ${claim}, found ${instead}`);
      } catch (error) {
        found.push(`${where}: ${claim}: ${error.message}`);
      }
    }
    previous = result;
  }
  return found;
}

const program = command();
const paths = process.argv.length > 2 ? process.argv.slice(2) : [import.meta.dirname];
const files = paths.flatMap(caseFiles).filter((file) => trials(file).length > 0);
let failed = 0;
for (const file of files) {
  const found = faults(program, file);
  if (found.length > 0) failed += 1;
  for (const fault of found) console.log(`${file}: ${fault}`);
}
console.log(`${files.length - failed} passed, ${failed} failed`);
process.exit(failed > 0 || files.length === 0 ? 1 : 0);
