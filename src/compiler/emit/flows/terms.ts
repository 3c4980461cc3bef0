// The code of one flow: a function that lists its matches, and one that adds up their terms.

import { objectOf } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Flow } from "../../../model/model.ts";
import { findSwitches } from "../../../runtime/integrators/pulses.ts";
import { IntList, RealList } from "../../../runtime/structures/arrays.ts";
import { Buckets } from "../../../runtime/structures/buckets.ts";
import { type Change, type Gathering, planFlow, quantityOf } from "../../plan/flows/flows.ts";
import { isGlobal } from "../../plan/matching/terms.ts";
import { emitHazard } from "../clocks/rate-bounds.ts";
import type { Context } from "../context.ts";
import { nameOf } from "../emitter.ts";
import { attempt, curveOf, Expressions } from "../expressions.ts";
import { block, type Code, mentions } from "../js/code.ts";
import { eachMatch } from "../matching/search.ts";

/** The text of a flow's `Terms`, and for each of its changes the list of the slots that it changes. `rates` names the array for each quantity. */
export function emitTerms({ g }: Context, flow: Flow, rates: ReadonlyMap<string, string>) {
  const { unit, planner } = g;
  const subject = { name: `flow ${flow.name}`, place: flow.place };
  planner.subject = subject;
  const plan = g.layout.once(flow, () => planFlow(planner, flow, new Set(rates.keys())));
  const { roots, listed, hoisted, scattered, gatherings } = plan;
  const scope = new Expressions(g, "plain");
  // One root in a table that never grows has few enough matches for arrays that stay, which are read faster.
  const isBounded = roots.length === 1 && !g.layout.tables[roots[0].object].grows;
  const room = isBounded ? `${g.table(roots[0].object)}.capacity` : "0";
  const create = (prefix: string, type: unknown) => unit.bind(prefix, `new ${unit.constant(type)}(${room})`);
  const open = (array: string) => {
    const name = isBounded ? unit.bind("items", array) : unit.fresh("items");
    return { name, code: !isBounded && `const ${name} = ${array};` };
  };
  const listFor = (i: number) => create("listed", listed[i].value.type.kind === "part" ? IntList : RealList);
  const lists = listed.map((_, i) => listFor(i));
  const targets = [...scattered, ...gatherings.flatMap((each) => each.changes)].map(({ target, part }) => ({
    target,
    list: part === undefined ? create("listed", IntList) : lists[part],
  }));

  const rateOf = ({ target }: Change) => rates.get(quantityOf(target));
  const readBy = (terms: Code) => [...listed.keys()].filter((i) => mentions(terms, nameOf(listed[i].variable)));
  /** A loop over `m` that names these listed values, each from a list of its own. */
  const overMatches = (head: string, read: readonly number[], from: readonly string[], terms: Code) => {
    const arrays = from.map((list) => open(`${list}.items`));
    const names = read.map(
      (i, k) =>
        `const ${nameOf(listed[i].variable)} = ${arrays[k].name}[m]${listed[i].value.type.kind === "bool" ? " !== 0" : ""};`,
    );
    return { before: arrays.map(({ code }) => code), loop: block(head, names, terms) };
  };
  const scatter = () => {
    const terms = g.guard(subject, roots, () =>
      scattered.map((change) => {
        const { target, part = 0, by } = change;
        return `${rateOf(change)}[${target.kind === "var" ? target.index : nameOf(listed[part].variable)}] += ${scope.value(by)};`;
      }),
    );
    const read = readBy(terms);
    const { before, loop } = overMatches(
      "for (let m = 0; m < n; m++)",
      read,
      read.map((i) => lists[i]),
      terms,
    );
    return [before, loop];
  };
  const gather = ({ part, common, changes }: Gathering) => {
    const buckets = create("buckets", Buckets);
    const x = nameOf(listed[part].variable);
    const terms = g.guard(subject, roots, () => changes.map(({ by }, c) => `sum${c} += ${scope.value(by)};`));
    const read = readBy(terms).filter((i) => i !== part);
    const sorted = read.map(listFor);
    const sort = [
      `${buckets}.sort(${lists[part]}, ${g.table(objectOf(listed[part].value))}.top);`,
      read.map((i, k) => `${buckets}.arrange(${lists[i]}, ${sorted[k]});`),
    ];
    const [slots, ends] = [open(`${buckets}.slots`), open(`${buckets}.ends`)];
    const { before, loop } = overMatches(`for (const end = ${ends.name}[bucket]; m < end; m++)`, read, sorted, terms);
    const eachBucket = block(
      `for (let bucket = 0, m = 0, size = ${buckets}.size; bucket < size; bucket++)`,
      `const ${x} = ${slots.name}[bucket];`,
      common.map(({ variable, value }) => `const ${nameOf(variable)} = ${scope.value(value)};`),
      changes.map((_, c) => `let sum${c} = 0;`),
      loop,
      changes.map((change, c) => `${rateOf(change)}[${x}] += sum${c};`),
    );
    return { sort, add: [before, slots.code, ends.code, eachBucket] };
  };
  const gathered = gatherings.map(gather);

  const listing = () => [
    "let n = 0;",
    lists.map((list) => `${list}.size = 0;`),
    eachMatch(scope, plan.search, [
      roots.length > 1 &&
        block(
          `if (n === ${LIMITS.matches})`,
          g.fault(`it has more than ${LIMITS.matches.toLocaleString("en")} matches`),
        ),
      listed.map(({ value }, i) => `${lists[i]}.push(${scope.number(value)});`),
      "n++;",
    ]),
    targets.map(
      ({ target, list }) => target.kind === "var" && `${list}.size = 0; if (n > 0) ${list}.push(${target.index});`,
    ),
    gathered.map(({ sort }) => sort),
    "return n;",
  ];
  const list = unit.define(unit.fresh("listFlow"), [], g.guard(subject, [], listing));

  const once = g.guard(subject, [], () =>
    hoisted.map(({ variable, value, safe }) => {
      const assignment = () => `${nameOf(variable)} = ${scope.value(value)};`;
      return safe ? assignment() : attempt(g, nameOf(variable), () => scope.value(value));
    }),
  );
  const add = unit.define(
    unit.fresh("addFlow"),
    ["n"],
    hoisted.map(({ variable }) => `let ${nameOf(variable)} = 0;`),
    once,
    scattered.length > 0 && scatter(),
    gathered.map(({ add }) => add),
  );
  const finds = plan.switches.map((expr) => {
    if (expr.kind === "series")
      return `for (const time of ${curveOf(g, expr.series)}.rows(from, to)) times.push(time);`;
    const find = `${unit.constant(findSwitches)}(${emitHazard(scope, expr)("0")}, from, to, times);`;
    const bindRoots = roots.map((root, i) => `const ${nameOf(root)} = ${lists[i]}.items[m];`);
    return isGlobal(expr) ? find : block("for (let m = 0; m < n; m++)", bindRoots, find);
  });
  const switches = unit.define(unit.fresh("switches"), ["n", "from", "to", "times"], finds);
  return { terms: `{ fixed: ${plan.fixed}, list: ${list}, add: ${add}, switches: ${switches} }`, targets };
}
