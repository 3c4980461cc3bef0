import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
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

  async function downloaded(title, nth = 0) {
    await button("Download").click();
    const [file] = await Promise.all([page.waitForEvent("download"), button(title).nth(nth).click()]);
    return file.path();
  }

  const download = async (title, nth = 0) => readFileSync(await downloaded(title, nth), "utf8");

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

  test("edits survive a reload, a second tab, a saved file and a new model, and travel in a link", async () => {
    const work = await open(FILES);
    await ready();
    const other = await page.context().newPage();
    await other.goto(origin);
    await page.bringToFront();
    await append("# my note");
    await enter("seed", "7");
    await other.click("#reset");
    await other.close();
    await page.reload();
    await sees(".cm-content", "# my note");
    expect(await page.inputValue('[name="seed"]')).toBe("7");
    await button("Copy link").click();
    await sees("#notice", "Copied");
    const link = await page.evaluate(() => navigator.clipboard.readText());

    writeFileSync(work.path("m.rules"), MODEL.replace("observe people", "observe folk"));
    await sees(".chart", "folk_S");
    await sees("#notice", "under Versions");
    await page.reload();
    await sees(".chart", "folk_S");
    await page.click("#versions");
    await page.locator("#version-list li", { hasText: "# my note" }).getByText("Open").click();
    await sees(".chart", "people_S");
    await button("Revert").click();
    await sees(".chart", "folk_S");

    await page.goto(link);
    await sees(".chart", "people_S");
    expect(await page.inputValue('[name="seed"]')).toBe("7");
    await append(", from the link");
    page.once("dialog", (dialog) => dialog.accept("mine"));
    await button("New model").click();
    await sees(".chart", "cells");
    expect(await page.title()).toBe("mine.rules · pushout");
    await append("rule r { keep bud: Cell  when bud != b");
    await sees(".cm-tooltip-autocomplete", /bud.*birth/s);
    await page.waitForTimeout(200);
    await page.keyboard.press("Enter");
    expect(await download("Model, with its fault (.rules)")).toMatch(/bud != b\n\s*$/);
    await page.reload();
    await page.locator("#no-run").waitFor();
    await page.selectOption("#gallery", "m.rules, from a link");
    await sees(".cm-content", "# my note, from the link");
    await sees("#gallery", "mine.rules");
    await page.goto(link.slice(0, -20));
    await sees("#notice", "damaged or cut short");
  });

  test("what is shown is what runs, however quickly it is typed", async () => {
    const dated = {
      "m.rules": MODEL.replace("until 20", "start 2020-03-01  until 20"),
      "seen.csv": "date,people_I\n2020-03-03,9\n",
    };
    const work = await open({ ...FILES, ...dated }, "play m.rules --data seen.csv");
    await sees(".status", "time 0 (2020-03-01)");
    const repeats = async (command) => expect(await download("Rows (CSV)")).toBe(work.shell(command).stdout);
    await page.fill("#speed", "5");
    await page.fill('[name="param beta"]', "0.9");
    await page.keyboard.press("Control+Enter");
    await sees(".status", "finished");
    expect(await page.textContent("#commands")).toBe("pushout run m.rules --set beta=0.9 --seed 1");
    await repeats(await page.textContent("#commands"));
    expect(await download("Figure (SVG)")).toMatch(/1 Mar.*2020.*points: data/s);

    await page.fill('[name="until"]', "3");
    await page.click("#play");
    await sees(".status", /time 3 .*finished/);
    await enter("until", "");
    await page.waitForFunction(() => document.querySelector('[name="until"]').value === "20");
    await enter("param beta", "0.9 +");
    await sees(".world .error", "The value of beta:");
    await button("Reset beta").click();
    await ready();

    await append("object");
    await button("One event").click();
    await sees(".status", " 1 event");
    await download("Rows (CSV)");
    await sees("#notice", "with the model that ran: pushout run");
    await repeats(/pushout run.*/.exec(await page.textContent("#notice"))[0]);
    const archive = unzipSync(readFileSync(await downloaded("Model, rows and command (ZIP)")));
    const unpacked = folder(archive);
    expect(unpacked.shell(". ./command.sh").stdout).toBe(unpacked.read("m-rows.csv"));
    await button("Copy link").click();
    await sees("#notice", "has a fault");

    rmSync(work.path("m.rules"));
    await sees("#unfollowed", "cannot read");
  });

  test("a text that needs its flag takes another value, and a page on another port says where that is kept", async () => {
    const work = await open({ "m.rules": "param n = 0.5  object A  init { create n of A }" }, "play m.rules --set n=2");
    await ready();
    await enter("param n", "7");
    await sees(".tile", "A7");
    expect(await page.textContent("#commands")).toContain("--set n=7");
    const { port } = new URL(origin);
    origin = await work.serve("play m.rules --set n=2");
    await page.goto(origin);
    await page.click("#versions");
    await sees("#version-list", `pushout play --port ${port}`);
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
    await sees("#part", /Contact\.src.*Not matched as (p: its state is not I|s: its state is not S)/s);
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

  test("with no model it opens on a lesson: two runs from one board, which keep in step", async () => {
    await open({}, "play");
    await ready(2);
    const boards = () => page.locator(".world canvas").evaluateAll((all) => all.map((canvas) => canvas.toDataURL()));
    expect(new Set(await boards()).size).toBe(1);
    const times = async () => (await page.locator(".status").allTextContents()).map((text) => text.split(" · ")[0]);
    await button("One event").click();
    await sees(".world:last-child .status", "time 1 ");
    expect([await times(), new Set(await boards()).size]).toEqual([["time 1", "time 1"], 2]);
    await sees(".chart", /tick = DiscreteHazard.*tick = ContinuousHazard/);

    await page.fill("#speed", "8");
    await button("Play").click();
    await sees(".status", /time [2-9]/);
    expect(new Set(await times()).size).toBe(1);
    await button("Pause").click();
    await page.click("#tab-rules");
    await page.getByAltText("rule birth").nth(1).waitFor();
  });

  test("a link to an example opens with the example's data, though the served model has its name", async () => {
    await open({ "temporal-sir.rules": "object A" }, "play temporal-sir.rules");
    await page.selectOption("#gallery", "example=temporal-sir");
    await sees(".legend", "24 nodes");
    await button("Copy link").click();
    await sees("#notice", "Copied");
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await page.goto("about:blank");
    await page.goto(link);
    await sees(".legend", "24 nodes");
  });

  test("a report that is printed on A4 loses no column", async () => {
    const work = folder(FILES);
    const long = MODEL.replaceAll("recover", "recover_after_three_days_in_bed");
    writeFileSync(work.path("m.rules"), long);
    origin = pathToFileURL(work.path("")).href;
    await page.setViewportSize({ width: 703, height: 1000 });
    await page.emulateMedia({ media: "print" });
    for (const line of ["run m.rules", "audit m.rules --vary update=events,random --runs 20 --until 5 --all"]) {
      work.pushout(`${line} --seed 1 --threads 1 --report r.html`);
      await page.goto(`${origin}/r.html`);
      const cut = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.tagName);
      expect(await page.locator("html, pre, .scroll").evaluateAll(cut)).toEqual([]);
    }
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
      expect(await page.locator(".error:visible").allTextContents(), name).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(390);
    }
  });
});
