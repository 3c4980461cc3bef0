import { expect, test } from "vitest";
import { installed } from "../cli/command.ts";
import { libraryText } from "../support/library.ts";
import { listingsOf } from "../support/listings.ts";

const folder = installed();

const FILES = {
  "study/m.rules": `import "../private/shared.rules"
    param file = "../private/first.csv"
    param unread = "../private/none.csv"
    rule die { delete A  timer ContinuousHazard(series(file)) }
    init { create 9 of A }  observe alive = count(A)  schedule { until 2 }`,
  "private/shared.rules": "object A",
  "private/first.csv": "time,rate\n0,1\n",
  "private/seen.csv": "time,alive\n1,4\n",
  "private/second.csv": "time,rate\n0,2\n",
};

const commandIn = (page) => /<pre>(pushout .*)<\/pre>/.exec(page)[1];

test("a report holds no path outside the model's folder, and its command has the flags that shaped it", () => {
  const work = folder(FILES);
  const [model, first, second] = ["study/m.rules", "private/first.csv", "private/second.csv"].map(work.path);
  const lines = {
    [`run ${model} --set file=${second} --seed 1 --show alive --data private/seen.csv`]:
      "run m.rules --set file=second.csv --seed 1 --run 1 --show alive --data seen.csv --report report.html",
    [`sweep ${model} --vary file=${first},${second} --seed 1 --summary --figure time --out private/out`]:
      "sweep m.rules --vary file=first.csv,second.csv --seed 1 --runs 1 --summary --figure time --report report.html",
    "run study/m.rules --set unread=/private/x.csv --seed 1": "run m.rules --set unread=x.csv --seed 1 --run 1",
    "sweep study/m.rules --vary unread=/private/x.csv,private/first.csv --seed 1":
      "sweep m.rules --vary unread=x.csv,first.csv --seed 1 --runs 1",
    "merge private/out": "sweep m.rules --vary file=first.csv,second.csv --seed 1 --runs 1",
    [`audit ${model} --vary update=events,random --runs 20 --seed 1 --all`]:
      "audit m.rules --vary update=events,random --seed 1 --runs 20 --all",
  };
  for (const [line, command] of Object.entries(lines)) {
    const { status, stderr } = work.pushout(`${line} --report private/r.html`);
    expect(status, stderr).toBe(0);
    const page = work.read("private/r.html");
    expect(commandIn(page)).toBe(`pushout ${command}`);
    expect(page.match(/.{0,40}(private|study|work-).{0,40}/g)).toBeNull();
    expect(page.includes("points: data")).toBe(line.includes("--data"));
  }
});

test("a report holds no outside path, whatever signs are in it", () => {
  const odd = ["/private/a,b/hidden/w.csv", "/private/n=1/hidden/x.csv", "/private/o'b/hidden/y's.csv"];
  const quoted = '/private/"q"/hidden/z.csv';
  const work = folder({
    ...FILES,
    "private/it's/hidden/read.csv": "time,rate\n0,2\n",
    "study/settings.csv": `unread\n${[...odd, quoted].map((path) => `"${path.replaceAll('"', '""')}"`).join("\n")}`,
    "study/rule.rules": `var note = ""  object A  schedule { until 1 }
      rule mark { keep A  set note = ${JSON.stringify(`${quoted},1.csv`)}  timer ContinuousHazard(1) }`,
  });
  const vary = ["--vary", `unread=${odd.map((path) => `"${path}"`).join()}`];
  const sets = [...odd, work.path("gone/hidden"), "a/../../hidden/v.csv", quoted].map((path) => `unread=${path}`);
  const lines = [
    ["run", "study/m.rules", ...[...sets, "file=private/it's/hidden/read.csv"].flatMap((set) => ["--set", set])],
    ["run", "study/rule.rules"],
    ["sweep", "study/m.rules", "--settings", "study/settings.csv"],
    ["audit", "study/m.rules", ...vary, "--runs", "20"],
    ["sweep", "study/m.rules", ...vary],
  ];
  for (const line of lines) {
    const { status, stderr } = work.pushout([...line, "--seed", "1", "--report", "r.html"]);
    expect(status, stderr).toBe(0);
    expect(work.read("r.html").match(/.{0,40}(private|hidden\/|work-).{0,40}/g)).toBeNull();
  }
  const command = commandIn(work.read("r.html")).replaceAll("&#34;", '"');
  expect(command).toContain(`--vary 'unread="w.csv","x.csv","y'\\''s.csv"'`);
});

test("the example of data as points in the docs runs", () => {
  const [table] = listingsOf("docs/figures.md", "csv");
  const script = listingsOf("docs/figures.md", "sh").find((listing) => listing.includes("--data"));
  const work = folder({ "cases.csv": table, "rules/sir.rules": libraryText("sir") });
  expect(work.shell(script).status).toBe(0);
  expect(work.read("fit.svg")).toContain("points: data");
});
