import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { expect, test } from "vitest";
import { Session } from "../../src/web/worker/session.ts";
import { installedWithPage } from "./playground.ts";

const folder = installedWithPage();

const FILES = {
  "models/m.rules": `import "../shared.rules"\nparam more = "none.csv"\ninit { table(A, "a.csv")  table(A, more) }`,
  "shared.rules": "object A { id: string }",
  "models/a.csv": "id\n</script>$&\n",
  "b.csv": "id\nb\n",
  "models/private.txt": "not named",
};

const request = (address, path, headers = {}) =>
  new Promise((resolve, reject) => {
    get(address, { path, headers }, async (response) => {
      resolve({ status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() });
    }).on("error", reject);
  });

const siteIn = (html) => JSON.parse(/id="site" type="application\/json">(.*?)<\/script>/s.exec(html)[1]);

test("it serves the page with the model and the files that it names, and nothing else", async () => {
  const address = await folder(FILES).serve("play models/m.rules --set more=b.csv --seed 5");
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const { source, settings } = siteIn((await request(address, "/")).body).model;
  expect(source.files).toEqual([
    ["../shared.rules", FILES["shared.rules"]],
    ["a.csv", FILES["models/a.csv"]],
    ["../b.csv", FILES["b.csv"]],
  ]);
  expect(settings).toEqual({ seed: 5, set: [["more", "../b.csv"]] });
  expect((await request(address, "/page.js")).status).toBe(200);
  for (const path of ["/private.txt", "/models/private.txt", "/../models/private.txt", "/constructor"])
    expect((await request(address, path)).status).toBe(404);
  expect(await request(address, "/", { host: "elsewhere.invalid" })).toEqual({ status: 403, body: "unknown host\n" });
});

test("a faulty model is served, to be mended, but not exported", async () => {
  const work = folder({ "m.rules": "object" });
  expect(siteIn((await request(await work.serve("play m.rules"), "/")).body).model.source.text).toBe("object");
  expect(work.pushout("play m.rules --export site")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("m.rules:1:"),
  });
  expect(work.list()).toEqual(["m.rules"]);
});

test("an export tells nothing of the disk, and replaces only an earlier export", () => {
  const work = folder(FILES);
  const line = ["play", work.path("models/m.rules"), "--set", "more=b.csv", "--export", "site"];
  expect([work.pushout(line).status, work.pushout(line).status]).toEqual([0, 0]);
  expect(work.read("site/index.html")).not.toContain(work.path(""));
  expect(work.read("site/licences.txt")).toContain("@codemirror/view");
  writeFileSync(work.path("site/index.html"), "my paper");
  expect(work.pushout(line)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not from an earlier export"),
  });
  expect(work.read("site/index.html")).toBe("my paper");
});

test("an export holds the files outside the model's folder as if they were in it, and runs the same", () => {
  const work = folder({ ...FILES, "home/a.csv": "id\nx\ny\n", "home/more.csv": "id\nz\n", "c.csv": "id\nc\n" });
  writeFileSync(work.path("shared.rules"), `${FILES["shared.rules"]}  init { table(A, "c.csv") }`);
  const text = FILES["models/m.rules"].replace("none.csv", work.path("home/unread.csv"));
  writeFileSync(work.path("models/m.rules"), `${text}\ninit { table(A, "${work.path("home/more.csv")}") }`);
  expect(work.pushout(`play models/m.rules --set more=${work.path("home/a.csv")} --export site`).status).toBe(0);
  const { source, settings } = siteIn(work.read("site/index.html")).model;
  expect(JSON.stringify([source, settings])).not.toMatch(/home|\.\.\//);
  expect(settings.set).toEqual([["more", "a-2.csv"]]);
  expect(new Session(source, settings, {}).settle().rows).toEqual([{ time: 0, values: [5] }]);
});

test("data that check refuses are not exported, and the page is told why a file cannot be read", async () => {
  const work = folder({
    "m.rules": 'param file = "bad.csv"  object A { age: int }  init { table(A, file) }',
    "bad.csv": "age\nold\n",
    "latin.csv": Buffer.from("age,name\n1,Zo\xeb\n", "latin1"),
  });
  expect(work.pushout("play m.rules --export site")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("bad.csv:2"),
  });
  expect(work.list()).not.toContain("site");
  const { source, settings } = siteIn(
    (await request(await work.serve("play m.rules --set file=latin.csv"), "/")).body,
  ).model;
  expect(() => new Session(source, settings, {})).toThrow('cannot read "latin.csv": it is not UTF-8 text');
});

test("an example is printed with no path, and runs wherever it is saved", () => {
  const { stdout } = folder().pushout("examples temporal-sir");
  expect(stdout).toContain('"example:office-contacts.txt"');
  const work = folder({ "deep/office.rules": stdout });
  expect(work.pushout("check deep/office.rules").status).toBe(0);
  expect(work.pushout("play deep/office.rules --export site").status).toBe(0);
});

test("what cannot be served is refused", async () => {
  const work = folder();
  const { port } = new URL(await work.serve("play"));
  const refusals = {
    "play none.rules": 'cannot read "none.rules"',
    "play m.ts": "runs only .rules files",
    "play --seed 1": "--seed needs a model",
    [`play --port ${port}`]: "address already in use",
    "play --port 70000": "cannot serve on port 70000",
  };
  for (const [line, message] of Object.entries(refusals))
    expect(work.pushout(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
