// The bounds of counters.
import type { Declaration } from "../../model/syntax.ts";
import { chain, int, not, place, type Section } from "../build.ts";
import type { Encoding } from "./encoding.ts";
import { type SiteRewrite, sameSite } from "./graph.ts";
import { AgentVariables } from "./patterns.ts";
import { exists } from "./syntax.ts";

/** For each counter that these rewrites raise: the run ends, and fails, when it passes its maximum. */
export function counterLimits(encoding: Encoding, rewrites: readonly SiteRewrite[]): Section {
  const raised = rewrites.flatMap(({ left, changes }) =>
    changes.filter(({ agent, type, value }) => {
      if (!type.counter || agent >= left.agents.length || Number(value) < 0) return false;
      const tests = left.tests
        .filter((test) => test.kind === "counter")
        .filter((test) => sameSite(test, { agent, type }));
      const most = Math.min(...tests.filter(({ op }) => op !== ">=").map((test) => test.value));
      return most + Number(value) > type.counter.max;
    }),
  );
  const declarations = [...new Set(raised.map(({ type }) => type))].flatMap((type): Declaration[] => {
    const agents = [encoding.typeNamed(type.agent)];
    const variables = new AgentVariables(encoding, agents);
    const above = chain(">", variables.value({ agent: 0, type }), int(type.counter?.max ?? 0));
    const passed = exists(variables.matched({ agents, bonds: [], tests: [] }), [above]);
    return [
      { kind: "when", value: passed, body: [{ kind: "stop", place }], place },
      { kind: "invariant", value: not(passed), place },
    ];
  });
  return { comment: "The run fails when a counter passes its maximum.", declarations };
}
