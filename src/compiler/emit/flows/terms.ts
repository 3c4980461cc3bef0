// The code of flows over many parts. Each has a function that lists its matches, and one that adds up their terms.
import { mayFail, type Quantity, quantityOf } from "../../../model/effects.ts";
import { objectOf } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import { LIMITS } from "../../../model/limits.ts";
import { findSwitches } from "../../../runtime/flows/pulses.ts";
import type { Table } from "../../../runtime/store.ts";
import { IntList, RealList } from "../../../runtime/structures/arrays.ts";
import { Buckets } from "../../../runtime/structures/buckets.ts";
import type { FlowPlan, FlowTerm, Gathering } from "../../plan/flows/flows.ts";
import type { RoughTerms } from "../../plan/flows/roughness.ts";
import type { ProgramPlan } from "../../plan/plan.ts";
import { refOf } from "../../plan/storage/storage.ts";
import { isGlobal, partition, variablesIn } from "../../plan/terms.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, define, type Js, js, when } from "../js/code.ts";
import { eachMatch } from "../matching/join.ts";
import { timeFunction } from "../time-functions.ts";
import { findRows, searchRoughness, testRoughness } from "./roughness.ts";

/** A flow's `Terms`, and for each of its changes the list of the slots that it changes. `rates` names the array for each quantity. */
function emitTerms(emitter: Emitter, flow: FlowPlan, rates: ReadonlyMap<string, Js>, exact: boolean) {
  const { module } = emitter;
  const { subject, roots, listed, hoisted, scattered, gatherings } = flow;
  const present = new Expressions(emitter);
  const scope = exact ? new Expressions(emitter, { trial: new Set(rates.keys()) }) : present;
  // One root in a table that never grows has few enough matches for arrays that stay, which are read faster.
  const isBounded = roots.length === 1 && !emitter.plan.tables[roots[0].object].grows;
  const create = (stem: string, type: unknown) =>
    module.bind(
      stem,
      js`new ${module.constant(type)}(${isBounded ? js`${emitter.table(roots[0].object)}.capacity` : 0})`,
    );
  const open = (array: Js) => {
    const name = isBounded ? module.bind("items", array) : module.fresh("items");
    return { name, code: !isBounded && define(name, array) };
  };
  const listFor = (i: number) => create("listed", listed[i].value.type.kind === "part" ? IntList : RealList);
  const lists = listed.map((_, i) => listFor(i));
  const targets = [...scattered, ...gatherings.flatMap((each) => each.changes)].map(({ target, part }) => ({
    target,
    list: part === undefined ? create("listed", IntList) : lists[part],
  }));

  const rateOf = ({ target }: FlowTerm) => rates.get(quantityOf(target)) as Js;
  /** The places in `listed` of what these terms read or change, or an error would name. */
  const readBy = (terms: readonly FlowTerm[]) => {
    const ids = new Set([
      ...variablesIn(terms.map(({ by }) => by)),
      ...(terms.some(({ by }) => mayFail(by)) ? roots : []).map(({ id }) => id),
    ]);
    return [...listed.keys()].filter((i) => ids.has(listed[i].variable.id) || terms.some(({ part }) => part === i));
  };
  /** A loop over `m` that names these listed values, each from a list of its own. */
  const overMatches = (
    head: Js,
    read: readonly number[],
    from: readonly Js[],
    terms: readonly FlowTerm[],
    body: Code,
  ) => {
    const arrays = from.map((list) => open(js`${list}.items`));
    const names = read.map(
      (i, k) =>
        js`const ${nameOf(listed[i].variable)} = ${arrays[k].name}[m]${listed[i].value.type.kind === "bool" ? " !== 0" : ""};`,
    );
    return {
      before: arrays.map(({ code }) => code),
      loop: block(head, names, terms.some(({ by }) => mayFail(by)) ? emitter.guard(subject, roots, body) : body),
    };
  };
  const scatter = () => {
    const add = scattered.map(
      (term) =>
        js`${rateOf(term)}[${term.target.kind === "var" ? term.target.index : nameOf(listed[term.part ?? 0].variable)}] += ${scope.value(term.by)};`,
    );
    const read = readBy(scattered);
    return Object.values(
      overMatches(
        "for (let m = 0; m < n; m++)",
        read,
        read.map((i) => lists[i]),
        scattered,
        add,
      ),
    );
  };
  const gather = ({ part, common, changes }: Gathering) => {
    const buckets = create("buckets", Buckets);
    const x = nameOf(listed[part].variable);
    const read = readBy(changes).filter((i) => i !== part);
    const sorted = read.map(listFor);
    const sort = [
      js`${buckets}.sort(${lists[part]}, ${emitter.table(objectOf(listed[part].value))}.top);`,
      read.map((i, k) => js`${buckets}.arrange(${lists[i]}, ${sorted[k]});`),
    ];
    const [slots, ends] = [open(js`${buckets}.slots`), open(js`${buckets}.ends`)];
    const add = changes.map(({ by }, c) => js`${`sum${c}`} += ${scope.value(by)};`);
    const { before, loop } = overMatches(
      js`for (const end = ${ends.name}[bucket]; m < end; m++)`,
      read,
      sorted,
      changes,
      add,
    );
    const eachBucket = block(
      js`for (let bucket = 0, m = 0, size = ${buckets}.size; bucket < size; bucket++)`,
      js`const ${x} = ${slots.name}[bucket];`,
      scope.defineAll(common),
      changes.map((_, c) => `let sum${c} = 0;`),
      loop,
      changes.map((change, c) => js`${rateOf(change)}[${x}] += ${`sum${c}`};`),
    );
    return { sort, add: [before, slots.code, ends.code, eachBucket] };
  };
  const gathered = gatherings.map(gather);

  const tooMany =
    roots.length > 1 &&
    when(js`n === ${LIMITS.matches}`, emitter.fault(`it has more than ${LIMITS.matches.toLocaleString("en")} matches`));
  const listing = [
    "let n = 0;",
    lists.map((list) => js`${list}.size = 0;`),
    eachMatch(present, flow.join, [
      tooMany,
      listed.map(({ value }, i) => js`${lists[i]}.push(${present.number(value)});`),
      "n++;",
    ]),
    targets.map(
      ({ target, list }) => target.kind === "var" && js`${list}.size = 0; if (n > 0) ${list}.push(${target.index});`,
    ),
    gathered.map(({ sort }) => sort),
    "return n;",
  ];
  const list = module.define("listFlow", [], emitter.guard(subject, [], listing));
  const once = hoisted.map(({ variable, value }) => [
    js`let ${nameOf(variable)} = 0;`,
    scope.attempt(nameOf(variable), value),
  ]);
  const add = module.define(
    "addFlow",
    ["n"],
    once,
    scattered.length > 0 && scatter(),
    gathered.map(({ add }) => add),
  );
  const eachListed = (body: Code) =>
    block(
      "for (let m = 0; m < n; m++)",
      roots.map((root, i) => js`const ${nameOf(root)} = ${lists[i]}.items[m];`),
      body,
    );
  const finds = flow.switches.map((expr) => {
    const find =
      findRows(present, expr) || js`${module.call(findSwitches, timeFunction(present, expr), "from", "to", "times")};`;
    return isGlobal(expr) ? find : eachListed(find);
  });
  const findRough = (rough: RoughTerms) => {
    const [shared, own] = partition(rough.suspects, isGlobal);
    return [
      rough.series.map((expr) => findRows(present, expr)),
      rough.changes.length > 0 && [
        "const started = 0;",
        testRoughness(present, "allRough", shared),
        own.length === 0 && "if (!allRough) return;",
        eachListed([testRoughness(present, "isRough", own, "allRough"), searchRoughness(present, "isRough", rough)]),
      ],
    ];
  };
  const switches = module.define("switches", ["n", "from", "to", "times"], flow.rough ? findRough(flow.rough) : finds);
  return { terms: js`{ fixed: ${`${flow.fixed}`}, list: ${list}, add: ${add}, switches: ${switches} }`, targets };
}

/** The `flows` and `quantities` of a `FlowVector`. `more` gives a quantity's other properties. */
export function emitVector(
  emitter: Emitter,
  flows: readonly FlowPlan[],
  quantities: readonly Quantity[],
  { exact = false, more }: { exact?: boolean; more(quantity: Quantity): Js },
): Js[] {
  const { module } = emitter;
  const ratesFor = (quantity: Quantity) =>
    quantity.kind === "var"
      ? module.bind("rates", js`new Float64Array(${quantity.index + 1})`)
      : module.bind("rates", js`new Float64Array(M.tables[${quantity.object}].capacity)`, quantity.object);
  const rates = new Map(quantities.map((quantity) => [quantityOf(quantity), ratesFor(quantity)]));
  const emitted = flows.map((flow) => emitTerms(emitter, flow, rates, exact));
  const targets = groupBy(
    emitted.flatMap((flow) => flow.targets),
    ({ target }) => quantityOf(target),
  );
  const columns = [...rates].map(([key, array], i) => {
    const quantity = quantities[i];
    const column = quantity.kind === "var" ? "V" : emitter.column(refOf(quantity));
    return js`{ column: () => ${column}, rates: () => ${array}, targets: [${(targets.get(key) ?? []).map(({ list }) => list)}], ${more(quantity)} }`;
  });
  return [js`flows: [${emitted.map(({ terms }) => terms)}]`, js`quantities: [${columns}]`];
}

/** A flowing value in the model's own terms. */
export function valueName(
  { schema, vars }: ProgramPlan,
  quantity: Quantity,
  tables: readonly Table[],
  slot: number,
): string {
  if (quantity.kind === "var") return vars[quantity.index];
  const { name, fields } = schema.objects[quantity.object];
  return `${fields[quantity.field].name} of ${name} ${tables[quantity.object].births[slot]}`;
}
