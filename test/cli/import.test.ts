import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";
import { installed } from "./command.ts";

const folder = installed();
const example = (language, k = 0) => listingsOf("docs/import.md", language)[k];

test("the manual's example imports as shown, and runs", () => {
  const { pushout } = folder({ "decay.xml": example("xml"), "decay.rules": example("rules") });
  expect(pushout("import decay.xml --as rules")).toEqual({ status: 0, stdout: example("rules"), stderr: "" });
  expect(pushout("import decay.xml --as flows --observe X").stdout).toBe(example("rules", 1));
  const { stdout, stderr } = pushout("run decay.rules --seed 1 --until 500 --sample 500 --set X_0=7");
  expect({ stdout, stderr }).toEqual({ stdout: "time,X\n0,7\n500,0\n", stderr: "" });
});

test("a refusal shows its line and prints no model", () => {
  const { pushout } = folder({
    "a.xml": example("xml").replace("<reaction ", '<reaction fast="true" '),
    "wide.xml": Buffer.from("<sbml/>", "utf16le"),
  });
  const { status, stdout, stderr } = pushout("import a.xml");
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^a.xml:\d+:\d+: reaction "decay" is fast.*\n.*<reaction fast/);
  expect(pushout("import wide.xml").stderr).toBe('cannot read "wide.xml": it is not UTF-8 text\n');
});
