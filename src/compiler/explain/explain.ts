// Each rule's span and plan, in the model's own terms.

import { atomOf, copiedObjects, isMergedAway } from "../../model/cloning.ts";
import { readsClock } from "../../model/expressions.ts";
import type { Atom, Expr, Flow, Model, Rule } from "../../model/model.ts";
import { show, showAtom, showTimer } from "../../model/text/show.ts";
import { showExceptions } from "../../model/text/show-legs.ts";
import { productsOf } from "../plan/clocks/direct-method.ts";
import type { CompletionPlan } from "../plan/matching/completion.ts";
import { type AccessPath, type Join, joinOf } from "../plan/matching/join-plan.ts";
import type { MatchSet } from "../plan/matching/matches.ts";
import { nodesOf, type ProductNode } from "../plan/matching/product.ts";
import { isView, type MaterializedView, rangeOf, type Subject } from "../plan/matching/watchers.ts";
import { type DynamicsPlan, type Plan, type RulePlan, walk } from "../plan/plan.ts";
import type { AggregateExpr } from "../plan/terms.ts";
import { ruleCosts, systemCosts, tableName, watchersOf } from "./costs.ts";

type ExplainLine = readonly [label: string, text: string | false | undefined];

const listOf = (items: readonly string[]) => items.join(", ") || "(empty)";

function spanLines(model: Model, rule: Rule): ExplainLine[] {
  const { atoms, conditions, overlap } = rule.pattern;
  const text = (expr: Expr | undefined) => expr && show(model, expr);
  const kept = atoms.filter(({ id }) => !rule.deleted.includes(id));
  const { clones = [], merges = [] } = rule;
  const named = (id: number) => atomOf(rule, id);
  const stays = (atom: Atom) => !isMergedAway(rule, atom);
  const writesTo = ({ id }: Atom) =>
    rule.assignments.flatMap(({ target, op, value }) =>
      target.kind === "field" && target.of.kind === "variable" && target.of.id === id
        ? [{ field: target.field, op, value, target }]
        : [],
    );
  const setOn = (atom: Atom) => writesTo(atom).filter(({ op }) => op === "=");
  // I forgets what the rule sets, and R states it anew.
  const unchanged = (atom: Atom) =>
    atom.fields.filter(({ field }) => !writesTo(atom).some((write) => write.field === field));
  const inSpan = new Set<Expr>(kept.flatMap(setOn).map(({ target }) => target));
  const created = rule.creations
    .filter(({ atom }) => stays(atom))
    .map(({ count, atom }) => `${count ? `${text(count)} of ` : ""}${showAtom(model, atom)}`);
  return [
    ["L", listOf(atoms.map((atom) => showAtom(model, atom))) + (overlap ? "  (may overlap)" : "")],
    [
      "I",
      listOf(
        [
          ...kept.map((atom) => ({ ...atom, fields: unchanged(atom) })),
          ...clones.map(({ as }) => ({ ...named(as), fields: [] })),
        ].map((atom) => showAtom(model, atom)),
      ),
    ],
    [
      "R",
      listOf([
        ...kept.filter(stays).map((atom) => showAtom(model, { ...atom, fields: [...unchanged(atom), ...setOn(atom)] })),
        ...created,
      ]),
    ],
    ...clones.map((clone): ExplainLine => {
      const copied = [...copiedObjects(model.schema, rule, clone)].map((object) => model.schema.objects[object].name);
      const copies = copied.length > 0 ? `, with copies of the ${copied.join(", ")} parts that lead to it` : "";
      return [
        "I → L",
        `${named(clone.as).name} ↦ ${named(clone.of).name}: a clone (SqPO)${copies}${showExceptions(model, clone)}`,
      ];
    }),
    ...merges.map(({ from, into }): ExplainLine => ["I → R", `${named(from).name} ↦ ${named(into).name}: a merge`]),
    ...conditions.map((condition): ExplainLine => ["when", text(condition)]),
    ...rule.lets.map(({ variable, value }): ExplainLine => ["let", `${variable.name} = ${text(value)}`]),
    ...rule.assignments.map(
      ({ target, op, value }): ExplainLine => ["set", !inSpan.has(target) && `${text(target)} ${op} ${text(value)}`],
    ),
    ["dangling", rule.dangling && `${rule.dangling} (${rule.dangling === "block" ? "DPO" : "SPO"})`],
    [
      "per",
      rule.basis !== undefined &&
        listOf(atoms.slice(0, rule.basis).map((atom) => showAtom(model, { ...atom, fields: [] }))),
    ],
    [rule.choice?.kind ?? "", text(rule.choice?.value)],
    ["chance", text(rule.chance)],
    ["priority", text(rule.priority)],
    ["ties", rule.ties],
    ["timer", showTimer(model, rule.timer)],
  ];
}

const ACCESS_PATHS: Record<AccessPath["kind"], string> = {
  scan: "by a scan",
  view: "in a bag",
  hop: "along a link",
  near: "nearby, in a grid",
  component: "within a component",
  lookup: "by a key",
};

const nameOf = (plan: DynamicsPlan, { name, object }: Atom) => name || tableName(plan, object);

const joinText = (plan: DynamicsPlan, { steps }: Join) =>
  steps.map(({ atom, access }) => `${nameOf(plan, atom)} ${ACCESS_PATHS[access.kind]}`).join(", then ") || "nothing";

function completionText(plan: DynamicsPlan, { join, drawable, certain, weighted, choice }: CompletionPlan): string {
  if (join.steps.length === 0) return "given by links";
  const drawn =
    weighted === undefined
      ? `drawn${certain ? "" : ", and listed after a few misses"}`
      : `drawn by ${choice?.kind === "prefer" ? "preference" : "weight"}`;
  return `${drawable ? drawn : "listed"}: ${joinText(plan, join)}`;
}

/** The counters and indexes that a rule's clocks read, and the aggregates that have none. */
function upkeepLines(plan: DynamicsPlan, { clocks }: RulePlan): ExplainLine[] {
  const watchers = watchersOf(plan, clocks);
  const nodes = clocks.kind === "direct method" ? productsOf(clocks).flatMap(({ trees }) => nodesOf(trees)) : [];
  const counters = watchers
    .filter(isView)
    .filter(({ id, structure }) => !structure.endsWith("bag") && !nodes.some(({ view }) => view === id));
  const texts = counters.map(({ table, total, fold, relay }) => {
    const where = "kind" in total ? "" : ` on each ${tableName(plan, total.table)}`;
    return `a ${fold ? `${fold} over` : "counter of"} ${tableName(plan, relay?.edges.steps[0].atom.object ?? table)} parts${where}`;
  });
  const matching = clocks.kind === "direct method" ? clocks.terms : clocks;
  // What a relay asks of its edges never changes.
  walk([matching, watchers.map((watcher) => ({ ...watcher, relay: undefined }))], (node) => {
    const expr = node as AggregateExpr;
    if (expr.kind === "aggregate" && expr.pattern.atoms.length > 0)
      texts.push(`no counter for ${expr.op}, which searches ${joinText(plan, joinOf(expr))}`);
  });
  if (watchers.some(({ reads }) => reads.some(rangeOf))) texts.push("its roots in the order of their thresholds");
  return [...new Set(texts)].map((text) => ["keeps", text]);
}

function clockLines(plan: DynamicsPlan, { clocks }: RulePlan): ExplainLine[] {
  const slots = ({ listing }: MatchSet): ExplainLine => [
    "matches",
    listing ? "listed in a table of tuples" : "one slot for each root",
  ];
  const tree = ({ atom, view, timed, children }: ProductNode): string => {
    const holder = `${(plan.watchers[view] as MaterializedView).weight ? "a sum tree" : "a bag"} of ${nameOf(plan, atom)}${timed ? " under a bound for each" : ""}`;
    return children.length === 0 ? holder : `${holder}, each with ${children.map(tree).join(" and ")}`;
  };
  switch (clocks.kind) {
    case "direct method": {
      const nulls = productsOf(clocks)[0]?.residual.length ?? 0;
      return [
        ...clocks.terms.map(
          (term, i): ExplainLine =>
            "set" in term
              ? slots(term.set)
              : [
                  i === 0 ? "matches" : "plus",
                  `counted: ${term.product.trees.map(tree).join(", times ") || "there is one"}`,
                ],
        ),
        ["null events", nulls > 0 && `${nulls} condition${nulls > 1 ? "s are" : " is"} tested on each draw`],
        ["clocks", `one rate for the rule${clocks.thinned ? ", thinned as it follows time" : ""}`],
        [
          "hoisted",
          clocks.terms.some(({ scale }) => scale.kind !== "constant") && "what reads no atom scales the total",
        ],
      ];
    }
    case "per match":
      return [slots(clocks.set), ["clocks", `a heap${readsClock(clocks.rate) ? ", thinned for each match" : ""}`]];
    case "delays":
      return [slots(clocks.set), ["clocks", clocks.fixed === undefined ? "a heap" : "a first-in first-out queue"]];
    case "immediate":
      return [slots(clocks.set), ["clocks", "none: it fires at once"]];
    case "turns": {
      const { timer, own } = clocks;
      const found =
        own.join.steps.length === 0
          ? "tested"
          : timer.kind === "rate" && timer.counted
            ? "counted"
            : `searched (${joinText(plan, own.join)})`;
      return [
        ["matches", `${found} at the agent's turn`],
        ["clocks", timer.set ? `a ${timer.kind === "rate" ? "start" : "due"} time for each match` : "none kept"],
      ];
    }
  }
}

function planLines(model: Model, plan: DynamicsPlan, rule: RulePlan): ExplainLine[] {
  const { clocks, firing } = rule;
  const basis = rule.atoms.slice(0, rule.basis);
  const roots = clocks.kind === "turns" ? [...basis.slice(0, 1), ...clocks.own.roots] : firing.roots;
  const determined = basis.filter(({ id }) => !roots.some((root) => root.id === id));
  const names = (atoms: readonly Atom[]) => listOf(atoms.map((atom) => nameOf(plan, atom)));
  return [
    ["roots", names(roots) + (determined.length > 0 ? `; links give ${names(determined)}` : "")],
    ...upkeepLines(plan, rule),
    ...clockLines(plan, rule),
    ["completion", firing.completion && completionText(plan, firing.completion)],
    ...ruleCosts(model, plan, rule).map(({ message, mend }): ExplainLine => ["slow", `${message} (${mend})`]),
  ];
}

function flowLines(model: Model, plan: DynamicsPlan, { name, pattern, changes }: Flow): ExplainLine[] {
  const isOwn = ({ subject }: { subject: Subject }) => subject.name === `flow ${name}`;
  const system = plan.exactFlows.find(({ flows }) => flows.some(isOwn));
  const listing = (system?.kind === "coupled" ? system.flows : plan.flows.flatMap(({ flows }) => flows)).find(isOwn);
  const values = system?.quantities.map((each) =>
    each.kind === "var"
      ? plan.vars[each.index]
      : `${tableName(plan, each.object)}.${plan.schema.objects[each.object].fields[each.field].name}`,
  );
  return [
    ["keep", listOf(pattern.atoms.map((atom) => showAtom(model, atom)))],
    ...pattern.conditions.map((condition): ExplainLine => ["when", show(model, condition)]),
    ...changes.map(({ target, by }): ExplainLine => ["change", `${show(model, target)} by ${show(model, by)}`]),
    ["matches", listing && `listed ${listing.fixed ? "once" : "at each step"}: ${joinText(plan, listing.join)}`],
    [
      "system",
      values &&
        `${listOf(values)}: ${system?.kind === "coupled" ? "all values step together" : "each part steps on its own"}`,
    ],
    ...(system ? systemCosts(model, plan, system) : []).map(
      ({ message, mend }): ExplainLine => ["slow", `${message} (${mend})`],
    ),
  ];
}

export function explainPlan(model: Model, { dynamics }: Plan): string {
  const format = (lines: readonly ExplainLine[]) =>
    lines.flatMap(([label, text]) => (text ? [`  ${label.padEnd(11)} ${text}`] : []));
  const rules = dynamics.rules.map((rule) => [
    rule.subject.name,
    ...format(spanLines(model, model.rules[rule.index])),
    "  --",
    ...format(planLines(model, dynamics, rule)),
  ]);
  const flows = model.flows.map((flow) => [`flow ${flow.name}`, ...format(flowLines(model, dynamics, flow))]);
  return [[`update ${model.schedule.update}`], ...rules, ...flows].map((lines) => lines.join("\n")).join("\n\n");
}
