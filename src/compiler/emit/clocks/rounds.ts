// The code of rounds: each firing is prepared on the state at the start, and those that are accepted commit together.
import { CLAIM_MODES } from "../../../runtime/scheduling/claims.ts";
import { Round, type RoundRule } from "../../../runtime/scheduling/round.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { placeOf } from "../../tally.ts";
import { nameOf } from "../emitter.ts";
import { around, block, type Code, define, dispatch, type Js, js, named, run, uses, when } from "../js/code.ts";
import { commit } from "../rewrite/commit.ts";
import { batchOf } from "../rewrite/evaluation.ts";
import { eachClaimed } from "../rewrite/links.ts";
import { mergeAll } from "../storage/merges.ts";
import { attemptFiring, countFiring } from "./firing.ts";
import { charge, type SamplerContext } from "./sampler.ts";
import { lineOf } from "./ties.ts";

const claimsOf = ({ resources }: DynamicsPlan, { firing }: RulePlan) =>
  firing.rewrite.claims.filter(({ resource }) => resources.includes(resource));

const mayCascade = ({ firing: { rewrite } }: RulePlan) => rewrite.cascades && rewrite.deletions.length > 0;

function roundOf({ emitter: { module, plan } }: SamplerContext) {
  return module.once("round", () => {
    const shapes: RoundRule[] = plan.rules.map(() => ({ width: 0, births: 0, claims: false, creates: false }));
    return {
      shapes,
      round: module.structure("round", () => new Round(plan.schedule.conflict, shapes, plan.resources.length)),
    };
  });
}

/** A statement that adds a firing to the round, once its clock's roots are named. It also defines how the rule commits. */
export function prepareFiring(context: SamplerContext, rule: RulePlan): Js {
  const { emitter, writes } = context;
  const { module, plan } = emitter;
  const { index, firing, ordering = [] } = rule;
  const { round, shapes } = roundOf(context);
  return attemptFiring(context, rule, named("prepare", index), (rewrite, scope) => {
    const records = module.bind("records", js`${round}.records[${index}]`);
    const claims = claimsOf(plan, rule);
    const entries = claims
      .filter(({ mode }) => mode === "record")
      .map(({ index, resource }) => ({ write: index, resource: plan.resources.indexOf(resource) }));
    const recorded = (write: number) =>
      entries.flatMap((entry) => (entry.write === write ? [js`${round}.recorded[${entry.resource}]`] : []))[0];
    const creates = firing.rewrite.creations.length > 0;
    const births = (emitter.logs || creates || claims.length > 0 ? ordering : []).map((atom) =>
      emitter.birth(atom.object, nameOf(atom)),
    );
    const header = claims.length > 0 ? [...births, firing.priority ? "priority" : 0] : births;
    const locals = [...rewrite.locals.values()];
    const record = [...header, ...locals.map(({ name }) => name)];
    const width = Math.max(1, record.length);
    shapes[index] = { width, births: births.length, claims: claims.length > 0, creates };

    const eachFiring = (stem: string, ...body: Code[]) => {
      const loads = locals.map(
        ({ name, isInteger }, i) =>
          uses(body, name) && js`const ${name} = data[at + ${header.length + i}]${isInteger ? " | 0" : ""};`,
      );
      const head = js`for (let at = 0, { items: data, size: end } = ${records}; at < end; at += ${width})`;
      module.define(named(stem, index), [], charge(emitter, index), block(head, loads, body));
    };
    eachFiring(
      "commit",
      emitter.logs && "const born = [];",
      emitter.guard(rule.subject, [], commit(rewrite, { logged: emitter.logs, recorded })),
      countFiring(context, rule, js`Array.from(data.subarray(at, at + ${births.length}))`),
    );
    const deleted = firing.rewrite.deletions.map(({ atom }) => [atom.object, nameOf(atom), false] as const);
    if (deleted.length > 0)
      eachFiring(
        "delete",
        deleted.map((each) => writes.remove(...each)),
      );
    if (mayCascade(rule))
      eachFiring(
        "cascade",
        deleted.map((each) => writes.cascade(...each)),
      );
    return [
      firing.priority && [
        define("priority", scope.value(firing.priority)),
        when("priority !== priority", emitter.fault("its priority is NaN")),
      ],
      js`const at = ${records}.claim(${width}), data = ${records}.items;`,
      js`if (at === 0) ${round}.active.push(${index});`,
      record.map((value, i) => js`data[at + ${i}] = ${value};`),
      claims.length > 0 && js`const firing = ${round}.contend(${index}, at);`,
      entries.map(({ write, resource }) => js`${round}.record(firing, ${resource}, ${rewrite.valueOf(write)});`),
      claims.map((claim) =>
        eachClaimed(
          rewrite,
          claim,
          (slot) =>
            js`${round}.claims.add(firing, ${plan.resources.indexOf(claim.resource)}, ${slot}, ${CLAIM_MODES[claim.mode]});`,
        ),
      ),
    ];
  });
}

/** A statement that commits the firings that have been prepared. `settle` must follow. */
export function commitRound(context: SamplerContext): Js {
  const { emitter } = context;
  const { module, plan } = emitter;
  const { round, shapes } = roundOf(context);
  const rules = plan.rules.filter(({ ordering }) => ordering);
  const eachActive = (stem: string, those: readonly RulePlan[]) =>
    around(
      js`for (let i = 0; i < ${round}.active.size; i++)`,
      dispatch(
        js`${round}.active.items[i]`,
        those.map(({ index }) => [index, run(named(stem, index))]),
      ),
    );
  const body = () => {
    const lose = module.define(
      "lose",
      ["rule", "data", "at", "clash"],
      js`T[${placeOf(0, "conflict")} + ${placeOf(1, "conflict") - placeOf(0, "conflict")} * rule]++;`,
      "if (clash >= 0) H.clashed(rule, clash);",
      emitter.logs &&
        js`H.rejected(rule, "conflict", Array.from(data.subarray(at, at + ${module.constant(shapes)}[rule].births)));`,
    );
    return [
      plan.schedule.streams === "per_agent" && "H.selectShared();",
      js`${round}.resolve(R, ${lose});`,
      eachActive("commit", rules),
      eachActive(
        "delete",
        rules.filter(({ firing }) => firing.rewrite.deletions.length > 0),
      ),
      rules.some(({ firing }) => firing.rewrite.merges.length > 0) && mergeAll(context.writes),
      eachActive("cascade", rules.filter(mayCascade)),
      js`${round}.clear();`,
      plan.rules.some(({ inTurn }) => inTurn) && js`${lineOf(emitter)}.order("${plan.schedule.conflict}", R);`,
      rules.some(({ firing }) => firing.rewrite.creations.some(({ count }) => count)) &&
        js`${batchOf(emitter)}.size = 0;`,
    ];
  };
  return run(module.shared(named("commitRound"), [], body));
}
