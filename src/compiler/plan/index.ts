// From a checked model to its plan.
import { linksInto } from "../../algebra/csets/schema.ts";
import type { Expr, Model, Rule } from "../../model/model.ts";
import { hasExactFlows, isContinuous } from "../../model/timers.ts";
import { placeOf } from "../tally.ts";
import { planBlock, planBuilders } from "./blocks.ts";
import { FEW_CHANNELS, planClocks } from "./clocks/clocks.ts";
import { contendedResources } from "./clocks/contention.ts";
import { drawnRoots, productsOf } from "./clocks/direct-method.ts";
import { orderingAtoms, type PlanOptions, planFiring, planHead, planPriority, type RuleHead } from "./firing.ts";
import { markFlowing } from "./flows/continuous.ts";
import { planExactFlows } from "./flows/exact.ts";
import { planFlowSystem } from "./flows/flows.ts";
import { newPlanner } from "./lowering.ts";
import { planJoin } from "./matching/join.ts";
import { nodesOf } from "./matching/product.ts";
import { planRoots } from "./matching/roots.ts";
import type { Subject } from "./matching/watchers.ts";
import { planSharedSearches } from "./passes/shared-searches.ts";
import { planTurns, regimeOf } from "./passes/turns.ts";
import { type DynamicsPlan, type Plan, type ProgramPlan, type RulePlan, walk } from "./plan.ts";
import type { Planner } from "./planner.ts";
import { deletionMutations } from "./rewrite.ts";
import { changesOf, onlyBuilt } from "./storage/changes.ts";
import { Layout } from "./storage/layout.ts";
import { fieldAt, refOf } from "./storage/storage.ts";
import { chooseStructures } from "./storage/structures.ts";

function planBlocks(planner: Planner, isInit: boolean) {
  const own = [...planner.layout.model.blocks.entries()].filter(([, { kind }]) => (kind === "init") === isInit);
  const blocks = own.map(([index, block]) => planBlock(planner, block, index));
  return {
    blocks,
    built: planBuilders(
      planner,
      own.map(([, block]) => block),
    ),
  };
}

/** Adds what deletions and hand-overs need, and settles what depends on all the rest. */
function finish(
  planner: Planner,
  options: PlanOptions,
  raced: readonly number[] = [],
): Omit<ProgramPlan, "blocks" | "built"> {
  const { layout, watchers } = planner;
  const { model, tables, globals, grids, space } = layout;
  for (const table of model.schema.objects.keys()) {
    for (const link of linksInto(model.schema, table).map(refOf)) {
      const field = fieldAt(layout, link);
      if (tables[table].cascades) planner.rewrites.push({ mutations: deletionMutations(layout, link.table) });
      if (tables[table].cascades || (field.kind === "stored" && field.unique && field.handedOver))
        layout.follow(layout.reverse(link));
    }
  }
  chooseStructures(planner, raced);
  const { schema, schedule } = model;
  return {
    schema,
    vars: model.vars.map(({ name }) => name),
    schedule,
    options,
    tables,
    globals,
    grids,
    space,
    watchers,
  };
}

function planCounting({ planner, clock }: RuleHead) {
  const { roots, conditions } = planRoots(planner, clock, "observed");
  return planJoin(
    planner,
    roots,
    conditions.map((condition) => planner.lower(condition, "observed")),
    "observed",
  );
}

function planDynamics(planner: Planner, options: PlanOptions): { dynamics: DynamicsPlan; tallySize: number } {
  const { layout } = planner;
  const { model } = layout;
  const { update, phases } = model.schedule;
  const timers = model.rules.map(({ timer }) => timer);
  const manyRates = update === "events" && timers.filter(({ kind }) => kind === "rate").length > FEW_CHANNELS;
  if (manyRates) planner.strategies.add("many rules");
  const exactFlows = hasExactFlows(model) ? planExactFlows(planner) : [];
  const regimes = new Map(phases.flatMap((phase) => phase.rules.map((rule) => [rule, regimeOf(phase, update)])));
  const planRule = (rule: Rule, index: number) => {
    const head = planHead(planner.about({ name: `rule ${rule.name}`, place: rule.place, rule: index }), rule, options);
    const regime = update === "events" ? undefined : regimes.get(index);
    const clocks = regime ? planTurns(head, regime) : planClocks(head, manyRates);
    const canTie = clocks.kind === "delays" || regime === "synchronous";
    return { head, clocks, inRounds: canTie && rule.ties !== "in_turn", inTurn: canTie && rule.ties === "in_turn" };
  };
  let tallySize = placeOf(model.rules.length, "fired");
  const drafts = model.rules.map(planRule);
  const rules = drafts.map(({ head, clocks, inRounds, inTurn }, index): RulePlan => {
    const obstacles = tallySize;
    tallySize += head.completion?.obstacles.length ?? 0;
    return {
      ...{
        index,
        subject: head.planner.subject,
        atoms: head.rule.pattern.atoms,
        basis: head.clock.atoms.length,
        clocks,
        obstacles,
      },
      firing: planFiring(head, inRounds, clocks.kind === "direct method" ? drawnRoots(clocks) : undefined),
      inTurn: inTurn ? { priority: planPriority(head) } : undefined,
      ordering: inRounds ? orderingAtoms(planner, head.rule, options) : undefined,
    };
  });
  const claimants = rules.map(({ firing }, index) => ({
    rooted: drafts[index].head.rooted,
    claims: firing.rewrite.claims,
  }));
  const systems =
    update === "events" ? [exactFlows.length > 0 ? [] : [...model.flows.keys()]] : phases.map(({ flows }) => flows);
  const flows = systems.map((members) =>
    planFlowSystem(
      planner,
      members.map((flow) => model.flows[flow]),
    ),
  );
  const blocks = planBlocks(planner, false);

  // What only looks on is planned last, so that it cannot reorder what the dynamics keep.
  const counted = rules.map((rule) =>
    options.log || options.profile ? { ...rule, counting: planCounting(drafts[rule.index].head) } : rule,
  );
  const measure = (subject: Subject, value: Expr) => ({
    subject,
    value: planner.about(subject).lower(value, "observed"),
  });
  const observables = model.observables.map(({ name, place, value }) =>
    measure({ name: `observable ${name}`, place }, value),
  );
  const invariants = model.invariants.map(({ place, condition }) =>
    measure({ name: "this invariant", place }, condition),
  );
  const products = rules.flatMap(({ clocks }) => (clocks.kind === "direct method" ? productsOf(clocks) : []));
  const dynamics = {
    ...finish(
      planner,
      options,
      nodesOf(products.flatMap(({ trees }) => trees)).map(({ view }) => view),
    ),
    ...blocks,
    ...{ rules: counted, resources: contendedResources(layout, claimants), flows, exactFlows, observables, invariants },
    sharedSearches: planSharedSearches(
      layout,
      model.schedule,
      rules.map(({ clocks, firing }) => ({ turns: clocks.kind === "turns" ? clocks : undefined, firing })),
    ),
    origins:
      update === "events" &&
      (exactFlows.length > 0 || timers.some(isContinuous)) &&
      timers.some((timer) => timer.kind !== "immediate" && !isContinuous(timer)),
  };
  return { dynamics, tallySize };
}

export function planModel(model: Model, options: PlanOptions = {}): Plan {
  const [first, planner] = (["setup", "dynamics"] as const).map((stage) =>
    newPlanner(
      new Layout(stage === "dynamics" && hasExactFlows(model) ? markFlowing(model) : model, changesOf(model, stage)),
    ),
  );
  const setup = { ...planBlocks(first, true), ...finish(first, {}) };
  const plan = {
    setup,
    ...planDynamics(planner, { ...options }),
    onlyBuilt: onlyBuilt(model),
    strategies: [...planner.strategies],
  };
  walk(plan, Object.freeze);
  return plan;
}
