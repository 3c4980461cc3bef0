import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { installed } from "./command.ts";
import { finished } from "./studies.ts";

const folder = installed();

const m = `param rate = 1.0
var flips = 0
object Coin { up: bool = false, weight: real = random() }
rule raise { keep c: Coin(up = false)  set c.up = true, flips += 1  timer ContinuousHazard(rate) }
rule drop { keep c: Coin(up = true)  set c.up = false  timer ContinuousHazard(Gamma(mean = 1, sd = 0.5)) }
init { create 50 of Coin }
observe up = count(Coin(up = true))
observe flips = flips
observe weight = sum(c.weight for c: Coin)
schedule { until 6 }
`;
const rowsOf = (csv) => csv.trim().split("\n").slice(1);
const refused = (words) => ({ status: 2, stdout: "", stderr: expect.stringContaining(words) });

describe("--init", () => {
  test("starts where --save ended, vars too, and is part of the record", () => {
    const { pushout, read, path } = folder({ m });
    const last = rowsOf(pushout("run m --seed 1 --save s.json").stdout).at(-1);
    expect(JSON.parse(read("s.json")).Coin).toHaveLength(50);
    const { stdout } = pushout("run m --init s.json --stats r");
    expect(rowsOf(stdout)[0]).toBe(last.replace("6", "0"));
    expect(pushout("run --from r").stdout).toBe(stdout);
    writeFileSync(path("s.vars.json"), '{ "flips": 0 }');
    expect(pushout("run --from r")).toEqual(refused('"s.json" of --init has changed'));
  });

  test("gives each run of a sweep its own defaults, as the command that repeats it does", () => {
    const { pushout, path, read } = folder({ m: `${m}invariant time < 6`, s: '{ "Coin": [{ "up": true }] }' });
    const sweep = "sweep m --init s --runs 2 --seed 1 --out out";
    const command = /to repeat it: pushout (.*--run 2)/.exec(pushout(sweep).stderr)[1];
    const rows = rowsOf(read("out/results.csv"));
    expect(new Set(rows.map((row) => row.split(",").at(-1))).size).toBe(2);
    expect(rowsOf(pushout(command).stdout).map((row) => `2,${row}`)).toEqual(rows.slice(6));
    writeFileSync(path("s"), '{ "Coin": [] }');
    expect(pushout(sweep)).toEqual(refused('holds another sweep: the file "s" of --init differs'));
  });

  test("reads what --save wrote, as --resume does a checkpoint, in a heap far smaller than the state", () => {
    const big = `param n = 1  enum E { a, b }  object P { e: E = b, x: real = random() }  object Q { p: P unique }
      init { create n of P  for p: P { create Q(p = p) } }  observe x = sum(q.p.x for q: Q)  schedule { until 0 }`;
    const { pushout, path } = folder({ big });
    const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=32" };
    const saved = pushout("run big --seed 1 --set n=300000 --save s.json.gz --checkpoint c", { env });
    expect([saved.status, readFileSync(path("s.json.gz"))[0]]).toEqual([0, 0x1f]);
    const again = pushout("run big --seed 2 --init s.json.gz", { env });
    expect(again.stdout).toBe(saved.stdout);
    const branched = pushout("run big --seed 2 --until 1 --resume c", { env });
    expect(branched.stdout).toBe(saved.stdout.replace("\n0,", "\n1,"));
  });

  test("refuses to vary a param that only the init blocks read, and warns of setting it", () => {
    const { pushout } = folder({ m: "param n = 1  object A  init { create n of A }  schedule { until 0 }", s: "{}" });
    expect(pushout("sweep m --init s --vary n=5,6")).toEqual(refused('"n" can no longer act'));
    expect(pushout("run m --init s --set n=5")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("no longer act"),
    });
  });

  test("refuses a state that does not fit once, before any run", () => {
    const { pushout } = folder({ m, s: '{ "Coin": [{ "up": 7 }] }' });
    expect(pushout("run m --init s --runs 3")).toEqual(refused("up"));
  });
});

describe("--resume", () => {
  test("branches with another param, into many futures, and refuses what is no checkpoint", () => {
    const { pushout } = folder({ m });
    const flips = rowsOf(pushout("run m --seed 1 --run 2 --until 3 --checkpoint c").stdout)[3].split(",")[2];
    const branch = pushout("run m --resume c --set rate=0");
    expect(branch.stderr).toContain('no exact continuation of "c": rate was 1 and is now 0');
    expect(rowsOf(branch.stdout).map((row) => row.split(",")[2])).toEqual([flips, flips, flips]);

    const rows = rowsOf(pushout("run m --resume c --runs 3").stdout);
    const futures = [0, 3, 6].map((at) => rows.slice(at, at + 3).map((row) => row.slice(2)));
    expect(new Set(futures.map(String)).size).toBe(3);
    expect(futures[1]).toEqual(rowsOf(pushout("run m --seed 1 --run 2").stdout).slice(4));
    expect(pushout("run m --resume m")).toEqual(refused("not a pushout checkpoint"));
  });

  test.each([
    ["SIGINT", ""],
    ["SIGTERM", " --sample 1"],
    ["SIGHUP", " --set rate=2 --update random --step 0.05"],
  ])("after %s gives the bytes of a run never stopped%s", async (signal, flags) => {
    const { pushout, start, list, read } = folder({ m });
    const run = `run m --seed 1${flags}`;
    const child = start(`${run} --until 1e9 --checkpoint c --stats s --events e --save x.json`);
    await once(child.stdout, "readable");
    child.kill(signal);
    const { stdout } = await finished(child);
    expect([child.signalCode, list()]).toEqual([signal, ["c", "e", "m", "s"]]);
    const logged = read("e").trim().split("\n");
    const events = logged.filter((line) => JSON.parse(line).rule).length;
    expect(JSON.parse(read("s"))).toMatchObject({ ended: "interrupted", events });

    const until = `--until ${rowsOf(stdout).length + 3}`;
    const rest = pushout(`run m ${until} --resume c --checkpoint c`);
    expect(rest.stderr).not.toContain("continuation");
    expect(stdout + rest.stdout.replace(/.*\n/, "")).toBe(pushout(`${run} ${until}`).stdout);
  });
});

test("an ensemble that is interrupted leaves whole runs, and counts them", async () => {
  const { start, list, read } = folder({ m });
  const child = start("run m --runs 1e9 --threads 1 --stats s --plot p.svg");
  await once(child.stdout, "readable");
  child.kill("SIGINT");
  const { stdout } = await finished(child);
  expect([list(), rowsOf(stdout).length]).toEqual([["m", "s"], 7 * JSON.parse(read("s")).runs]);
});

test("--profile counts by rule, slowest first, and leaves the run as it was", () => {
  const { pushout, read } = folder({ m });
  const { stdout, stderr } = pushout("run m --seed 1 --runs 2 --profile --stats s");
  expect(stdout).toBe(pushout("run m --seed 1 --runs 2").stdout);
  const { profile, rules } = JSON.parse(read("s"));
  expect(profile).toContainEqual(expect.objectContaining({ rule: "raise", fired: rules.raise.fired, matches: 50 }));
  expect(profile[0].seconds).toBeGreaterThanOrEqual(profile[1].seconds);
  expect(stderr.match(/^\S+/gm)).toEqual(["rule", profile[0].rule, profile[1].rule, "(set-up)", "(all"]);
});

test("merge draws what the sweep drew, and its report refuses a model that has changed", () => {
  const { pushout, read, path } = folder({ m });
  pushout("sweep m --vary update=events,random --rule-order reversed --runs 4 --out out --report a.html");
  pushout("merge out --report b.html");
  expect(read("a.html")).toContain("dashed: update = events");
  expect(read("b.html")).toBe(read("a.html"));
  writeFileSync(path("m"), m.replace("50", "51"));
  expect(pushout("merge out --report b.html")).toEqual(refused("has changed since the sweep"));
});
