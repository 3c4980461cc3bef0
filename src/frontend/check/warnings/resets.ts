// Columns that show nothing, because an `every` block resets what they read just before each sample.
import type { Diagnostic } from "../../../model/errors.ts";
import { children } from "../../../model/expressions.ts";
import type { Assignment, Expr, Model, Statement } from "../../../model/model.ts";
import { statementsIn } from "../../../model/statements.ts";
import { isMultiple } from "../../../model/timers.ts";
import { patternReads, type StoredValue, sameColumn, statedFields } from "../analysis/reads.ts";
import { ofKind } from "../symbols.ts";

const assignmentsOf = (statements: readonly Statement[]): Assignment[] =>
  ofKind(statements, "set").flatMap(({ assignments }) => assignments);

/** The assignments that reach a var, or an attribute of every part that may need it. */
function blanketAssignments(body: readonly Statement[], { schema }: Model): Assignment[] {
  const looped = ofKind(body, "for").flatMap(({ count, pattern, body: inner }) =>
    assignmentsOf(inner).filter(
      ({ target }) =>
        !count &&
        pattern.atoms.length === 1 &&
        target.kind === "field" &&
        target.of.kind === "variable" &&
        target.of.id === pattern.atoms[0].id &&
        patternReads(pattern, schema).every((read) => sameColumn(read, target)),
    ),
  );
  return [...assignmentsOf(body).filter(({ target }) => target.kind === "var"), ...looped];
}

export function* resetWarnings(model: Model): Iterable<Diagnostic> {
  const { blocks, observables, rules, flows, vars, schema, schedule } = model;
  const shows = (expr: Expr, target: StoredValue): boolean => {
    if (expr.kind === "delta") return false;
    if ((expr.kind === "var" || expr.kind === "field") && sameColumn(expr, target)) return true;
    const stated = expr.kind === "aggregate" ? statedFields(expr.pattern, schema) : [];
    return [...stated, ...children(expr)].some((child) => shows(child, target));
  };
  const changes = [...rules.flatMap(({ assignments }) => assignments), ...flows.flatMap((flow) => flow.changes)];
  for (const { time, body } of ofKind(blocks, "every")) {
    if (!isMultiple(schedule.sample, time)) continue;
    // Blocks run before the rules of their step, so a reset at each step lets a column show that step's changes.
    const eachStep = schedule.update !== "events" && isMultiple(schedule.step, time);
    const written = [...assignmentsOf(statementsIn(body)), ...(eachStep ? changes : [])];
    for (const { target, op, value } of blanketAssignments(body, model)) {
      if (op !== "=" || value.kind !== "constant") continue;
      if (written.filter((other) => sameColumn(other.target, target)).length > 1) continue;
      const column = observables.find((observable) => shows(observable.value, target));
      if (!column) continue;
      const name =
        target.kind === "var"
          ? vars[target.index].name
          : `${schema.objects[target.object].name}.${schema.objects[target.object].fields[target.field].name}`;
      yield {
        place: column.place,
        message: `"every ${time}" resets ${name} just before each sample, so column ${column.name} sees ${value.value} and not what happened since the last`,
        mend: `drop the reset and observe ${target.kind === "var" ? `delta(${name})` : "the delta(...) of a total that only grows"}`,
      };
    }
  }
}
