// Blocks and their statements.
import { BOOL, INT } from "../../../model/expressions.ts";
import type { Block, Statement } from "../../../model/model.ts";
import { statementsIn } from "../../../model/statements.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { declareAtom, pattern } from "../expressions/patterns.ts";
import { SITES } from "../expressions/sites.ts";
import { sortName } from "../expressions/types.ts";
import { abandon, type Report, refuse } from "../report.ts";
import type { CheckContext, NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";
import { builder } from "./builders.ts";
import { assignment, creation } from "./effects.ts";
import { timeValue } from "./schedule.ts";

function statement(syntax: Syntax.Statement, scope: NameScope): Statement[] {
  const { report } = scope;
  const { place } = syntax;
  switch (syntax.kind) {
    case "create": {
      const declared = syntax.creations.map(({ atom }) => declareAtom(atom, scope, "new"));
      const creations = report.sound(syntax.creations, ({ count }, i) => creation(count, declared[i], scope));
      for (const { variable } of declared) scope.markCreated(variable.name);
      return [{ kind: "create", place, creations }];
    }
    case "set":
      return [{ kind: "set", place, assignments: report.each(syntax.assignments, (one) => assignment(one, scope)) }];
    case "let": {
      const value = report.attempt(() => scope.expr(syntax.value));
      return [{ kind: "let", place, variable: scope.declare(syntax.name, value?.type), value: value ?? abandon() }];
    }
    case "delete": {
      const part = scope.expr(syntax.part);
      if (part.type.kind === "part") return [{ kind: "delete", place, part, cascade: syntax.cascade }];
      const message = `only a part can be deleted, and this is ${sortName(scope.schema, part.type)}`;
      return refuse(syntax.part.place, message, 'write "for x: Object { delete x }"');
    }
    case "for": {
      const inner = scope.inner();
      const [count, matched, body] = report.all(
        () =>
          syntax.count &&
          scope.typed(
            syntax.count,
            INT,
            syntax.pattern.atoms.length > 0 ? 'the number before "of"' : 'the number after "repeat"',
          ),
        () => pattern(syntax.pattern, inner),
        () => statements(syntax.body, inner),
      );
      return [{ kind: "for", place, ...(count && { count }), pattern: matched, body }];
    }
    case "if": {
      const condition = report.attempt(() => scope.typed(syntax.condition, BOOL, "a condition"));
      const yes = statements(syntax.yes, scope.branch(condition, true));
      const no = statements(syntax.no, scope.branch(condition, false));
      if (condition?.kind === "constant") return condition.value ? yes : no;
      return [{ kind: "if", place, condition: condition ?? abandon(), yes, no }];
    }
    case "stop":
      return [{ kind: "stop", place }];
    case "build":
      return [{ kind: "build", place, builder: builder(syntax, scope) }];
  }
}

function statements(body: readonly Syntax.Statement[], scope: NameScope): Statement[] {
  return scope.report.sound(body, (one) => scope.context.nested(one.place, () => statement(one, scope))).flat();
}

export function block(syntax: Of<Syntax.Declaration, "init" | "at" | "every" | "when">, context: CheckContext): Block {
  const { place } = syntax;
  const body = statements(syntax.body, context.scope(SITES.statement));
  if (syntax.kind === "init") return { kind: "init", place, body };
  if (syntax.kind !== "when")
    return { kind: syntax.kind, place, body, time: timeValue(syntax.kind, syntax.value, context) };
  return {
    kind: "when",
    place,
    body,
    condition: context.scope(SITES.trigger).typed(syntax.value, BOOL, "a condition"),
  };
}

/** The block, and after it one that plays each contact list that it names. */
export function withContacts(checked: Block, report: Report): Block[] {
  const players = statementsIn(checked.body).flatMap((one): Block[] => {
    if (one.kind !== "build" || one.builder.name !== "contacts") return [];
    if (checked.kind !== "init" || !checked.body.includes(one)) {
      const mend = 'put it in "init", under no "for" and no "if" that reads the state; "start" shifts it in time';
      report.fault(one.place, "a contact list plays through the whole run, so it cannot stand here", mend);
    }
    return [{ kind: "contacts", place: one.place, body: [], contacts: one.builder }];
  });
  return [checked, ...players];
}
