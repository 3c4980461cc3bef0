// Rules and flows.
import { linksInto } from "../../../algebra/csets/schema.ts";
import type { Place } from "../../../model/errors.ts";
import {
  atomRef,
  contains,
  exists,
  freeVariables,
  isRandom,
  not,
  REAL,
  readsClock,
} from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Assignment, Expr, Flow, Pattern, Rule, Timer } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { withIncrements } from "../analysis/reads.ts";
import { withinLimits } from "../expressions/expand.ts";
import {
  conditions,
  type DeclaredAtom,
  declareAtom,
  declareAtoms,
  fieldName,
  matchedAtom,
  pattern,
  refuseConditions,
} from "../expressions/patterns.ts";
import { SITES, stateSite, timedSite } from "../expressions/sites.ts";
import { sortName } from "../expressions/types.ts";
import { abandon, refuse } from "../report.ts";
import type { CheckContext, NameScope } from "../scope.ts";
import { type Of, ofKind } from "../symbols.ts";
import { clone, declareClone, merges, type RuleAtoms, withMergesApart } from "./cloning.ts";
import { hazardRate, timer } from "./definitions.ts";
import { assignment, creation, storedFields, target, targetName } from "./effects.ts";
import { inContinuousTime } from "./schedule.ts";
import { type Span, span } from "./span.ts";

type ClauseList = readonly Syntax.Clause[];

function clauseConditions(clause: Syntax.Clause, scope: NameScope): Expr[] {
  if (clause.kind === "when") return conditions(clause.value, scope);
  if (!("pattern" in clause)) return [];
  if (clause.kind !== "require" && clause.kind !== "forbid") return conditions(clause.pattern.where, scope);
  const found = exists(pattern(clause.pattern, scope.inner()));
  return [withinLimits(clause.kind === "require" ? found : not(found), clause.place)];
}

function leftSide(declared: readonly DeclaredAtom[], clauses: ClauseList, scope: NameScope): Pattern {
  const [atoms, split] = scope.report.all(
    () => scope.report.each(declared, (atom) => matchedAtom(atom, scope)),
    () => scope.report.each(clauses, (clause) => clauseConditions(clause, scope)).flat(),
  );
  if (split.length > LIMITS.depth) refuseConditions(clauses[0].place);
  return { atoms, conditions: split, ...(ofKind(clauses, "overlap").length > 0 && { overlap: true }) };
}

/** The one clause of these kinds, if there is one. */
function single<K extends Syntax.Clause["kind"]>(
  clauses: ClauseList,
  scope: NameScope,
  ...kinds: K[]
): Of<Syntax.Clause, K> | undefined {
  const [first, second] = ofKind(clauses, ...kinds);
  if (second)
    scope.report.fault(second.place, `this rule already has "${first.kind}"`, "keep one of them, or write two rules");
  return first;
}

function effects(written: Span, declared: readonly DeclaredAtom[], clauses: ClauseList, outer: NameScope) {
  const scope = outer.inner(SITES.effect);
  const { report } = scope;
  const made = written.creations.map(({ atom }) => declareAtom(atom, scope, "new"));
  const atoms: RuleAtoms = {
    kept: declared.filter(({ syntax }) => !written.deleted.has(syntax)),
    gone: declared.filter(({ syntax }) => written.deleted.has(syntax)),
  };
  const copies = ofKind(clauses, "clone").map((clause) => declareClone(clause, atoms, scope));
  const restated = ([matched, syntax]: Span["changed"][number]): Assignment[] => {
    const { variable, object = abandon() } = declared[written.atoms.indexOf(matched)];
    const of = atomRef({ ...variable, object });
    return storedFields({ syntax, object }, scope).map(({ field, value }) => {
      const { type } = scope.schema.objects[object].fields[field];
      return { target: { kind: "field", type, of, object, field }, op: "=", value };
    });
  };
  const [lets, creations, changes, sets, cloned, merged] = report.all(
    () =>
      report.each(ofKind(clauses, "let"), ({ name, value: syntax }) => {
        const value = report.attempt(() => scope.expr(syntax));
        return { variable: scope.declare(name, value?.type), value: value ?? abandon() };
      }),
    () => report.each(written.creations, ({ count }, i) => creation(count, made[i], scope)),
    () => report.each(written.changed, restated).flat(),
    () =>
      report.each(
        ofKind(clauses, "set").flatMap((clause) => clause.assignments),
        (syntax) => assignment(syntax, scope),
      ),
    () => report.each(copies, (each) => clone(each ?? abandon(), scope)),
    () => {
      const kept = [...atoms.kept, ...copies.map((each) => each?.copy ?? abandon())];
      return merges(ofKind(clauses, "merge"), { ...atoms, kept }, scope);
    },
  );
  return {
    lets,
    creations: [...creations, ...cloned.map((each) => each.creation)],
    assignments: [...changes, ...sets],
    ...(cloned.length > 0 && { clones: cloned.map((each) => each.clone) }),
    ...(merged.length > 0 && { merges: merged }),
  };
}

/** When and how a rule fires: its timer, choice, chance and priority. */
function timing({ atoms, basis }: Span, clauses: ClauseList, name: Syntax.Name, scope: NameScope) {
  const number = (clause: Of<Syntax.Clause, "prefer" | "weight" | "chance" | "priority">, within: NameScope) =>
    within
      .inner((clause.kind === "chance" ? timedSite : stateSite)(`"${clause.kind}"`))
      .typed(clause.value, REAL, `"${clause.kind}"`);
  const ofBasis = scope.inner(SITES.timer);
  for (const { name: other } of atoms.slice(basis ?? atoms.length)) {
    if (!other) continue;
    const message = `the timer and priority read only the atoms of "per", and "${other.text}" is not one`;
    ofBasis.hide(other.text, message, `move it to "per", or read it in "chance", "weight" or "prefer"`);
  }
  const clock = single(clauses, scope, "timer");
  const choice = single(clauses, scope, "prefer", "weight");
  const chance = single(clauses, scope, "chance");
  const priority = single(clauses, scope, "priority");
  if (choice && basis === undefined) {
    const message = `"${choice.kind}" chooses among the completions of "per", and this rule has no "per"`;
    scope.report.fault(choice.place, message, 'add "per", or use "priority" or the rate to favour some matches');
  }
  const checkedTimer = (): Timer => {
    if (!clock) refuse(name.place, `rule ${name.text} has no timer`, 'add one, such as "timer ContinuousHazard(1)"');
    const made = timer(clock.value, ofBasis);
    if (made.kind === "immediate" && chance) {
      refuse(
        chance.place,
        "an Immediate rule takes no chance, since it would try until it fired",
        "remove it, or draw the outcome in a set",
      );
    }
    const rate = hazardRate(made);
    if (rate && contains(rate, (e) => e.kind === "function" && !e.bound && readsClock(e))) {
      refuse(
        clock.place,
        "a function that reads the clock in a rate needs a bound",
        "state a bound that its value never exceeds",
      );
    }
    return rate && inContinuousTime(scope.context) ? { kind: "rate", rate } : made;
  };
  const parts = scope.report.all(
    () => ({ timer: checkedTimer() }),
    () => choice && { choice: { kind: choice.kind, value: number(choice, scope) } },
    () => chance && { chance: number(chance, scope) },
    () => priority && { priority: number(priority, ofBasis) },
  );
  return { ...parts[0], ...parts[1], ...parts[2], ...parts[3] };
}

/** The word after `dangling` or `ties`, if the rule has that clause. */
function policy<T extends string>(
  kind: "dangling" | "ties",
  known: readonly T[],
  clauses: ClauseList,
  scope: NameScope,
) {
  const clause = single(clauses, scope, kind);
  if (!clause) return undefined;
  const { text, place } = clause.policy;
  const mend = didYouMean(text, known, `write ${known.map((word) => `"${kind} ${word}"`).join(" or ")}`);
  return known.find((word) => word === text) ?? refuse(place, `there is no "${kind} ${text}"`, mend);
}

function danglingPolicy(gone: readonly DeclaredAtom[], clauses: ClauseList, scope: NameScope): Rule["dangling"] {
  const stated = policy("dangling", ["block", "cascade"], clauses, scope);
  if (stated) return stated;
  for (const { syntax, object } of gone) {
    const [link] = object === undefined ? [] : linksInto(scope.schema, object);
    if (!link) continue;
    refuse(
      syntax.object.place,
      `this rule deletes a part of ${syntax.object.text}, which ${fieldName(scope, link.object, link.field)} may point at`,
      'add "dangling block" to wait until nothing points at it, or "dangling cascade" to delete what does',
    );
  }
  return undefined;
}

/** Under `dangling block` the links that a firing makes decide whether it is enabled, so the state must fix them. */
function checkBlockedLinks(
  { pattern, deleted, lets, creations, assignments }: Rule,
  place: Place,
  scope: NameScope,
): void {
  const objects = pattern.atoms.filter(({ id }) => deleted.includes(id)).map(({ object }) => object);
  const unsettled = new Set<number>();
  const varies = (expr?: Expr) =>
    expr && (isRandom(expr) || readsClock(expr) || [...freeVariables(expr)].some((id) => unsettled.has(id)));
  for (const { variable, value } of lets) if (varies(value)) unsettled.add(variable.id);
  const writes = [
    ...creations.flatMap(({ count, atom }) =>
      atom.fields.map(({ field, value }) => ({ object: atom.object, field, value, by: count })),
    ),
    ...assignments.flatMap(({ target, value }) =>
      target.kind === "field" ? [{ ...target, value, by: target.of }] : [],
    ),
  ];
  for (const { object, field, value, by } of writes) {
    if (value.type.kind !== "part" || !objects.includes(value.type.object) || !(varies(value) || varies(by))) continue;
    const message = `under "dangling block", ${fieldName(scope, object, field)} decides whether the rule is enabled, so it may not be random or follow time`;
    refuse(place, message, 'choose its target with "per" and "keep", or use "dangling cascade"');
  }
}

export function rule({ name, clauses, place }: Of<Syntax.Declaration, "rule">, context: CheckContext): Rule {
  const outer = context.scope(SITES.ruleCondition);
  for (const change of ofKind(clauses, "change")) {
    context.report.fault(change.place, 'a rule takes no "change"', 'use "set", or make this a flow');
  }
  const written = span(clauses, name.place, outer);
  for (const other of [
    ...ofKind(clauses, "let").map((clause) => clause.name),
    ...written.creations.map(({ atom }) => atom.name),
    ...ofKind(clauses, "clone").map((clause) => clause.as),
  ]) {
    if (!other) continue;
    const message = `"${other.text}" exists only as the rule fires, for "create", "set" and later lets`;
    outer.hide(other.text, message, "to share an expression with a condition or timer, make it a let outside the rule");
  }
  const scope = outer.inner();
  const declared = declareAtoms(written.atoms, scope);
  const gone = declared.filter(({ syntax }) => written.deleted.has(syntax));
  const [matched, effect, clock, dangling, ties] = context.report.all(
    () => leftSide(declared, clauses, scope),
    () => effects(written, declared, clauses, scope),
    () => timing(written, clauses, name, scope),
    () => danglingPolicy(gone, clauses, scope),
    () => policy("ties", ["together", "in_turn"], clauses, scope),
  );
  const checked: Rule = {
    name: name.text,
    place,
    pattern: matched,
    ...(written.basis !== undefined && { basis: written.basis }),
    deleted: gone.map(({ variable }) => variable.id),
    ...effect,
    ...clock,
    ...(dangling && { dangling }),
    ...(ties && { ties }),
  };
  if (dangling === "block") checkBlockedLinks(checked, ofKind(clauses, "dangling")[0].place, scope);
  return withIncrements(withMergesApart(checked), scope.schema);
}

export function flow({ name, clauses, place }: Of<Syntax.Declaration, "flow">, context: CheckContext): Flow {
  const { report } = context;
  const scope = context.scope(SITES.flowCondition);
  const allowed: ClauseList = ofKind(clauses, "keep", "require", "forbid", "when", "change");
  report.each(clauses, (clause) => {
    if (allowed.includes(clause)) return;
    refuse(
      clause.place,
      `a flow takes no "${clause.kind}"`,
      "it takes keep, require, forbid, when and change; anything else needs a rule",
    );
  });
  const written = ofKind(clauses, "change");
  if (written.length === 0) report.fault(name.place, `flow ${name.text} changes nothing`, 'add "change x by rate"');
  const declared = declareAtoms(
    ofKind(clauses, "keep").flatMap((clause) => clause.pattern.atoms),
    scope,
  );
  const change = (clause: Of<Syntax.Clause, "change">) => {
    const [changed, by] = report.all(
      () => target(clause.target, scope.inner(stateSite('the target of "change"'))),
      () => scope.inner(timedSite('"change"')).typed(clause.by, REAL, "a rate of change"),
    );
    if (changed.type.kind === "real") return { target: changed, by };
    const message = `a flow changes a real, and ${targetName(changed, scope)} is ${sortName(scope.schema, changed.type)}`;
    return refuse(clause.target.place, message, 'declare it with ": real"');
  };
  const [matched, changes] = report.all(
    () => leftSide(declared, clauses, scope),
    () => report.each(written, change),
  );
  return { name: name.text, place, pattern: matched, changes };
}
