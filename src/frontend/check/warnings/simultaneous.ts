// Warnings about firings that a stepped schedule puts at one instant.
import type { Schema } from "../../../algebra/csets/schema.ts";
import { isRemoved } from "../../../model/cloning.ts";
import type { Diagnostic } from "../../../model/errors.ts";
import { atomRef, fieldOf } from "../../../model/expressions.ts";
import type { Model, Rule } from "../../../model/model.ts";
import { show } from "../../../model/text/show.ts";
import { fixedDelay, withinStep } from "../../../model/timers.ts";
import { MatchFacts } from "../analysis/facts.ts";
import { patternReads, sameColumn } from "../analysis/reads.ts";
import { clockPattern } from "../analysis/shapes.ts";
import { TIES_MEND, undecidedTies } from "../analysis/ties.ts";

/** Whether a firing of `rule` may drop a clock of `other`, by what it deletes, sets or creates. */
export function mayDisable(rule: Rule, other: Rule, schema: Schema): boolean {
  const clock = clockPattern(other);
  const forbidden = clock.conditions.flatMap((c) =>
    c.kind === "apply" && c.op === "not" && c.args[0].kind === "aggregate" ? c.args[0].pattern.atoms : [],
  );
  const deleted = clockPattern(rule).atoms.filter((atom) => isRemoved(rule, atom));
  const reads = patternReads(clock, schema);
  return (
    deleted.some((gone) => clock.atoms.some(({ object }) => object === gone.object)) ||
    rule.assignments.some(({ target, op }) => op === "=" && reads.some((read) => sameColumn(read, target))) ||
    rule.creations.some(({ atom }) => forbidden.some(({ object }) => object === atom.object))
  );
}

/** The attributes that a rule requires of its agent, by field. */
function agentValues({ pattern }: Rule, schema: Schema): unknown[] {
  const [agent] = pattern.atoms;
  if (!agent) return [];
  const facts = new MatchFacts(pattern, schema);
  return schema.objects[agent.object].fields.map((_, field) => {
    const stated = facts.stated(fieldOf(schema, atomRef(agent), field));
    return stated?.kind === "constant" ? stated.value : undefined;
  });
}

/** Each rule with a delay, and the first earlier one that one agent may await at the same time, and only one can win. */
function races(rules: readonly Rule[], { schema, schedule }: Model): [Rule, Rule][] {
  const delayed = rules.filter(
    ({ timer }) => timer.kind !== "rate" && !withinStep(fixedDelay(timer) ?? Infinity, schedule.step),
  );
  const values = delayed.map((rule) => agentValues(rule, schema));
  return delayed.flatMap((rule, i): [Rule, Rule][] => {
    const rival = delayed.find(
      (other, j) =>
        j < i &&
        other.pattern.atoms[0]?.object === rule.pattern.atoms[0]?.object &&
        values[i].every((value, field) => value === undefined || (values[j][field] ?? value) === value) &&
        (mayDisable(rule, other, schema) || mayDisable(other, rule, schema)),
    );
    return rival ? [[rival, rule]] : [];
  });
}

export function* simultaneousWarnings(model: Model): Iterable<Diagnostic> {
  const { schedule, schema } = model;
  if (schedule.update === "events") return;
  const byRule = schedule.mode === "by_rule";
  for (const phase of schedule.phases) {
    const rules = phase.rules.map((index) => model.rules[index]);
    const synchronous = (phase.update ?? schedule.update) === "synchronous";
    if (synchronous) {
      const rounds = byRule ? rules.map((rule) => [rule]) : [rules];
      for (const { rule, quantity } of rounds.flatMap((round) => undecidedTies(round, schema))) {
        yield {
          place: rule.place,
          message: `all firings of rule ${rule.name} in one round see the same ${show(model, quantity)}, so together they may change it by more than its condition allows`,
          mend: TIES_MEND,
        };
      }
    }
    if (!byRule && !synchronous) continue;
    const [regime, judge] = byRule
      ? ["mode by_rule", "the order of the rules"]
      : ["update synchronous", "the conflict policy"];
    for (const [first, second] of races(rules, model)) {
      yield {
        place: second.place,
        message: `the delays of rules ${first.name} and ${second.name} race, and under "${regime}" ${judge} decides between two that end in one step, not which ends first`,
        mend: 'for the earlier to win, use "update events" or turns under "mode by_agent"; a shorter step makes it rarer',
      };
    }
  }
}
