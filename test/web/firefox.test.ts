// Playwright drives only its own build of Firefox, so this uses Puppeteer, over WebDriver BiDi.
import { existsSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { onPath } from "./on-path.mjs";
import { installedWithPage } from "./playground.ts";

const FIREFOX = process.env.FIREFOX ?? onPath(["firefox-esr", "firefox"]);
const skipped = !FIREFOX && !process.env.CI;
if (skipped) process.stderr.write("The playground's test in Firefox is skipped: there is no firefox on PATH.\n");

const FILES = {
  "m.rules": `param rate = 0.4
object A { age: int }
rule die { delete A  timer ContinuousHazard(rate) }
init { table(A, "a.csv") }
schedule { until 4 }
`,
  "a.csv": `age\n${"3\n5\n".repeat(20)}`,
};

async function launch(downloads) {
  const { default: puppeteer } = await import("puppeteer-core");
  const extraPrefsFirefox = {
    "browser.download.dir": downloads,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": false,
    // Firefox calls home unless it is stopped. The page needs no name looked up.
    "network.dns.disabled": true,
  };
  return puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, timeout: 90_000, extraPrefsFirefox });
}

describe.skipIf(skipped)("the playground, in Firefox", () => {
  const folder = installedWithPage();

  test("open, edit, play, reload and download, from a server and from an export", { timeout: 300_000 }, async () => {
    const work = folder(FILES);
    expect(work.pushout("play m.rules --export site").status).toBe(0);
    const addresses = [await work.serve("play m.rules"), pathToFileURL(work.path("site/index.html")).href];
    const saved = folder({ "a.csv": FILES["a.csv"] });
    const browser = await launch(saved.path(""));
    try {
      const page = await browser.newPage();
      await page.setViewport({ width: 1280, height: 720 });
      page.setDefaultTimeout(90_000);
      const errors = [];
      page.on("pageerror", (error) => errors.push(error));
      const sees = (selector, text) =>
        page.waitForFunction(
          (at, words) => document.querySelector(at)?.textContent.includes(words),
          {},
          selector,
          text,
        );
      const download = async (title, file) => {
        rmSync(saved.path(file), { force: true });
        await page.click("#download");
        await page.locator(`#downloads ::-p-text("${title}")`).click();
        await vi.waitUntil(() => existsSync(saved.path(file)) && saved.read(file) !== "", { timeout: 60_000 });
        return saved.read(file);
      };

      for (const address of addresses) {
        await page.goto(address);
        await sees(".status", "time 0 ");
        await page.click(".cm-line:last-child");
        await page.keyboard.type("observe old = count(A(age = 5))");
        await page.click('[name="param rate"]');
        await page.keyboard.press("End");
        await page.keyboard.type("5");
        await page.click("#play");
        await sees("#play", "Pause");
        await page.reload();
        await sees(".chart", "old");
        await page.focus("#speed");
        await page.keyboard.press("End");
        await page.click("#play");
        await sees(".status", "finished");

        expect(await download("Model (.rules)", "m.rules")).toBe(`${FILES["m.rules"]}observe old = count(A(age = 5))`);
        const command = await page.$eval("#commands", ({ textContent }) => textContent);
        expect(command).toBe("pushout run m.rules --set rate=0.45 --seed 1");
        expect(await download("Rows (CSV)", "m.csv")).toBe(saved.shell(command).stdout);
      }
      expect(errors).toEqual([]);
    } finally {
      await browser.close();
    }
  });
});
