import { once } from "node:events";
import { closeSync, lstatSync, openSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { installed } from "./command.ts";

const folder = installed();

const TICKS = `param gain = 1
var n = 0
rule tick { set n += gain  timer DiscreteHazard(1) }
observe n = n
schedule { until 3 }
`;
const ROWS = "time,n\n0,0\n1,1\n2,2\n3,3\n";
const FAILING = `${TICKS}invariant n < 2\n`;
const DECAY = `object A
rule decay { delete A  timer ContinuousHazard(1) }
init { create 1000 of A }
schedule { until 2 }
`;

describe("rows", () => {
  test("are CSV on standard output, and nothing else is said", () => {
    expect(folder({ m: TICKS }).pushout("run m --seed 1")).toEqual({ status: 0, stdout: ROWS, stderr: "" });
  });

  test("follow the flags rather than the file", () => {
    const { stdout } = folder({ m: TICKS }).pushout("run m --set gain=2*5 --until 5 --sample 2");
    expect(stdout).toBe("time,n\n0,0\n2,20\n4,40\n5,50\n");
  });

  test("spell each kind of value", () => {
    const m = `enum E { On }  object A { x: real }
      observe b = true  observe e = On  observe r = 1 / 3  observe s = "a,\\"b"  observe none = mean(a.x for a: A)`;
    expect(folder({ m }).pushout("run m --until 0").stdout).toBe(
      'time,b,e,r,s,none\n0,1,On,0.3333333333333333,"a,""b",\n',
    );
  });

  test("are made again by the seed that was printed", () => {
    const { pushout } = folder({ m: DECAY });
    const first = pushout("run m");
    expect(pushout(`run m --seed ${first.stderr.match(/seed (\d+)/)[1]}`).stdout).toBe(first.stdout);
  });

  test("of run k are the same whatever --runs", () => {
    const { pushout } = folder({ m: DECAY });
    const [plain, one, three] = ["", " --runs 1", " --runs 3"].map((flag) => pushout(`run m --seed 7${flag}`).stdout);
    expect(one.replace(/^(run|1),/gm, "")).toBe(plain);
    expect(three.startsWith(one)).toBe(true);
    expect(three.match(/^\w+/gm).join("")).toBe("run111222333");
  });

  test("all arrive when there are very many", () => {
    const lines = folder({ m: TICKS }).pushout("run m --until 50000").stdout.split("\n");
    expect(lines.slice(1)).toEqual([...Array.from({ length: 50001 }, (_, k) => `${k},${k}`), ""]);
  });

  test("appear while the run goes on", async () => {
    const child = folder({ m: TICKS }).start("run m --until 1e14 --sample 1e14");
    try {
      expect(String((await once(child.stdout, "data"))[0])).toBe("time,n\n0,0\n");
    } finally {
      child.kill();
    }
  });

  test("stop quietly when the pipe is closed", async () => {
    const { start, list, read } = folder({ m: TICKS });
    const child = start("run m --seed 1 --until 1e14 --stats s.json");
    const said = child.stderr.toArray();
    await once(child.stdout, "data");
    child.stdout.destroy();
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(await said).toEqual([]);
    expect(list()).toEqual(["m", "s.json"]);
    expect(JSON.parse(read("s.json")).ended).toBe("closed");
  });
});

describe("a run error", () => {
  test("keeps the rows, the statistics and the log so far", () => {
    const { pushout, read } = folder({ m: FAILING });
    const { status, stdout, stderr } = pushout("run m --seed 1 --stats s.json --events e.jsonl");
    expect(status).toBe(1);
    expect(stdout).toMatch(/^time,n\n0,0\n1,1\n(2,2\n)?$/);
    expect(stderr).toMatch(/^m:6:\d+: .*\n {2}6 \| invariant n < 2/);
    expect(JSON.parse(read("s.json"))).toMatchObject({ events: 2, ended: "error" });
    expect(read("e.jsonl").trim().split("\n")).toHaveLength(2);
  });

  test("in init still writes the statistics", () => {
    const { pushout, read } = folder({ m: `${TICKS}init { set n = 1 % n }` });
    expect(pushout("run m --stats s.json").status).toBe(1);
    expect(JSON.parse(read("s.json"))).toMatchObject({ events: 0, ended: "error", rules: { tick: { fired: 0 } } });
  });

  test("comes after more than --max-events firings, and names its run", () => {
    const { pushout } = folder({ m: TICKS });
    expect(pushout("run m --max-events 3").status).toBe(0);
    expect(pushout("run m --max-events 2 --runs 2")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("(run 1)"),
    });
  });
});

describe("output files", () => {
  test("--stats adds up the runs and records the settings", () => {
    const { pushout, read } = folder({ m: TICKS.replace("tick", "__proto__") });
    pushout("run m --seed 5 --runs 4 --set gain=2 --stats s.json");
    const stats = JSON.parse(read("s.json"));
    expect(stats).toMatchObject({
      events: 12,
      runs: 4,
      seed: 5,
      params: { gain: 2 },
      schedule: { until: 3, sample: 1, update: "events", conflict: "priority" },
      versions: { node: process.versions.node },
    });
    expect(Object.entries(stats.rules)).toEqual([
      [
        "__proto__",
        expect.objectContaining({ fired: 12, rejected: { conflict: 0, unique: 0, chance: 0, no_completion: 0 } }),
      ],
    ]);
    expect(Math.min(stats.setupSeconds, stats.runSeconds)).toBeGreaterThan(0);
  });

  test("--events is a table if its file is named so", () => {
    const m = `object A  object B  object C  init { create A, C }
      rule turn { keep C  delete a: A  create 2 of B  timer DiscreteHazard(1.5) }`;
    const { pushout, read } = folder({ m });
    pushout("run m --until 2 --events e.csv");
    expect(read("e.csv")).toBe("time,rule,block,matched,created,matched_a\n0,,init,,,\n1.5,turn,,2 1,3 4,1\n");
    pushout("run m --until 2 --runs 2 --start 2020-03-01 --events E.CSV");
    expect(read("E.CSV")).toMatch(/^run,time,date,rule,.*\n2,1.5,2020-03-02T12:00:00,turn,,2 1,3 4,1\n$/s);
  });

  test("--events has a line for each block and firing", () => {
    const m = "object A  object B  init { create A }  rule turn { delete a: A  create b: B  timer DiscreteHazard(1) }";
    const { pushout, read } = folder({ m });
    pushout("run m --until 2 --runs 1 --events e");
    expect(
      read("e")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { run: 1, time: 0, block: "init" },
      {
        run: 1,
        time: 1,
        rule: "turn",
        matched: [{ name: "a", object: "A", part: 1 }],
        created: [{ name: "b", object: "B", part: 2 }],
      },
    ]);
  });

  test.each([
    ["--stats nowhere/s.json", "no such file"],
    ["--stats new/", "does not name a file"],
    ["--events .", "folder"],
    ["--events e.xlsx", "writes no .xlsx file"],
    ["--stats s.csv", "writes JSON"],
    ["--stats ./m", "the model or one of its files"],
    ["--stats lib", "the model or one of its files"],
    ["--events a.csv", "the model or one of its files"],
    ["--stats out --events ./out", "two flags"],
  ])("%s is refused before the run", (flags, reason) => {
    const files = { "a.csv": "x\n1\n", lib: "object A { x: int }", m: 'import "lib" init { table(A, "a.csv") }' };
    const { pushout, list, read } = folder(files);
    const { status, stdout, stderr } = pushout(`run m --until 1 ${flags}`);
    expect([status, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(reason);
    expect(Object.fromEntries(list().map((name) => [name, read(name)]))).toEqual(files);
  });

  test("stay as they were when the model is refused", () => {
    const { pushout, list, read } = folder({ m: "object A", s: "old", e: "old" });
    expect(pushout("run m --stats s --events e")).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("until"),
    });
    expect([list(), read("s"), read("e")]).toEqual([["e", "m", "s"], "old", "old"]);
  });

  test("are written through a link, and keep their permissions", () => {
    const { pushout, path, read } = folder({ m: TICKS });
    writeFileSync(path("real"), "old", { mode: 0o600 });
    symlinkSync("real", path("link"));
    pushout("run m --stats link");
    expect(JSON.parse(read("real")).events).toBe(3);
    expect([lstatSync(path("link")).isSymbolicLink(), statSync(path("real")).mode & 0o777]).toEqual([true, 0o600]);
  });

  test("may be devices and standard streams", () => {
    const { status, stdout, stderr } = folder({ m: TICKS }).pushout(
      "run m --seed 1 --stats /dev/stderr --events /dev/null",
    );
    expect([status, stdout, JSON.parse(stderr).events]).toEqual([0, ROWS, 3]);
  });

  test("may be a standard output that is itself a file", () => {
    const { pushout, path, read } = folder({ m: TICKS });
    const out = openSync(path("out"), "w");
    pushout("run m --stats /dev/stdout", { stdio: ["ignore", out, "pipe"] });
    closeSync(out);
    expect(read("out").slice(0, ROWS.length)).toBe(ROWS);
    expect(JSON.parse(read("out").slice(ROWS.length)).events).toBe(3);
  });
});

test.each([
  ["--seed -1", "--seed"],
  ["--seed 1.5", "--seed"],
  ["--runs 0", "--runs"],
  ["--max-events many", "--max-events"],
  ["--untill 3", "--until"],
  ["--until 3x", "--until"],
  ["--update synchronus", "synchronous"],
  ["--rule-order sorted", "--rule-order"],
  ["--set gain", "name=value"],
  ["--set gian=1", "gain"],
  ["--set gain=1+", "--set gain:1:3"],
])("run %s exits 2", (flags, said) => {
  expect(folder({ m: TICKS }).pushout(`run m ${flags}`)).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(said),
  });
});
