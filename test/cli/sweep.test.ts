import { appendFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { progressLine } from "../../src/cli/output/progress.ts";
import { installed } from "./command.ts";
import { finished, kill, recorded, STUDY, SWEEP, until } from "./studies.ts";

const folder = installed();

const TICKS = `param gain = 1
var n = 0
rule tick { set n += gain  timer DiscreteHazard(1) }
observe total = n
schedule { until 1 }
`;
const RISKY = `param risk = 0.0  var x = 0.0
rule roll { set x = random()  timer DiscreteHazard(1) }
invariant x <= 1 - risk
observe x = x
schedule { until 1 }
`;

describe("one seed gives the same bytes", () => {
  let expected = "";
  beforeAll(() => {
    expected = folder(STUDY).pushout(`${SWEEP} --seed 1 --threads 1`).stdout;
    expect(expected.split("\n")).toHaveLength(2 + 300 * 4);
  }, 120_000);

  test("on two threads", () => {
    const probe = `if (!require("node:worker_threads").isMainThread) require("node:fs").appendFileSync("threads", "x")`;
    // Data this large starts the threads at once, however quick the machine.
    const people = `${STUDY["people.csv"]}#${" ".repeat(2 ** 20)}`;
    const { pushout, read } = folder({ ...STUDY, "people.csv": people, "probe.cjs": probe });
    const env = { ...process.env, NODE_OPTIONS: "--require ./probe.cjs" };
    expect(pushout(`${SWEEP} --seed 1 --threads 2`, { env }).stdout).toBe(expected);
    expect(read("threads")).toBe("xx");
  });

  test("as an ensemble, and as one run", () => {
    const { pushout } = folder(STUDY);
    const rows = (lead) => expected.match(new RegExp(`(?<=^${lead}).*\n`, "gm")).join("");
    const body = (flags) => pushout(`run study.rules --seed 1 --set beta=2 ${flags}`).stdout.replace(/.*\n/, "");
    expect(body("--runs 100 --threads 2")).toBe(rows("2,"));
    expect(body("--run 57")).toBe(rows("2,57,"));
  });

  test("in three shards, which need not share a folder", () => {
    const { pushout } = folder(STUDY);
    for (const flags of ["3/3 --out a", "1/3 --out b"]) pushout(`${SWEEP} --seed 1 --shard ${flags}`);
    expect(pushout("merge a b")).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(": 2/3") });
    pushout(`${SWEEP} --seed 1 --shard 2/3 --out a`);
    expect(pushout("merge a b")).toEqual({ status: 0, stdout: expected, stderr: "" });
  });

  test("after kill -9 and a restart, twice, with a torn line", async () => {
    const { pushout, start, path, read } = folder(STUDY);
    for (const runs of [1, 40]) {
      const child = start(`${SWEEP} --seed 1 --out o --threads 1`);
      await until(() => recorded(path("o")) >= runs);
      await kill(child);
      expect(existsSync(path("o/results.csv"))).toBe(false);
      appendFileSync(path("o/runs-1-of-1.log"), read("o/runs-1-of-1.log").slice(1, 60));
    }
    expect(pushout(`${SWEEP} --out o`)).toMatchObject({ status: 0, stderr: expect.stringContaining("done already") });
    expect(read("o/results.csv")).toBe(expected);
    expect(recorded(path("o"))).toBe(300);
    expect(readdirSync(path("o")).sort()).toEqual(["results.csv", "runs-1-of-1.log", "sweep.json"]);
  });
});

describe("the table", () => {
  test("has a row for each setting, run and time", () => {
    const { stdout } = folder({ m: TICKS }).pushout("sweep m --vary gain=2,3 --vary update=uniform --runs 2");
    expect(stdout.replaceAll("uniform", "u").split("\n")).toEqual([
      "gain,update,run,time,total",
      ...["2,u,1,0,0", "2,u,1,1,2", "2,u,2,0,0", "2,u,2,1,2", "3,u,1,0,0", "3,u,1,1,3", "3,u,2,0,0", "3,u,2,1,3", ""],
    ]);
  });

  test("has the columns of every setting, and no name twice", () => {
    const m = "param k = 1  observe x[i = 1 to k] = i * 10  observe k = -k  schedule { until 0 }";
    expect(folder({ m }).pushout("sweep m --vary k=1,2").stdout).toBe(
      "param.k,run,time,x_1,k,x_2\n1,1,0,10,-1,\n2,1,0,10,-2,20\n",
    );
  });

  test("reads each setting's own data", () => {
    const m = 'param file = "a"  object A { x: int }  init { table(A, file) }  schedule { until 0 }';
    const { pushout } = folder({ m, a: "x\n1\n", b: "x\n1\n2\n", "s.csv": "arm,file\nsmall,\nlarge,b\n" });
    expect(pushout("sweep m --settings s.csv").stdout).toBe("arm,file,run,time,A\nsmall,a,1,0,1\nlarge,b,1,0,2\n");
  });

  test("is summarised to the mean and spread of a binomial", () => {
    const m = "param k = 1.0  object A  rule r { delete A  timer ContinuousHazard(k) }  init { create 100 of A }";
    const { stdout } = folder({ m }).pushout("sweep m --vary k=0.5,2 --until 1 --runs 1000 --seed 1 --summary");
    const [header, ...rows] = stdout.trim().split("\n");
    expect(header).toBe("k,time,observable,runs,stopped,mean,sd,min,q05,q25,median,q75,q95,max");
    expect(rows[0]).toBe("0.5,0,A,1000,0,100,0,100,100,100,100,100,100,100");
    for (const [k, , , , , mean, sd] of [rows[1], rows[3]].map((row) => row.split(","))) {
      const spread = Math.sqrt(100 * Math.exp(-k) * (1 - Math.exp(-k)));
      expect(Math.abs(mean - 100 * Math.exp(-k))).toBeLessThan((4 * spread) / Math.sqrt(1000));
      expect(Math.abs(sd - spread)).toBeLessThan((4 * spread) / Math.sqrt(2000));
    }
  });
});

test("a warning that only some settings earn is given once", () => {
  const m = TICKS.replace("DiscreteHazard(1)", "DiscreteHazard(3)");
  const { stderr } = folder({ m }).pushout("sweep m --vary gain=1,2 --vary update=uniform,random --until 9");
  expect(stderr.match(/warning: .*/g)).toEqual([expect.stringContaining("random")]);
});

test("a failing run is reported with the command that repeats it, and the others finish", () => {
  const { pushout, read } = folder({ m: RISKY });
  const command = "sweep m --vary risk=0.2,0 --runs 10 --seed 1 --sample 1 --out o";
  const { status, stderr } = pushout(command);
  const repeats = [...stderr.matchAll(/: pushout (run .*)/g)].map(([, line]) => line);
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${repeats.length} of 20 runs failed`)]);
  expect(read("o/results.csv").match(/^[\d.]+,\d+,1,/gm)).toHaveLength(20 - repeats.length);
  expect(repeats[0]).toMatch(/^run m --sample 1 --set risk=0.2 --seed 1 --run \d+$/);
  expect(pushout(repeats[0])).toMatchObject({ status: 1, stderr: expect.stringContaining("invariant") });
  for (const again of [`${command} --summary`, "merge o"])
    expect(pushout(again)).toMatchObject({ status: 1, stderr: expect.stringContaining(repeats[0]) });
  expect(read("o/summary.csv")).toContain(`\n0.2,0,x,${10 - repeats.length},`);
});

describe("a folder", () => {
  test("keeps the seed that was chosen, and redoes a run whose line is damaged", () => {
    const { pushout, path, read } = folder({ m: RISKY });
    const command = "sweep m --vary risk=-2:-1 --lhs 3 --runs 2 --out o";
    pushout(command);
    const first = read("o/results.csv");
    writeFileSync(path("o/runs-1-of-1.log"), read("o/runs-1-of-1.log").replace(/(?<="setting":1.*\[\[0,0\.)/, "9"));
    writeFileSync(path("m"), `# Comments change nothing.\n${RISKY}`);
    expect(pushout(command).stderr).toContain("2 of 6 runs were done");
    expect(read("o/results.csv")).toBe(first);
  });

  test.each([
    ["--seed 2", {}, "seed is 1"],
    ["--runs 2", {}, "1 runs"],
    ["--vary update=uniform", {}, "settings differ"],
    ["--sample 0.5", {}, "a flag"],
    ["--threads 1", { "study.rules": STUDY["study.rules"].replace("0.5", "0.6") }, 'the model "study.rules"'],
    ["--threads 1", { "people.csv": "weight\n7\n" }, 'the data file "people.csv"'],
    ["--threads 1", { "o/sweep.json": "{}" }, "damaged"],
  ])("refuses another sweep: %s %#", (flags, changes, said) => {
    const { pushout, path, read } = folder(STUDY);
    const command = "sweep study.rules --until 1 --seed 1 --out o";
    pushout(command);
    const before = [read("o/results.csv"), read("o/runs-1-of-1.log")];
    for (const [name, text] of Object.entries(changes)) writeFileSync(path(name), text);
    expect(pushout(`${command} ${flags}`)).toMatchObject({ status: 2, stderr: expect.stringContaining(said) });
    expect([read("o/results.csv"), read("o/runs-1-of-1.log")]).toEqual(before);
  });

  test("is not merged with that of another sweep", () => {
    const { pushout } = folder({ m: TICKS });
    for (const k of [1, 2]) pushout(`sweep m --runs 4 --seed ${k} --shard ${k}/2 --out o${k}`);
    expect(pushout("merge o1 o2")).toMatchObject({ status: 2, stderr: expect.stringContaining("seed is 2") });
  });
});

test.each([
  ["--vary gain", "name=values"],
  ["--vary update=uniform,randm", "setting 2: update=randm"],
  ["--vary gain=1,2 --set gain=3", "also fixed"],
  ["--lhs 5", "interval"],
  ["--shard 0/3", "from 1 to n"],
  ["--shard 1/3 --out o", "--seed"],
  ["--out .", "other files"],
  ["--out m", "not a directory"],
])("sweep %s exits 2", (flags, said) => {
  const { pushout, list } = folder({ m: TICKS });
  expect(pushout(`sweep m ${flags}`)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(said) });
  expect(list()).toEqual(["m"]);
});

test("a report holds the settings of a file, which its reader may not have", () => {
  const { pushout, read } = folder({ ...STUDY, "s.csv": "name;beta\nown;\nlow;0,5\n" });
  pushout("sweep study.rules --settings s.csv --until 1 --report r.html");
  for (const setting of ["name=own, beta=1", "name=low, beta=0.5"]) expect(read("r.html")).toContain(setting);
});

test("a figure may go into the new folder of --out, and be drawn there again", () => {
  const { pushout, read } = folder(STUDY);
  const command = "sweep study.rules --vary beta=1,2 --until 1 --out new/ --plot ./new/p.svg";
  expect([pushout(command).status, pushout(command).status]).toEqual([0, 0]);
  expect(read("new/p.svg")).toContain(">beta<");
});

test("the time left follows the pace of the runs made now", () => {
  expect(progressLine(600, 1000, 100, 60)).toBe("600 of 1000 runs (60%), about 4 min left");
});

test("one sweep that is started twice into a folder ends well both times", async () => {
  const { start, path, read, pushout } = folder(STUDY);
  const command = "sweep study.rules --runs 30 --seed 1 --threads 1";
  const first = start(`${command} --out o`);
  const ended = finished(first);
  await until(() => recorded(path("o")) > 0);
  first.kill("SIGSTOP");
  const second = pushout(`${command} --out o`);
  const table = read("o/results.csv");
  first.kill("SIGCONT");
  expect([second.status, (await ended).status]).toEqual([0, 0]);
  expect([read("o/results.csv"), pushout("merge o").stdout]).toEqual([table, table]);
  expect(readdirSync(path("o")).sort()).toEqual(["results.csv", "runs-1-of-1.log", "sweep.json"]);
});

test("the command that repeats a run of a hypercube has its setting's seed", () => {
  const { pushout } = folder({ m: RISKY.replace("x <= 1 - risk", "time < 2 + risk") });
  const { stdout, stderr } = pushout("sweep m --lhs 2 --vary risk=0:1 --until 3 --seed 4");
  const [, command] = /to repeat it: pushout (.*--seed 1000000004 --run 1)/.exec(stderr);
  expect(stdout).toContain(`,1,${pushout(command).stdout.trim().split("\n").at(-1)}\n`);
});

test("with a start, a date follows the time in every table", () => {
  const m = "param day = 2020-02-29  object A  at day { create A }  schedule { start 2020-02-01 }";
  const { pushout, read } = folder({ m });
  const flags = "m --start 2020-02-28 --until 2020-02-29 --seed 1";
  expect(pushout(`run ${flags} --events e --stats s`).stdout).toBe("time,date,A\n0,2020-02-28,0\n1,2020-02-29,1\n");
  expect(read("e")).toContain('{"time":1,"date":"2020-02-29T00:00:00",');
  expect(JSON.parse(read("s"))).toMatchObject({ params: { day: "2020-02-29" }, schedule: { start: "2020-02-28" } });
  pushout(`sweep ${flags} --vary day=2020-02-28:2020-02-29 --out o`);
  expect(read("o/results.csv")).toMatch(/^day,run,time,date,A\n2020-02-28,1,0,2020-02-28,1\n/);
  expect(pushout("merge o --summary").stdout).toMatch(
    /^day,time,date,observable,.*\n2020-02-29,1,2020-02-29,A,1,0,1,/s,
  );
});
