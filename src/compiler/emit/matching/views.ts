// The functions that keep views and memos up to date.
import { mayFail } from "../../../model/effects.ts";
import { Envelopes } from "../../../runtime/scheduling/envelopes.ts";
import { type Fold, NEUTRAL } from "../../../runtime/structures/fold-tree.ts";
import { multiplySigns, Signs, signOf } from "../../../runtime/structures/signs.ts";
import type { MaterializedView, Memo } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions, memoCell } from "../expressions.ts";
import { and, assign, block, type Code, define, type Js, js, named, run, when } from "../js/code.ts";
import { bagOf, structureOf } from "../storage/structures.ts";
import { timeFunction } from "../time-functions.ts";
import { allOf, eachMatch } from "./join.ts";
import type { Triggers } from "./triggers.ts";

export const signsOf = ({ module }: Emitter, { id, table, total }: MaterializedView): Js =>
  module.once(`signs ${id}`, () =>
    module.structure("signs", () => new Signs(), table, "kind" in total ? undefined : total.table),
  );

export const envelopesOf = ({ module }: Emitter, { id, table }: MaterializedView): Js =>
  module.once(`envelopes ${id}`, () => module.structure("envelopes", () => new Envelopes(), table));

/**
 * What a rate's view keeps beside its weights. `weigh` turns the steady factors in `weight` into the magnitude that
 * is held, `admit` follows once the member is in under its `key`, and `drop` as it leaves.
 */
function boundsAndSigns(
  scope: Expressions,
  view: MaterializedView,
  changed: Code,
): Record<"weigh" | "admit" | "drop", Code> {
  const { emitter } = scope;
  const { module } = emitter;
  const { id, envelope, signs } = view;
  const x = nameOf(view.root);
  // The rule's sampler defines this, to hear that the earliest end of a window may have moved.
  const moved = run(named("windowsMoved", id));
  const sign = signs?.reduce(
    (product, { view, at }) =>
      module.call(multiplySigns, product, js`${signsOf(emitter, emitter.view(view))}.of(${scope.value(at)})`),
    module.call(signOf, "weight"),
  );
  const setSign = (to: Js) => {
    const set = js`${signsOf(emitter, view)}.set(${view.key ? "key" : 0}, ${x}, ${to})`;
    return block(js`if (${set})`, changed);
  };
  return {
    weigh: [
      envelope && [
        js`weight *= ${envelopesOf(emitter, view)}.open(${x}, ${timeFunction(scope, envelope)}, ${emitter.now});`,
        moved,
      ],
      sign && [define("sign", sign), "weight = Math.abs(weight);"],
    ],
    admit: sign && setSign("sign"),
    drop: sign && setSign(0),
  };
}

/** Statements that put a view's root in and take it out, given its `key` and its `weight`. `changed` follows each. */
function membership(scope: Expressions, view: MaterializedView, changed: Code): Code[] {
  const { emitter } = scope;
  const { relay, fold = "sum" } = view;
  const held = structureOf(emitter, view);
  const x = nameOf(view.root);
  const pair = (...moves: Code[]) => moves.map((move) => [move, changed]);
  switch (view.structure) {
    case "table":
      return pair([], []);
    case "count":
      return pair(js`${held}++;`, js`${held}--;`);
    case "bag":
    case "unindexed bag":
      return pair(bagOf(emitter, view).add(x), bagOf(emitter, view).remove(x));
    case "best tree":
      // NaN goes to the top, where a draw meets it and reports it.
      return pair(js`${held}.set(${x}, weight === weight ? weight : Infinity);`, js`${held}.remove(${x});`);
    case "sum tree":
    case "fold tree":
      return pair(js`${held}.set(${x}, weight);`, js`${held}.set(${x}, ${NEUTRAL[fold as Fold]});`);
    case "groups":
    case "weighted groups":
      return pair(js`${held}.add(key, ${x}${view.weight ? ", weight" : ""});`, js`${held}.remove(key, ${x});`);
    case "counts": {
      if (!relay) return pair(js`${held}[key]++;`, js`${held}[key]--;`);
      const spread = eachMatch(scope, { ...relay.edges, rule: view.subject.rule }, (inner) => [
        define("key", inner.value(relay.key)),
        js`${held}[key] += change;`,
        changed,
      ]);
      const name = emitter.module.define("relay", [x, "change"], spread);
      return [run(name, x, 1), run(name, x, -1)];
    }
  }
}

export function emitView(emitter: Emitter, triggers: Triggers, view: MaterializedView): void {
  const { module } = emitter;
  const { id, root, table, conditions, weight, total, structure, fold = "sum" } = view;
  const scope = new Expressions(emitter);
  const held = structureOf(emitter, view);
  const x = nameOf(root);
  const changed = "kind" in total ? triggers.changedGlobal(total.index) : triggers.changed(total, "key");
  const [add, remove] = membership(scope, view, changed);
  const verb = (stem: string, ...body: Code[]) => run(module.define(named(stem, id), [x], body), x);
  const key = view.key && define("key", scope.value(view.key));
  const beside = boundsAndSigns(scope, view, changed);
  const weigh = weight && [
    "let weight = 0;",
    scope.attempt("weight", weight),
    beside.weigh,
    !view.fold && "if (!(weight >= 0 && weight < Infinity)) weight = NaN;",
  ];
  const holds = allOf(scope, conditions);
  if (view.upkeep === "eager") {
    verb("enter", when(holds, verb("enterSurely", key, weigh, add)));
    verb("leave", when(holds, verb("leaveSurely", key, remove)));
    return;
  }

  const drop = run(named("drop", id), x);
  const close = view.envelope && [js`${envelopesOf(emitter, view)}.close(${x});`, run(named("windowsMoved", id))];
  const recheck = js`if (${and([emitter.alive(table, x), holds])}) ${named("admit", id)}(${x}); else ${drop}`;
  verb("recheck", conditions.some(mayFail) ? emitter.guard(view.subject, [root], recheck) : recheck);
  if (structure === "sum tree" || structure === "fold tree") {
    verb("admit", weigh, when(js`${held}.get(${x}) !== weight`, add), beside.admit);
    verb("drop", when(js`${held}.get(${x}) !== ${NEUTRAL[fold as Fold]}`, remove), beside.drop, close);
  } else if (structure === "best tree") {
    verb("admit", weigh, add);
    verb("drop", when(js`${held}.has(${x})`, remove));
  } else {
    // A part's record is 0 while it is out, and else its key. A bag's own index serves as that.
    const record =
      structure === "bag"
        ? bagOf(emitter, view).placeOf(x)
        : js`${module.column(key ? "keyOf" : "member", table, key ? Int32Array : Uint8Array)}[${x}]`;
    const note = (value: string) => structure !== "bag" && assign(record, value);
    const reweigh =
      weight && block(js`else if (${held}.weights[${x}] !== weight)`, js`${held}.set(key, ${x}, weight);`, changed);
    // Leaving the old key closes the part's window, so it comes before weighing opens one.
    if (key)
      verb(
        "admit",
        key,
        define("enters", js`key !== ${record}`),
        when("enters", drop),
        weigh,
        block("if (enters)", note("key"), add),
        reweigh,
        beside.admit,
      );
    else verb("admit", when(js`${record} === 0`, note("1"), add));
    verb("drop", define("key", record), when("key !== 0", note("0"), remove, beside.drop, close));
  }
}

export function emitMemo(emitter: Emitter, triggers: Triggers, { id, value, index }: Memo): void {
  const { module } = emitter;
  const cell = memoCell(emitter, id);
  const compute = module.define(named("memo", id), [], js`return ${new Expressions(emitter).number(value)};`);
  const update = when(js`value !== ${cell}`, assign(cell, "value"), triggers.changedGlobal(index));
  module.define(named("recheck", id), [], "let value = NaN;", js`try { value = ${compute}(); } catch {}`, update);
}
