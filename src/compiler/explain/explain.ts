// Each rule's span and plan, in the model's own terms.

import { children, readsClock } from "../../model/expressions.ts";
import type { Atom, Expr, Flow, Model, Rule } from "../../model/model.ts";
import { show, showAtom, showTimer } from "../../model/show.ts";
import type { Compiled } from "../compile.ts";
import type { Clocks, RulePlan } from "../plan/clocks/plan.ts";
import { type FlowPlan, planFlow } from "../plan/flows/flows.ts";
import type { Completion } from "../plan/matching/completion.ts";
import { type MatchSet, overRoots } from "../plan/matching/matches.ts";
import type { Node } from "../plan/matching/product.ts";
import { thresholdOf } from "../plan/matching/reads.ts";
import type { Search } from "../plan/matching/search.ts";
import type { View } from "../plan/matching/watchers.ts";
import type { TurnPlan } from "../plan/passes/turns.ts";
import type { Planner } from "../plan/planner.ts";
import { costsOf, tableName } from "./costs.ts";

type Line = readonly [label: string, text: string | false | undefined];

const listOf = (items: readonly string[]) => items.join(", ") || "(empty)";

function spanLines(model: Model, rule: Rule): Line[] {
  const { atoms, conditions, overlap } = rule.pattern;
  const text = (expr: Expr | undefined) => expr && show(model, expr);
  const kept = atoms.filter(({ id }) => !rule.deleted.includes(id));
  const setOn = (atom: Atom) =>
    rule.assignments.flatMap(({ target, op, value }) =>
      op === "=" && target.kind === "field" && target.of.kind === "variable" && target.of.id === atom.id
        ? [{ field: target.field, value, target }]
        : [],
    );
  // I forgets what the rule sets, and R states it anew.
  const unchanged = (atom: Atom) =>
    atom.fields.filter(
      ({ field }) =>
        !rule.assignments.some(
          ({ target }) =>
            target.kind === "field" &&
            target.field === field &&
            target.of.kind === "variable" &&
            target.of.id === atom.id,
        ),
    );
  const inSpan = new Set<Expr>(kept.flatMap(setOn).map(({ target }) => target));
  const created = rule.creations.map(
    ({ count, atom }) => `${count ? `${text(count)} of ` : ""}${showAtom(model, atom)}`,
  );
  return [
    ["L", listOf(atoms.map((atom) => showAtom(model, atom))) + (overlap ? "  (may overlap)" : "")],
    ["I", listOf(kept.map((atom) => showAtom(model, { ...atom, fields: unchanged(atom) })))],
    [
      "R",
      listOf([
        ...kept.map((atom) => showAtom(model, { ...atom, fields: [...unchanged(atom), ...setOn(atom)] })),
        ...created,
      ]),
    ],
    ...conditions.map((condition): Line => ["when", text(condition)]),
    ...rule.lets.map(({ variable, value }): Line => ["let", `${variable.name} = ${text(value)}`]),
    ...rule.assignments.map(
      ({ target, op, value }): Line => ["set", !inSpan.has(target) && `${text(target)} ${op} ${text(value)}`],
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
    ["timer", showTimer(model, rule.timer)],
  ];
}

class Plans {
  private readonly planner: Planner;

  constructor(planner: Planner) {
    this.planner = planner;
  }

  lines(plan: RulePlan | TurnPlan): Line[] {
    const { rooted, clock, completion } = "turn" in plan ? { ...plan, rooted: plan.own.rooted } : plan;
    const determined = clock.atoms.filter(({ id }) => rooted.paths.has(id)).map((atom) => this.name(atom));
    const roots = "turn" in plan ? [...clock.atoms.slice(0, 1), ...rooted.roots] : rooted.roots;
    const rate = plan.rule.timer.kind === "rate" && "clocks" in plan ? [overRoots(rooted, plan.rule.timer.rate)] : [];
    const counters = new Set(
      [...rooted.conditions, ...rate].flatMap((c) => this.counters(this.planner.lower(c, "maintained"))),
    );
    return [
      [
        "roots",
        listOf(roots.map((atom) => this.name(atom))) +
          (determined.length > 0 ? `; links give ${listOf(determined)}` : ""),
      ],
      ...[...counters].map((text): Line => ["keeps", text]),
      ["keeps", this.crosses(plan.rule) && "its roots in the order of their thresholds"],
      ...("turn" in plan ? this.turn(plan) : this.clocks(plan.clocks)),
      ["completion", completion && this.completion(completion)],
    ];
  }

  flow(flow: Flow): Line[] {
    const { layout } = this.planner;
    const { model } = layout;
    const { search, fixed } = layout.once<FlowPlan>(flow, () => planFlow(this.planner, flow, new Set()));
    return [
      ["keep", listOf(flow.pattern.atoms.map((atom) => showAtom(model, atom)))],
      ...flow.pattern.conditions.map((condition): Line => ["when", show(model, condition)]),
      ...flow.changes.map(({ target, by }): Line => ["change", `${show(model, target)} by ${show(model, by)}`]),
      ["matches", `listed ${fixed ? "once" : "at each step"}: ${this.search(search)}`],
    ];
  }

  private crosses({ place }: Rule): boolean {
    return this.planner.watchers.some(({ subject, reads }) => subject.place === place && reads.some(thresholdOf));
  }

  private name({ name, object }: Atom): string {
    return name || tableName(this.planner.layout, object);
  }

  private counter({ table: members, total, fold, relay }: View): string {
    const table = relay?.link.table ?? members;
    const { layout } = this.planner;
    const where = "kind" in total ? "" : ` on each ${tableName(layout, total.table)}`;
    return `a ${fold ? `${fold} over` : "counter of"} ${tableName(layout, table)} parts${where}`;
  }

  private counters(expr: Expr): string[] {
    const { layout } = this.planner;
    const plan =
      expr.kind === "var"
        ? layout.globals[expr.index]
        : expr.kind === "field" && layout.plan({ table: expr.object, field: expr.field });
    const own = plan && plan.kind === "total" ? [this.counter(plan.view)] : [];
    const searched =
      expr.kind === "aggregate"
        ? [`no counter for a ${expr.op}, which searches ${this.search(this.planner.searchOf(expr.pattern))}`]
        : [];
    return [...own, ...searched, ...children(expr).flatMap((child) => this.counters(child))];
  }

  private search({ steps }: Search): string {
    const ways = { scan: "by a scan", bag: "in a bag", hop: "along a link", lookup: "by a key" };
    return steps.map(({ atom, access }) => `${this.name(atom)} ${ways[access.kind]}`).join(", then ") || "nothing";
  }

  private completion({ search, drawable, weighted }: Completion): string {
    if (search.steps.length === 0) return "given by links";
    return `${weighted ? `drawn by ${weighted.fold ? "preference" : "weight"}` : drawable ? "drawn, and listed after a few misses" : "listed"}: ${this.search(search)}`;
  }

  private tree({ atom, view, children: arms }: Node): string {
    const holder = `${view.weight ? "a sum tree" : "a bag"} of ${this.name(atom)}`;
    return arms.length === 0 ? holder : `${holder}, each with ${arms.map((arm) => this.tree(arm)).join(" and ")}`;
  }

  private set({ listing }: MatchSet): Line {
    return ["matches", listing ? "listed in a table of tuples" : "one slot for each root"];
  }

  private clocks(clocks: Clocks): Line[] {
    switch (clocks.kind) {
      case "raced": {
        const [first] = clocks.terms;
        const nulls = "product" in first ? first.product.residual.length : 0;
        const counted = (trees: readonly Node[]) =>
          trees.map((tree) => this.tree(tree)).join(", times ") || "there is one";
        return [
          ...clocks.terms.map(
            (term, i): Line =>
              "set" in term
                ? this.set(term.set)
                : [i === 0 ? "matches" : "plus", `counted: ${counted(term.product.trees)}`],
          ),
          ["null events", nulls > 0 && `${nulls} condition${nulls > 1 ? "s are" : " is"} tested on each draw`],
          ["clocks", `one rate for the rule${clocks.rebounder ? ", thinned as it follows time" : ""}`],
          [
            "hoisted",
            clocks.terms.some(({ scale }) => scale.kind !== "constant") && "what reads no atom scales the total",
          ],
        ];
      }
      case "hazards":
        return [this.set(clocks.set), ["clocks", `a heap${readsClock(clocks.rate) ? ", thinned for each match" : ""}`]];
      case "delays":
        return [this.set(clocks.set), ["clocks", clocks.fixed === undefined ? "a heap" : "a first-in first-out queue"]];
      case "immediate":
        return [this.set(clocks.set), ["clocks", "none: it fires at once"]];
    }
  }

  private turn({ turn, own }: TurnPlan): Line[] {
    const counted = turn.kind === "rate" && turn.counted;
    const found =
      own.search.steps.length === 0 ? "tested" : counted ? "counted" : `searched (${this.search(own.search)})`;
    const kept =
      turn.kind === "delays"
        ? "a due time for each match"
        : turn.kind === "rate" && turn.set
          ? "a start time for each match"
          : "none kept";
    return [
      ["matches", `${found} at the agent's turn`],
      ["clocks", kept],
    ];
  }
}

export function explainPlans(compiled: Compiled): string {
  const { planner } = compiled;
  const { model } = planner.layout;
  const plans = new Plans(planner);
  const costs = costsOf(compiled);
  const format = (lines: readonly Line[]) =>
    lines.flatMap(([label, text]) => (text ? [`  ${label.padEnd(11)} ${text}`] : []));
  const rules = compiled.plans.map((plan) => {
    const slow = costs[plan.index].map(({ message, mend }): Line => ["slow", `${message} (${mend})`]);
    return [
      `rule ${plan.rule.name}`,
      ...format(spanLines(model, plan.rule)),
      "  --",
      ...format([...plans.lines(plan), ...slow]),
    ].join("\n");
  });
  const flows = model.flows.map((flow) => [`flow ${flow.name}`, ...format(plans.flow(flow))].join("\n"));
  return [`update ${model.schedule.update}`, ...rules, ...flows].join("\n\n");
}
