import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { Random } from "../../src/random/random.ts";
import { initialise } from "../../src/reference/blocks.ts";
import { observe } from "../../src/reference/observe.ts";
import { round } from "../../src/reference/round.ts";
import { enabled } from "../../src/reference/rules.ts";

/** A model after its `init`. */
export function world(text: string, seed = 1) {
  const model = check(parse(text, "test.rules"));
  const scope = initialise(model, new Random(seed));
  const clocks = (state = scope.state) =>
    model.rules.flatMap((rule, index) =>
      enabled(rule, { ...scope, state }).map((matched) => ({ rule: index, matched })),
    );
  return {
    model,
    scope,
    enabled: (rule = 0) => enabled(model.rules[rule], scope),
    observe: (state = scope.state) => observe(model, { ...scope, state }),
    /** Rings every clock at once. */
    round: (state = scope.state) => round(model, clocks(state), { ...scope, state }),
  };
}
