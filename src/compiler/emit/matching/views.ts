// The functions that keep views and memos up to date.

import { atomRef } from "../../../model/expressions.ts";
import { NEUTRAL } from "../../../runtime/structures/fold-tree.ts";
import type { Memo, View } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { attempt, Expressions, memoCell } from "../expressions.ts";
import { and, block, type Code, numeral, when } from "../js/code.ts";
import { holderOf, recordOf } from "../storage/holders.ts";
import { allOf, eachMatch } from "./search.ts";
import type { Triggers } from "./triggers.ts";

const neutralOf = ({ fold = "sum" }: View) => numeral(fold === "best" ? 0 : NEUTRAL[fold]);

/** Statements that put a view's root in or take it out, given its `key` and its `weight`, and tell who reads the total. */
function moves(scope: Expressions, triggers: Triggers, view: View): { add: Code; remove: Code; changed: Code } {
  const { g } = scope;
  const { total, relay, root } = view;
  const holder = holderOf(g, view);
  const x = nameOf(root);
  const changed = "kind" in total ? triggers.changedGlobal(total.index) : triggers.changed(total, "key");
  const pair = (add: string, remove: string) => ({ add: [add, changed], remove: [remove, changed], changed });
  switch (holder.kind) {
    case "table":
      return pair("", "");
    case "count":
      return pair(`${holder.name}++;`, `${holder.name}--;`);
    case "bag":
    case "urn":
      return pair(`${holder.name}.add(${x});`, `${holder.name}.remove(${x});`);
    case "best":
      // NaN goes to the top, where a draw meets it and reports it.
      return pair(`${holder.name}.set(${x}, weight === weight ? weight : Infinity);`, `${holder.name}.remove(${x});`);
    case "tree":
    case "fold":
      return pair(`${holder.name}.set(${x}, weight);`, `${holder.name}.set(${x}, ${neutralOf(view)});`);
    case "groups":
    case "weighted groups":
      return pair(
        `${holder.name}.add(key, ${x}${view.weight ? ", weight" : ""});`,
        `${holder.name}.remove(key, ${x});`,
      );
    case "counts": {
      if (!relay) return pair(`${holder.name}[key]++;`, `${holder.name}[key]--;`);
      const access = { kind: "hop", from: atomRef(root), via: g.layout.reverse(relay.link) } as const;
      const search = {
        before: [],
        steps: [{ atom: relay.edge, access, conditions: [...relay.conditions] }],
        after: [],
      };
      const key = g.layout.read(atomRef(relay.edge), relay.key);
      const spread = eachMatch(scope, search, (value) => [
        `const key = ${value(key)};`,
        `${holder.name}[key] += change;`,
        changed,
      ]);
      const name = g.unit.define(`relay${view.id}`, [x, "change"], spread);
      return { add: `${name}(${x}, 1);`, remove: `${name}(${x}, -1);`, changed };
    }
  }
}

export function emitView(g: Emitter, triggers: Triggers, view: View): void {
  const scope = new Expressions(g, "maintained");
  const holder = holderOf(g, view);
  const x = nameOf(view.root);
  const { weight } = view;
  const { add, remove, changed } = moves(scope, triggers, view);
  const named = g.layout.tables[view.table].kind === "object" ? [view.root] : [];
  const define = (verb: string, body: () => Code) =>
    g.unit.define(`${verb}${view.id}`, [x], g.guard(view.subject, named, body));
  const key = view.key && `const key = ${scope.value(view.key)};`;
  const weigh = (): Code => {
    if (!weight) return [];
    if (view.fold) return `const weight = ${scope.value(weight)};`;
    const checked = "if (!(weight >= 0 && weight < Infinity)) weight = NaN;";
    return ["let weight = 0;", attempt(g, "weight", () => scope.value(weight)), checked];
  };
  if (view.eager) {
    const enter = define("enterSurely", () => [key, weigh(), add]);
    const leave = define("leaveSurely", () => [key, remove]);
    define("enter", () => when(allOf(scope, view.conditions), `${enter}(${x});`));
    define("leave", () => when(allOf(scope, view.conditions), `${leave}(${x});`));
    return;
  }

  const drop = `drop${view.id}(${x});`;
  define("look", () => {
    const isIn = and([g.alive(view.table, x), allOf(scope, view.conditions)]);
    return `if (${isIn}) admit${view.id}(${x}); else ${drop}`;
  });
  if (holder.kind === "tree" || holder.kind === "fold") {
    const held = `${holder.name}.get(${x})`;
    define("admit", () => [weigh(), block(`if (${held} !== weight)`, add)]);
    define("drop", () => block(`if (${held} !== ${neutralOf(view)})`, remove));
    return;
  }
  if (holder.kind === "best") {
    define("admit", () => [weigh(), add]);
    define("drop", () => block(`if (${holder.name}.has(${x}))`, remove));
    return;
  }
  const record = recordOf(g, view, x);
  // A bag keeps its own record.
  const note = (value: string) => holder.kind !== "bag" && `${record} = ${value};`;
  if (view.key) {
    const reweigh =
      holder.kind === "weighted groups" &&
      block(`else if (${holder.name}.weights[${x}] !== weight)`, `${holder.name}.set(key, ${x}, weight);`, changed);
    define("admit", () => [key, weigh(), block(`if (key !== ${record})`, drop, note("key"), add), reweigh]);
  } else define("admit", () => [block(`if (${record} === 0)`, note("1"), add)]);
  define("drop", () => [`const key = ${record};`, block("if (key !== 0)", note("0"), remove)]);
}

export function emitMemo(g: Emitter, triggers: Triggers, memo: Memo): void {
  const cell = memoCell(g, memo);
  const compute = g.unit.define(`memo${memo.id}`, [], `return ${new Expressions(g, "maintained").number(memo.value)};`);
  g.unit.define(
    `look${memo.id}`,
    [],
    "let value = NaN;",
    `try { value = ${compute}(); } catch {}`,
    block(`if (value !== ${cell})`, `${cell} = value;`, triggers.changedGlobal(memo.index)),
  );
}
