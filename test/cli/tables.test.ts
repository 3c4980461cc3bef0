// `--tables`, `--draws` and `--baseline`.
import { readdirSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { installed } from "./command.ts";
import { kill, recorded, STUDY, until } from "./studies.ts";

const folder = installed();
const refused = (text) => ({ status: 2, stdout: "", stderr: expect.stringContaining(text) });

function recordsOf(csv) {
  const [names, ...rows] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(names.map((name, k) => [name, row[k]])));
}

const m = `param beta = 0.05  param n = 30
object Person { ill: bool = false }
object Case { source: Person, person: Person, time_of: real = time }
rule infect {
  keep s: Person(ill = false), i: Person(ill = true)
  set s.ill = true  create c: Case(source = i, person = s)  timer ContinuousHazard(beta)
}
rule forget { delete Case  timer ContinuousHazard(0.5) }
init { create 2 of Person(ill = true)  create n of Person }
observe ill = count(Person(ill = true))
schedule { until 3 }`;

describe("--tables", () => {
  test("holds the parts that the events made and left, under their numbers", () => {
    const { pushout, read, path } = folder({ m });
    const { stdout } = pushout("run m --seed 1 --tables t --tables-at samples --events e");
    expect(readdirSync(path("t"))).toEqual(["Case.csv", "Person.csv"]);
    const events = read("e")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const [cases, people] = ["Case", "Person"].map((name) => recordsOf(read(`t/${name}.csv`)));
    for (const { time, ill } of recordsOf(stdout)) {
      const by = (name) => events.filter((event) => event.rule === name && event.time <= Number(time));
      const gone = by("forget").map(({ matched }) => matched[0].part);
      const left = by("infect").filter(({ created }) => !gone.includes(created[0].part));
      const rows = cases.filter((row) => row.time === time);
      expect(rows.map(({ id, person, source }) => [id, person, source].map(Number))).toEqual(
        left.map(({ created, matched }) => [...created, ...matched].map(({ part }) => part)),
      );
      expect(people.filter((row) => row.time === time && row.ill === "1")).toHaveLength(Number(ill));
    }
    expect(cases.length).toBeGreaterThan(10);

    pushout("run m --seed 1 --runs 2 --tables many --tables-of Case");
    const firstRun = recordsOf(read("many/Case.csv")).filter(({ run }) => run === "1");
    expect(firstRun).toMatchObject(cases.filter(({ time }) => time === "3"));
  });

  test("is the same on threads, in shards, and after a kill or damage", async () => {
    const { pushout, read, start, path } = folder(STUDY);
    const sweep = "sweep study.rules --vary beta=1,2 --runs 40 --seed 1 --tables-at samples --tables";
    pushout(`${sweep} one --threads 1`);
    const expected = read("one/Person.csv");
    expect(expected.split("\n")).toHaveLength(2 * 40 * 4 * 202 + 2);
    const same = (name) => expect(read(`${name}/Person.csv`) === expected).toBe(true);

    const child = start(`${sweep} out/tables --out out --threads 1`);
    await until(() => recorded(path("out")) > 5);
    await kill(child);
    truncateSync(path("out/rows/1-3.rows"), 100);
    expect(pushout(`${sweep} out/tables --out out --threads 2`).stderr).toContain("2 of 80 runs were done");
    same("out/tables");
    expect(pushout(`${sweep.replace("samples", "end")} x --out out`)).toEqual(refused("--tables-at"));

    for (const k of [1, 2]) pushout(`${sweep} merged --out s${k} --shard ${k}/2`);
    pushout("merge s2 s1 --tables merged");
    same("merged");
  });

  test("is read back by `table`, whatever the text and the fields' names", () => {
    const schema = `enum E { a, b }  schedule { until 0 }
      object P { id: string, note: string = "", time: real, e: E, on: bool }  object L { src: P, tgt: P }`;
    const notes = ["=1+1", "a,b", ' say "x" ', "", "NA", "# no", "two\nlines", "-3", "é;\t"];
    const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
    const { pushout, read } = folder({
      "P.csv": `id,note,time,e,on\n${notes.map((note, k) => `p${k},${quoted(note)},${k / 7},b,${k % 2}\n`).join("")}`,
      "L.csv": "src,tgt\np3,p1\np0,p0\n",
      first: `${schema}  init { table(P, "P.csv")  table(L, "L.csv") }`,
      second: `${schema}  init { table(P, "t/P.csv")  table(L, "t/L.csv") }`,
    });
    expect(pushout("run first --seed 1 --tables t --save 1.json")).toMatchObject({ status: 0, stderr: "" });
    expect(read("t/P.csv")).toMatch(/^sample.time,id,P.id,note,time,e,on\n0,1,p0,"'=1\+1",0,b,0\n/);
    expect(pushout("run second --seed 1 --save 2.json")).toMatchObject({ status: 0, stderr: "" });
    const [before, after] = ["1.json", "2.json"].map((name) => JSON.parse(read(name)));
    expect(after).toEqual({ ...before, P: before.P.map((part, k) => ({ ...part, id: `${k + 1}` })) });
    expect(pushout("run second --seed 1 --tables t")).toEqual(refused("it is the model or one of its files"));
  });

  test.each([
    ["run m --save people.csv", "--tables FOLDER"],
    ["run m --tables t --tables-of Persons", 'did you mean "Person"'],
    ["run m --tables-at samples", "add --tables"],
    ["run m --tables m", 'cannot write the tables in "m"'],
    ["sweep m --tables t --queue redis://127.0.0.1:1", "--tables cannot come through --queue"],
  ])("refuses %s", (line, message) => {
    const { pushout, list } = folder({ m });
    expect([pushout(`${line} --seed 1`), list()]).toEqual([refused(message), ["m"]]);
  });
});

describe("--draws and --baseline", () => {
  const files = { m, d: "chain,beta\n1,0.01\n1,0.01\n2,0.04\n", s: "plan,n\nfew,10\nnone,\n" };
  const mean = (rows) => rows.reduce((sum, { ill }) => sum + Number(ill), 0) / rows.length;
  const last = (csv) => recordsOf(csv).filter(({ time }) => time === "3");

  test("each draw has streams of its own, and the summary and the band pool them", () => {
    const { pushout, read } = folder(files);
    const { stdout, stderr } = pushout("run m --draws d --runs 2 --seed 1");
    expect([stdout.split("\n")[0], stderr]).toEqual(["draw,beta,run,time,ill", ""]);
    const own = pushout("run m --set beta=0.04 --seed 2000000001 --run 2").stdout;
    expect(recordsOf(stdout).slice(-4)).toMatchObject(recordsOf(own));
    const [pooled] = last(pushout("run m --draws d --runs 2 --seed 1 --summary --plot p.svg").stdout);
    expect([pooled.runs, Number(pooled.mean)]).toEqual(["6", mean(last(stdout))]);
    expect(read("p.svg")).toContain("5–95% and 25–75% quantiles");
  });

  test.each(["sweep m --vary n=5,9 --draws d", "audit m --vary update=events,uniform --runs 20"])(
    "--data is drawn by %s",
    (line) => {
      const { pushout, read } = folder({ ...files, seen: "time,ill\n1,4\n" });
      pushout(`${line} --seed 1 --data seen --plot p.svg`);
      expect(read("p.svg")).toContain("points: data");
    },
  );

  test("a difference is that of the paired runs, from a sweep or its folder", () => {
    const { pushout, read } = folder(files);
    pushout("sweep m --settings s --draws d --runs 2 --seed 1 --baseline none --out o");
    const runs = last(pushout("sweep m --settings s --draws d --runs 2 --seed 1 --paired").stdout);
    const [few, none] = ["few", "none"].map((name) => mean(runs.filter(({ plan }) => plan === name)));
    const [row, ...others] = last(read("o/differences.csv"));
    expect([row.plan, row.pairs, others]).toEqual(["few", "6", []]);
    expect(Number(row.difference)).toBeCloseTo(few - none, 12);
    expect(pushout("merge o --baseline plan=none").stdout).toBe(read("o/differences.csv"));
  });
});
