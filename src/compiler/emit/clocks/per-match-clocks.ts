// Rates of which each match keeps its own clock: because they follow its `elapsed` or its own function of time,
// or because each agent has its own random stream.

import { readsClock } from "../../../model/expressions.ts";
import { checkedRate, Window } from "../../../runtime/scheduling/thinning.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import type { Basics, Clocks } from "../../plan/clocks/plan.ts";
import { readsElapsed } from "../../plan/clocks/rate-terms.ts";
import { tallied } from "../../tally.ts";
import { type Context, charge, nextStream, subjectOf } from "../context.ts";
import { Expressions } from "../expressions.ts";
import { type Inspection, inspectSlots } from "../inspection.ts";
import { block, type Code } from "../js/code.ts";
import { bindRoots, emitMatches } from "../matching/matches.ts";
import { fire } from "./firing.ts";
import type { Field } from "./race.ts";
import { emitHazard } from "./rate-bounds.ts";

/** How a match's next time is chosen, with its roots named. */
interface Sampler {
  readonly start: Code;
  readonly update: Code;
  /** At that time: statements that return unless the clock rings. */
  readonly screen: Code;
  readonly rate: string;
}

export function emitHazards(
  context: Context,
  plan: Basics,
  { set, rate }: Extract<Clocks, { kind: "hazards" }>,
  wakes: Field,
): Inspection {
  const { g, writes } = context;
  const { unit, now } = g;
  const { index } = plan;
  const scope = new Expressions(g, "maintained");
  const heap = unit.structure("clocks", () => new Heap(), set.table);
  const column = (prefix: string) => `${unit.column(prefix, set.table, Float64Array)}[slot]`;
  const started = column("started");
  const stream = nextStream(context, index, set.roots[0]);
  const { stale } = wakes;
  const subject = subjectOf(plan.rule);

  const thinned = (): Sampler => {
    const hazard = emitHazard(scope, rate)(started);
    const window = unit.structure("window", () => new Window());
    const [bound, width] = [column("bound"), column("width")];
    const firstWidth = unit.real();
    const open = () => [
      g.mayThrow(`${window}.open(${hazard}, ${now}, width, 1);`),
      stream,
      `const time = ${now} + R.exponential() / ${window}.bound;`,
      // A bound of 0 marks the end of a window, where there is no candidate.
      `${bound} = time < ${window}.end ? ${window}.bound : 0;`,
      `${width} = ${window}.width;`,
      `${heap}.set(slot, time < ${window}.end ? time : ${window}.end);`,
      stale,
    ];
    const next = unit.define(
      `next${index}`,
      ["slot", "width"],
      bindRoots(g, set),
      g.guard(subject, plan.rooted.roots, open),
    );
    return {
      start: [`${next}(slot, 2 * ${firstWidth} || 1);`, `${firstWidth} = ${width};`],
      update: `${next}(slot, ${width});`,
      screen: [
        stream,
        g.guard(subject, plan.rooted.roots, () =>
          block(
            `if (${bound} === 0 || R.uniform() * ${bound} >= ${g.risky(checkedRate, `${hazard}.at(${now})`)})`,
            `if (${bound} !== 0) ${tallied(index, "nulls")}++;`,
            `return ${next}(slot, 2 * ${width});`,
          ),
        ),
      ],
      rate: `${hazard}.at(${now})`,
    };
  };

  // One exponential is spent at whatever the rate is, so that a change of rate takes no new draw.
  const spent = (): Sampler => {
    const [left, held] = [column("left"), column("rate")];
    const set = () => [
      `${started} = ${now};`,
      `${held} = ${g.risky(checkedRate, scope.value(rate))};`,
      `${heap}.set(slot, ${held} > 0 ? ${now} + ${left} / ${held} : Infinity);`,
      stale,
    ];
    return {
      start: [stream, `${left} = R.exponential();`, set()],
      update: block(
        `if (${scope.value(rate)} !== ${held})`,
        `${left} = Math.max(0, ${left} - ${held} * (${now} - ${started}));`,
        set(),
      ),
      screen: [],
      rate: held,
    };
  };

  const sampler = readsClock(rate) ? thinned() : spent();
  const has = `${heap}.position[slot] !== 0`;
  const leave = [`${heap}.remove(slot);`, stale];
  const risky = (code: Code) => () => [g.mayThrow(""), code];
  emitMatches(writes, set, {
    has,
    enter: risky([`${started} = ${now};`, sampler.start]),
    update: risky(sampler.update),
    leave,
  });
  const wake = unit.define(
    `wake${index}`,
    [],
    charge(context, index),
    `const slot = ${heap}.slots[1];`,
    bindRoots(g, set),
    sampler.screen,
    leave,
    fire(context, plan),
    writes.triggers.touch(set.watcher, "slot"),
  );
  wakes.add(`${heap}.times[1]`, `${wake}();`);
  const ages = readsElapsed(rate);
  const fields = [`clock.rate = ${sampler.rate};`, ages && `clock.started = ${started};`];
  const restore = ages && [`${started} = clock.started ?? ${started};`, sampler.update];
  return { ...inspectSlots(context, plan, set, has, fields, restore), held: `${heap}.size` };
}
