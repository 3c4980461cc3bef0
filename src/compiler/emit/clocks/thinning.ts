// What the direct method needs for a rate that follows time. Each such factor has a bound over a window: one window for
// a term's scale, and one for each part. Candidates come at the product of the bounds, and each factor then keeps a
// candidate with the ratio of its value to its bound. While the rule enumerates, one window bounds the total instead.
import { readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { shareOfBound, ThinningWindow, totalHazard } from "../../../runtime/scheduling/thinning.ts";
import type { DirectMethod } from "../../plan/clocks/direct-method.ts";
import type { Join } from "../../plan/matching/join-plan.ts";
import type { ProductNode } from "../../plan/matching/product.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { nameOf, tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, call, define, type Js, js, named, run, when } from "../js/code.ts";
import { eachMatch } from "../matching/join.ts";
import { envelopesOf } from "../matching/views.ts";
import { timeFunction } from "../time-functions.ts";
import type { TermCode } from "./candidates.ts";
import type { Channel } from "./channels.ts";
import { charge, type SamplerContext } from "./sampler.ts";

/** A bound is chosen anew when it rejects a candidate that it kept with a chance below this. */
const LOOSE = 0.5;

export interface Thinning {
  /** The signed bound of a term's scale, if that follows time. */
  boundOfScale(term: TermCode): Js | undefined;
  /** A bound on the total of all matches, from a new window. It fails if one has a bad rate. */
  boundOfAll(): Js;
  /** Statements that return unless the scale keeps a candidate. */
  thinScale(term: TermCode): Code;
  /** The same for the factors of its roots, once they are named. */
  thinRoots(term: TermCode): Code;
  /** The chances with which those keep it. */
  sharesOf(term: TermCode): Js[];
  /** For when something that a scale reads has changed. */
  readonly closeScales: Code;
  /** The ends of all windows. `wake` ends a sleep on `boundOfAll`. */
  wakeup(isAsleep: Js, wake: Code): Channel;
}

export function thinningOf(
  { emitter, channels, writes }: SamplerContext,
  { index, subject, firing }: RulePlan,
  { join, rate }: DirectMethod,
  terms: readonly TermCode[],
): Thinning {
  const { module, now } = emitter;
  const scope = new Expressions(emitter);
  const newWindow = () => module.structure("window", () => new ThinningWindow());
  const whole = newWindow();
  const scales = new Map(
    terms.filter(({ scale }) => readsClock(scale)).map((term) => [term, { window: newWindow(), isOpen: module.int() }]),
  );
  const views = [...new Set(terms.flatMap(({ bounded }) => bounded.map(({ view }) => emitter.view(view))))];
  for (const { id } of views) module.define(named("windowsMoved", id), [], channels.wakeups.invalidate(index));

  const close = (isOpen: Js) => [assign(isOpen, 0), channels.rates.invalidate(index)];
  const countNull = js`${tallied(index, "nulls")}++;`;
  const shareOf = ({ atom, view, timed }: ProductNode): Js => {
    const x = nameOf(atom);
    const body = () => [
      "let value = 0;",
      scope.attempt("value", timed as Expr),
      js`return ${envelopesOf(emitter, emitter.view(view))}.share(${x}, value);`,
    ];
    return call(
      module.once(timed, () => module.define("share", [x], body())),
      x,
    );
  };

  return {
    boundOfScale(term) {
      const { window, isOpen } = scales.get(term) ?? {};
      if (!window || !isOpen) return undefined;
      const open = [
        js`${window}.openSigned(${timeFunction(scope, term.scale)}, ${now}, 2 * ${window}.width, ${term.total});`,
        js`${isOpen} = ${window}.bound === ${window}.bound ? 1 : 0;`,
      ];
      return call(module.define("bound", [], when(js`${isOpen} === 0`, open), js`return ${window}.bound;`));
    },
    boundOfAll() {
      const body = () => {
        const visit = emitter.guard(subject, firing.roots, run("visit", timeFunction(scope, rate)));
        const each = module.define("eachHazard", ["visit"], eachMatch(scope, join as Join, visit));
        const open = js`${whole}.open(${module.call(totalHazard, each)}, ${now}, 2 * ${whole}.width, 1);`;
        return [emitter.guard(subject, [], open), js`return ${whole}.bound;`];
      };
      return call(module.shared(named("boundOfAll", index), [], body));
    },
    thinScale(term) {
      const { window, isOpen } = scales.get(term) ?? {};
      if (!window || !isOpen) return [];
      return [
        "let scale = 0;",
        scope.attempt("scale", term.scale),
        define("kept", module.call(shareOfBound, "scale", js`${window}.bound`)),
        when("R.uniform() >= kept", countNull, when(js`kept < ${LOOSE}`, close(isOpen)), "return;"),
      ];
    },
    thinRoots: ({ bounded }) =>
      bounded.map((node) => {
        const [x, view] = [nameOf(node.atom), emitter.view(node.view)];
        const tighten = [js`${envelopesOf(emitter, view)}.tighten(${x});`, writes.triggers.invalidate(view, x)];
        return block(
          "",
          define("kept", shareOf(node)),
          when("R.uniform() >= kept", countNull, when(js`kept < ${LOOSE}`, tighten), "return;"),
        );
      }),
    sharesOf: ({ bounded }) => bounded.map(shareOf),
    closeScales: [...scales.values()].map(({ isOpen }) => close(isOpen)),
    wakeup(isAsleep, wake) {
      const ends: [Js, Code][] = [
        [js`(${isAsleep} ? ${whole}.end : Infinity)`, wake],
        ...[...scales.values()].map(({ window, isOpen }): [Js, Code] => [
          js`(${isOpen} === 0 ? Infinity : ${window}.end)`,
          close(isOpen),
        ]),
        ...views.map((view): [Js, Code] => [
          js`${envelopesOf(emitter, view)}.ends.times[1]`,
          [js`const x = ${envelopesOf(emitter, view)}.expire();`, emitter.visit, writes.triggers.invalidate(view, "x")],
        ]),
      ];
      const renew = module.define(
        "renew",
        [],
        charge(emitter, index),
        ends.map(([end, act]) => block(js`while (${end} <= ${now})`, act)),
        channels.wakeups.invalidate(index),
      );
      return { next: js`Math.min(${ends.map(([end]) => end)})`, fire: run(renew) };
    },
  };
}
