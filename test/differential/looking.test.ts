import { expect, test } from "vitest";
import { compareLooks } from "./looking.ts";
import { seeds } from "./seeds.ts";

test.each([
  ["events", 28],
  ["events, per agent", 10],
  ["stepped", 28],
  ["flows", 12],
  ["rewriting", 12],
  ["space", 8],
] as const)("logs, profiles, observables and pauses change no run: %s", { timeout: 0 }, (family, usual) => {
  const { first, count } = seeds(usual);
  const firings = Array.from({ length: count }, (_, i) => compareLooks(first + i, family));
  // Clones soon make a world too large.
  const enough = family === "rewriting" ? 5 : 10;
  if (count >= usual) expect(firings.filter((compared) => compared >= enough).length).toBeGreaterThan(count / 3);
});
