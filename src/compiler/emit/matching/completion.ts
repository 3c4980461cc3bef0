// Completes a match of a rule's basis.

import { atomRef } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type { Completion } from "../../plan/matching/completion.ts";
import type { Step } from "../../plan/matching/search.ts";
import { nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, mentions } from "../js/code.ts";
import { hopsOf, Projections } from "./projections.ts";
import { eachMatch, type Reader, tryDraws } from "./search.ts";

/** Statements that find one completion and go on with `then`, or else run `none`, which must not fall through. */
export function complete(
  scope: Expressions,
  { rooted, search, choice, drawable, weighted }: Completion,
  none: Code,
  then: (scope: Expressions) => Code,
): Code {
  const { g } = scope;
  const [label, seen, top] = ["complete", "seen", "top"].map((prefix) => g.unit.fresh(prefix));
  // Often only the far end of an edge is wanted, which its row gives with no look at the edge.
  const projections = new Projections(g, hopsOf(search.steps));
  const rest = then(new Expressions(g, scope.mode, { projections }));
  const kept = [
    ...rooted.roots.filter((root) => mentions(rest, nameOf(root))).map((target) => ({ target, link: atomRef(target) })),
    ...projections.links,
  ].map(({ target, link }) => ({ name: nameOf(target), link, chosen: g.unit.fresh("chosen") }));
  const take = (read: Reader) => kept.map(({ chosen, link }) => `${chosen} = ${read(link)};`);
  const preference = (value: string) => [
    `const value = ${value};`,
    block("if (value !== value)", g.fault("prefer gives NaN")),
  ];
  const consider = (read: Reader): Code => {
    const takeUniformly = block(`if (++${seen} === 1 || R.uniform() * ${seen} < 1)`, take(read));
    if (!choice) return takeUniformly;
    if (choice.kind === "prefer") {
      return [
        preference(read(choice.value)),
        `if (value > ${top}) { ${top} = value; ${seen} = 0; }`,
        block(`if (value === ${top})`, takeUniformly),
      ];
    }
    return [
      `const value = ${read(choice.value)};`,
      block(
        "if (!(value >= 0 && value < Infinity))",
        g.fault("a weight must be finite and not negative, and this one is {}", "value"),
      ),
      block(`if (value > 0 && R.uniform() * (${seen} += value) < value)`, take(read)),
    ];
  };
  const drawn = (read: Reader) => [
    choice?.kind === "prefer" && preference(read(choice.value)),
    take(read),
    `break ${label};`,
  ];
  return [
    kept.map(({ chosen }) => `let ${chosen} = 0;`),
    block(
      `${label}:`,
      drawable && tryDraws(scope, search, drawn, weighted),
      `let ${seen} = 0, ${top} = -Infinity;`,
      eachMatch(scope, search, consider),
      block(`if (${seen} === 0)`, none),
    ),
    kept.map(({ name, chosen }) => `const ${name} = ${chosen};`),
    rest,
  ];
}

/** The tests that a completion must pass, in order: that an atom has a candidate, or that a condition holds. */
export function hurdlesOf({ search: { before, steps, after } }: Completion): (Expr | Step)[] {
  return [...before, ...steps.flatMap((step) => [step, ...step.conditions]), ...after];
}

/** Statements that set `far` to the number of hurdles that the best candidate clears. */
export function farthest(scope: Expressions, completion: Completion, far: string): Code {
  const clear = (inner: Code, hurdle: Expr | Step, index: number): Code => {
    const body = [`if (${far} <= ${index}) ${far} = ${index + 1};`, inner];
    if (!("access" in hurdle)) return block(`if (${scope.value(hurdle)})`, body);
    return eachMatch(scope, { before: [], steps: [{ ...hurdle, conditions: [] }], after: [] }, body);
  };
  return [`let ${far} = 0;`, hurdlesOf(completion).reduceRight(clear, [])];
}
