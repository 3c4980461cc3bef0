import { spawnSync } from "node:child_process";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";

test("the examples in docs/algebra.md run", () => {
  const blocks = listingsOf("docs/algebra.md", "ts");
  const source = blocks.join("").replaceAll('"pushout"', '"./src/algebra/index.ts"');
  const input = transformSync(source, { loader: "ts" }).code;
  const run = spawnSync(process.execPath, ["--import=tsx", "--input-type=module"], { input, encoding: "utf8" });
  expect([blocks.length > 0, run.stderr, run.status]).toEqual([true, "", 0]);
});
