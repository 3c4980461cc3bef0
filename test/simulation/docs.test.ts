import { spawnSync } from "node:child_process";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { listingsOf } from "../support/listings.ts";

test.each(["simulation", "checkpoints", "coming-from"])("the examples in docs/%s.md run", (page) => {
  const blocks = listingsOf(`docs/${page}.md`, "ts");
  const input = transformSync(blocks.join("").replaceAll('"pushout"', '"./src/index.ts"'), { loader: "ts" }).code;
  const run = spawnSync(process.execPath, ["--import=tsx", "--input-type=module"], { input, encoding: "utf8" });
  expect([blocks.length > 0, run.stderr, run.status]).toEqual([true, "", 0]);
});
