// From a model as written to the checked model.
import type { Model, Param } from "../../model/model.ts";
import { originOf } from "../../model/origins.ts";
import type { Declaration, Overrides } from "../../model/syntax.ts";
import { show, showDistribution, showTimer } from "../../model/text/show.ts";
import { holding, quietly, representative } from "../../model/varying.ts";
import { TIES_MEND, undecidedUnderEvents } from "./analysis/ties.ts";
import { block, withContacts } from "./declarations/blocks.ts";
import { requireFiniteClones } from "./declarations/cloning.ts";
import { letTemplate, param, sortOf, variable } from "./declarations/definitions.ts";
import { defaults } from "./declarations/effects.ts";
import { type FileLabels, type PartLabels, partLabels, withMembers } from "./declarations/families.ts";
import { invariant, observables } from "./declarations/observables.ts";
import { prior } from "./declarations/priors.ts";
import { flow, rule } from "./declarations/rules.ts";
import { schedule, scheduleEntries } from "./declarations/schedule.ts";
import { space, withWrapping } from "./declarations/space.ts";
import { view } from "./declarations/view.ts";
import { expression } from "./expressions/expression.ts";
import { applyOverrides } from "./overrides.ts";
import { Report } from "./report.ts";
import { CheckContext } from "./scope.ts";
import { type Of, ofKind, whereIs } from "./symbols.ts";
import { warnings } from "./warnings/warnings.ts";

function checkedParam(declaration: Of<Declaration, "param">, context: CheckContext): Param {
  const meaning = param(declaration, context);
  const names = { schema: context.symbols.schema, vars: [] };
  const value = quietly(context.trace, () =>
    meaning.kind === "value"
      ? meaning.value.value
      : meaning.kind === "timer"
        ? showTimer(names, meaning.timer)
        : showDistribution(names, meaning.distribution),
  );
  const date = meaning.kind === "value" && originOf(meaning.value).date;
  const fitted = prior(declaration, context);
  const { name, place } = declaration;
  return {
    name: name.text,
    place,
    sort: sortOf(meaning),
    value,
    ...(date && { date }),
    ...(fitted && { prior: fitted }),
  };
}

/** An int that was given as a real with an integer value, such as 1e3, is written as an int so that it stays one. */
function asChecked(declaration: Declaration, labelsFromFiles: PartLabels, context: CheckContext): Declaration {
  if (declaration.kind === "observe" && declaration.family)
    return { ...declaration, family: withMembers(declaration.family, labelsFromFiles, context) };
  if (declaration.kind !== "param") return declaration;
  const meaning = param({ ...declaration, kind: "param" }, context);
  if (meaning.kind !== "value" || !meaning.narrowed) return declaration;
  const value = representative(meaning.value) as number;
  return { ...declaration, value: { kind: "number", place: declaration.value.place, value, real: false } };
}

function checkRuleNames({ declarations, report }: CheckContext): void {
  const seen = new Map<string, Of<Declaration, "rule" | "flow">>();
  for (const declaration of ofKind(declarations, "rule", "flow")) {
    const { text, place } = declaration.name;
    const first = seen.get(text);
    if (first)
      report.fault(place, `"${text}" is already a ${first.kind}${whereIs(first.place, place)}`, "rename one of them");
    else seen.set(text, declaration);
  }
}

function requireTies(model: Pick<Model, "schema" | "vars" | "rules" | "schedule">, report: Report): void {
  if (model.schedule.update !== "events") return;
  for (const { rule, quantity } of undecidedUnderEvents(model)) {
    const message = `rule ${rule.name} tests and changes ${show(model, quantity)}, and so may other firings at the same instant`;
    report.fault(rule.place, message, TIES_MEND);
  }
}

/**
 * Checks declarations whose imports are in place. Throws one InputError with all of their faults.
 * `file` is the one that imports the others; only its declarations can be warned of as unused.
 */
export function check(
  written: readonly Declaration[],
  overrides: Overrides = {},
  file = written.at(-1)?.place.file,
  fileLabels?: FileLabels,
): Model {
  const report = new Report();
  const used = new Set<string>();
  const stated = ofKind(scheduleEntries(written), "start").at(0)?.value;
  const given = ofKind(overrides.schedule ?? [], "start").at(-1)?.value;
  const asWritten = new CheckContext(written, report, used, expression, stated ?? given);
  const { declarations, sorts } = applyOverrides(asWritten, overrides);
  const context = new CheckContext(declarations, report, used, expression, given ?? stated, sorts);
  context.trace = overrides.trace;
  const each = <K extends Declaration["kind"], T>(
    kinds: K[],
    piece: (syntax: Of<Declaration, K>, context: CheckContext) => T,
  ) => report.sound(ofKind(declarations, ...kinds), (declaration) => piece(declaration, context));

  const params = each(["param"], checkedParam);
  const vars = each(["var"], (declaration) => {
    const initial = variable(declaration, context);
    context.produce(initial);
    return holding({ name: declaration.name.text, type: initial.type }, "initial", initial);
  });
  each(["let"], letTemplate);
  context.defaults = defaults(context);
  checkRuleNames(context);
  const rules = each(["rule"], rule);
  const flows = each(["flow"], flow);
  const claims = each(["invariant", "equation"], invariant);
  const dynamics = {
    schema: { objects: context.symbols.schema.objects, equations: claims.flatMap(({ equations }) => equations) },
    defaults: context.defaults.map((fields) =>
      fields.map((made) => (typeof made === "object" ? made.body : undefined)),
    ),
    params,
    vars,
    rules,
    flows,
    blocks: each(["init", "at", "every", "when"], block).flatMap((each) => withContacts(each, report)),
    schedule: schedule(rules, flows, context),
  };
  const labels = partLabels(dynamics, fileLabels);
  const labelsInText = partLabels(dynamics);
  const labelsFromFiles: PartLabels = (object) => (labelsInText(object) ? undefined : labels(object));
  const declaredSpace = report.attempt(() => space(context));
  const parts = withWrapping({
    ...dynamics,
    observables: observables(labels, context),
    invariants: claims.map(({ place, condition }) => ({ place, condition })),
    ...(declaredSpace && { space: declaredSpace }),
    view: view(context),
  });
  report.haltIfFaulty();
  requireFiniteClones(parts, report);
  requireTies(parts, report);
  report.haltIfFaulty();
  const model = {
    declarations: declarations.map((declaration) => asChecked(declaration, labelsFromFiles, context)),
    ...parts,
    series: [...context.series.values()],
    warnings: [],
  };
  return { ...model, warnings: quietly(context.trace, () => warnings(model, context, file)) };
}
