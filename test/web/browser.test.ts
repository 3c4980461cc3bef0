import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { LIBRARY } from "../support/library.ts";
import { CHROMIUM, launch } from "./chromium.mjs";
import { installedWithPage } from "./playground.ts";

const skipped = !CHROMIUM && !process.env.CI;
if (skipped) process.stderr.write("The playground's browser tests are skipped: there is no chromium on PATH.\n");

const MODEL = `param beta = 0.4
enum Health { S, I, R }
object Person { id: string, state: Health = S }
object Contact { src: Person, tgt: Person }
rule infect  { keep s: Person(state = S), i: Person(state = I), Contact(src = i, tgt = s)  set s.state = I  timer ContinuousHazard(beta) }
rule recover { keep p: Person(state = I)  set p.state = R  timer DiscreteHazard(3) }
init { edges(Person, Contact, "net.csv")  for p: Person(id = "0") { set p.state = I } }
observe people[h: Health] = count(Person(state = h))
schedule { until 20  sample 0.5 }
`;
const FILES = {
  "m.rules": MODEL,
  "net.csv": `src,tgt\n${Array.from({ length: 60 }, (_, k) => `${k % 30},${(k + 1 + 4 * Math.floor(k / 30)) % 30}\n`).join("")}`,
};

describe.skipIf(skipped)("the playground, in Chromium", () => {
  const folder = installedWithPage();
  let browser: Browser;
  let page: Page;
  let trouble = [];
  let origin = "";

  beforeAll(async () => {
    browser = await launch();
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);
  beforeEach(async () => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    page = await context.newPage();
    page.setDefaultTimeout(90_000);
    trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => {
      if (![origin, "blob:", "data:"].some((start) => request.url().startsWith(start))) trouble.push(request.url());
    });
  }, 120_000);
  afterEach(async () => {
    await page.context().close();
    expect(trouble).toEqual([]);
  }, 120_000);

  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const ready = (runs = 1) =>
    page
      .locator(".status", { hasText: "time 0 " })
      .nth(runs - 1)
      .waitFor();

  async function open(files, line = "play m.rules") {
    const work = folder(files);
    origin = await work.serve(line);
    await page.goto(origin);
    return work;
  }

  async function append(text) {
    await page.click(".cm-content");
    await page.keyboard.press("Control+End");
    await page.keyboard.type(text);
  }

  async function enter(name, text) {
    await page.fill(`[name="${name}"]`, text);
    await page.keyboard.press("Enter");
  }

  async function finish(runs = 1) {
    await page.fill("#speed", "5");
    await button("Play").click();
    await page
      .locator(".status", { hasText: "finished" })
      .nth(runs - 1)
      .waitFor();
  }

  async function download(title, nth = 0) {
    await button("Download").click();
    const [file] = await Promise.all([page.waitForEvent("download"), button(title).nth(nth).click()]);
    return readFileSync(await file.path(), "utf8");
  }

  test("edit, see a fault, mend it, run, compare and download what the command prints", async () => {
    const work = await open(FILES);
    await ready();
    await append("observe ill = count(p: Person where p.sate == I)");
    await sees(".cm-lintRange-error", "sate");
    await sees("#faults", 'did you mean "state"');
    await button("One event").click();
    await sees(".status", " 1 event");
    await button("Reset").click();
    await ready();
    await append("");
    for (const _ of "sate == I)") await page.keyboard.press("Backspace");
    await page.keyboard.press("Control+Space");
    await sees(".cm-tooltip-autocomplete", "state");
    expect(await page.locator(".cm-completionLabel").allTextContents()).toEqual(["id", "state"]);
    await page.keyboard.type("state == I)");
    await sees(".chart", "ill");
    expect(await page.locator("#faults li").count()).toBe(0);

    await enter("param beta", "0.9");
    await enter("seed", "42");
    await page.selectOption('[name="compare"]', "update");
    await sees(".world", "update random");
    await ready(2);
    await button("One event").click();
    await sees(".world .note", "Fired: infect");
    await finish(2);

    writeFileSync(work.path("edited.rules"), await download("Model (.rules)"));
    const printed = (flags) => work.pushout(`run edited.rules --set beta=0.9 --seed 42${flags}`).stdout;
    const rows = await download("Rows (CSV)");
    expect(rows).toMatch(/^time,people_S,people_I,people_R,ill\n0,29,1,0,1\n/);
    expect(rows).toBe(printed(""));
    expect(await download("Rows (CSV)", 1)).toBe(printed(" --update random"));
    expect(await download("Figure (SVG)")).toMatch(/^<svg.*update random/s);
    expect(await download("State (SVG)")).toContain("30 nodes, 60 joined pairs");
    const recovered = JSON.parse(await download("State (ACSet JSON)")).Person.filter(({ state }) => state === "R");
    expect(recovered).toHaveLength(Number(rows.trim().split("\n").at(-1).split(",")[3]));
  });

  test("edits survive a reload and travel in a link, and a saved file takes their place", async () => {
    const work = await open(FILES);
    await ready();
    await append("# my note");
    await enter("seed", "7");
    await sees("#revert");
    await page.waitForFunction(() => Object.values(localStorage).join().includes('"seed":7'));
    await page.reload();
    await sees(".cm-content", "# my note");
    expect(await page.inputValue('[name="seed"]')).toBe("7");
    await button("Copy link").click();
    await sees("#notice", "Copied");
    const link = await page.evaluate(() => navigator.clipboard.readText());

    writeFileSync(work.path("m.rules"), MODEL.replace("observe people", "observe folk"));
    await sees(".chart", "folk_S");
    await sees("#notice", "Undo");
    await page.click(".cm-content");
    await page.keyboard.press("Control+z");
    await sees(".cm-content", "# my note");
    await button("Revert changes").click();
    await page.waitForFunction(() => localStorage.length === 0);

    await page.goto(link);
    await sees(".chart", "people_S");
    await sees(".cm-content", "# my note");
    expect(await page.inputValue('[name="seed"]')).toBe("7");
    await page.goto(link.slice(0, -20));
    await sees("#notice", "damaged or cut short");
  });

  test("by keyboard alone: run, see the rules, choose a part and learn why a rule does not match it", async () => {
    await open(FILES);
    await ready();
    const tabTo = async (selector) => {
      for (let k = 0; k < 60 && !(await page.locator(`${selector}:focus`).count()); k++)
        await page.keyboard.press("Tab");
      expect(await page.locator(`${selector}:focus`).count()).toBe(1);
    };
    await tabTo(".world canvas");
    await page.keyboard.press("ArrowRight");
    await sees("#part", /Contact\.src.*No match: with Person \d+ as (p, its state is not I|s, its state is not S)/s);
    await tabTo("#tab-part");
    await page.keyboard.press("ArrowLeft");
    await sees(".rule", /matches 4\s*rate 1.6\s*fired 0/);
    expect(
      await page.getByAltText("rule infect").evaluate((image) => image.decode().then(() => image.naturalWidth)),
    ).toBeGreaterThan(200);
    await page.keyboard.press("Control+Enter");
    await sees(".rule", /fired [1-9]/);
    await page.keyboard.press("Control+Enter");
    await button("Play").waitFor();
  });

  test("an endless model and an exploding one can be stopped, and the text stays", async () => {
    const endless = "object A  init { create 99999 of A  for a: A { for b: A { if random() > 2 { create A } } } }\n";
    await open({ "m.rules": endless });
    await button("Stop").click();
    await sees(".status", "stopped");
    expect(await download("Model (.rules)")).toBe(endless);

    await page.fill(
      ".cm-content",
      "object A  rule split { keep A  create A  timer ContinuousHazard(1000) }  init { create A }",
    );
    await ready();
    await button("Play").click();
    await sees(".status", /\d{3},\d{3} events/);
    await button("Reset").click();
    await ready();
    await sees(".cm-content", "rule split");
  });

  test("an export opens from disk, and markup in it shows as text", async () => {
    const markup = "</script><img src=x onerror=alert(1)><b id=made>";
    const work = folder({
      "<i id=made>.rules": `param label = "${markup}"  var __proto__ = label
        object constructor { text: string = label }
        rule toString { keep c: constructor(text = "${markup}")  set c.text = __proto__  timer DiscreteHazard(1) }
        init { create constructor }  observe said = __proto__  schedule { until 2 }`,
    });
    expect(work.pushout(["play", "<i id=made>.rules", "--export", "site"]).status).toBe(0);
    origin = pathToFileURL(work.path("site")).href;
    await page.goto(`${origin}/index.html`);
    await ready();
    await finish();
    await page.click(".summaries button");
    await sees("#part", "Clock: rings at 3");
    expect(Object.entries(JSON.parse(await download("State's vars (JSON)")))).toEqual([["__proto__", markup]]);
    for (const place of [".summaries", ".chart", "#part"]) await sees(place, markup);
    await page.click("#tab-rules");
    await page.getByAltText("rule toString").evaluate((image) => image.decode());
    expect(await page.locator('#made, img:not([alt^="rule"])').count()).toBe(0);
    expect(await download("Rows (CSV)")).toBe(work.pushout(["run", "<i id=made>.rules", "--seed", "1"]).stdout);
  });

  test("with no model it opens on a lesson: two runs from one board", async () => {
    await open({}, "play");
    await ready(2);
    const boards = () => page.locator(".world canvas").evaluateAll((all) => all.map((canvas) => canvas.toDataURL()));
    expect(new Set(await boards()).size).toBe(1);
    await button("One event").click();
    await sees(".world:first-child .status", "time 1 ");
    await sees(".world:last-child .status", / 1 event$/);
    expect(new Set(await boards()).size).toBe(2);
  });

  test("every model of the gallery runs, and fits a phone", { timeout: 600_000 }, async () => {
    await page.setViewportSize({ width: 390, height: 844 });
    await open({}, "play");
    for (const name of LIBRARY) {
      await page.selectOption("#gallery", name);
      await page.waitForFunction((title) => document.title.startsWith(`${title} `), name);
      await ready();
      await button("Play").click();
      await sees(".status", /· [1-9][\d,]* event/);
      expect(await page.locator(".error").allTextContents(), name).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
    }
  });
});
