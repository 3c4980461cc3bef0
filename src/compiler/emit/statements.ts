// The statements of blocks. Each sees the last one's effect, so they read nothing that waits for a trigger.
import { linksInto } from "../../algebra/csets/schema.ts";
import { objectOf } from "../../model/expressions.ts";
import type { Atom, Block, Creation, Statement } from "../../model/model.ts";
import { statementsIn } from "../../model/statements.ts";
import { isDrawable, planSearch } from "../plan/matching/search.ts";
import { countOf, Effect, uniqueFault } from "./effect.ts";
import { nameOf } from "./emitter.ts";
import { Expressions } from "./expressions.ts";
import { and, block, type Code, when } from "./js/code.ts";
import { MatchList } from "./matching/match-list.ts";
import { eachMatch, tryDraws } from "./matching/search.ts";
import type { Writes } from "./storage/writes.ts";

type Of<K extends Statement["kind"]> = Extract<Statement, { kind: K }>;

const FEW_DRAWS = 64;

/** Makes a part in an allocated slot, unless it would take a unique target from another. */
export function createChecked(writes: Writes, table: number, slot: string, values: readonly string[]): Code {
  const { g } = writes;
  return [
    g.layout.model.schema.objects[table].fields.map(({ unique }, field) => {
      const link = { table, field };
      return unique && block(`if (${g.owned(g.layout.reverse(link), values[field])} !== 0)`, uniqueFault(g, link));
    }),
    writes.create(table, slot, values),
    writes.noteExistence(table, slot, true),
  ];
}

export function emitBlock(writes: Writes, { kind, body }: Block): Code {
  const { g } = writes;
  const { unit, planner, layout } = g;
  const deletes = statementsIn(body).some((statement) => statement.kind === "delete");
  const mayBeGone = new Set<number>();
  const scope = new Expressions(g, "plain", { mayBeGone });
  const bound = (variables: readonly { id: number }[]) => {
    if (deletes) for (const { id } of variables) mayBeGone.add(id);
  };

  const valuesOf = (atom: Atom) => {
    const names = atom.fields.map(() => unit.fresh("value"));
    return { names, code: atom.fields.map(({ value }, i) => `const ${names[i]} = ${scope.statedNumber(value)};`) };
  };
  const create = (creations: readonly Creation[]): Code => {
    const steps = creations.map(({ count, atom }) => {
      const { names, code } = valuesOf(atom);
      const make = createChecked(writes, atom.object, nameOf(atom), names);
      const allocate = `${nameOf(atom)} = ${writes.allocate(atom.object)};`;
      if (!count) return { allocate, evaluate: code, make };
      const n = unit.fresh("count");
      const loop = block(`for (let i = 0; i < ${n}; i++)`, code, `const ${allocate}`, make);
      return { evaluate: countOf(scope, n, count), make: [unit.reserve(atom.object, n), loop] };
    });
    bound(creations.map(({ atom }) => atom));
    return (["allocate", "evaluate", "make"] as const).map((stage) => steps.map((step) => step[stage]));
  };

  const remove = ({ part, cascade }: Of<"delete">): Code => {
    const table = objectOf(part);
    const { objects } = layout.model.schema;
    const dangling = () =>
      linksInto(layout.model.schema, table).map(({ object, field }) => {
        const link = `${objects[object].name}.${objects[object].fields[field].name}`;
        const fault = g.fault(
          `${link} still points at the ${objects[table].name} that is deleted; add "cascade" to delete such parts too`,
        );
        return block(`if (${g.pointedAt(layout.reverse({ table: object, field }), "gone")} !== 0)`, fault);
      });
    return block(
      "",
      `const gone = ${scope.stated(part)};`,
      writes.remove(table, "gone", true),
      writes.noteExistence(table, "gone", false),
      cascade ? writes.cascade(table, "gone", true) : dangling(),
    );
  };

  const loop = ({ count, pattern, body: inner }: Of<"for">): Code => {
    const { atoms } = pattern;
    const { paths, search } = layout.once(pattern, () => {
      const rooted = planner.rooted(pattern, "plain");
      const conditions = rooted.conditions.map((condition) => planner.lower(condition, "plain"));
      return { paths: rooted.paths, search: planSearch(planner, rooted.roots, conditions, "plain") };
    });
    const [list, order, i, n] = ["list", "order", "i", "count"].map((prefix) => unit.fresh(prefix));
    const parts = atoms.map((atom) => {
      const path = paths.get(atom.id);
      return path ? scope.value(path) : nameOf(atom);
    });
    const pushes = parts.map((part) => `${list}.push(${part});`);
    // A few are drawn one by one. If that fails, what it found is dropped and all are listed, which is as uniform.
    const drawing = unit.fresh("drawing");
    const drawFew = () => {
      const found = block(`if (!${list}.includes([${parts}]))`, pushes, `continue ${drawing};`);
      const next = [tryDraws(scope, search, found), `${list}.size = 0;`, "break;"];
      return block(`${drawing}: while (${n} <= ${FEW_DRAWS} && ${list}.size < ${n} * ${atoms.length})`, next);
    };
    g.risks++;
    const listing = [
      count && countOf(scope, n, count),
      `const ${list} = new ${unit.constant(MatchList)}(${atoms.length});`,
      count && isDrawable(layout, search) && drawFew(),
      block(`if (${list}.size === 0)`, eachMatch(scope, search, pushes)),
      `const ${order} = ${count ? `${list}.sample(${n}, R)` : `${list}.oldestFirst([${atoms.map(({ object }) => g.births(object))}])`};`,
    ];
    bound(atoms);
    return block(
      "",
      listing,
      block(
        `for (let ${i} = 0; ${i} < ${order}.length; ${i}++)`,
        atoms.map((atom, k) => `const ${nameOf(atom)} = ${list}.items[${order}[${i}] * ${atoms.length} + ${k}];`),
        when(deletes ? and(atoms.map((atom) => g.alive(atom.object, nameOf(atom)))) : "true", sequence(inner)),
      ),
    );
  };

  const emit = (statement: Statement): Code => {
    switch (statement.kind) {
      case "create":
        return create(statement.creations);
      case "set": {
        const effect = new Effect(writes, scope, {
          lets: [],
          creations: [],
          deleted: [],
          assignments: statement.assignments,
        });
        return [effect.evaluate, effect.checkUnique((link) => uniqueFault(g, link)), effect.commit(true).code];
      }
      case "let": {
        const code = `${nameOf(statement.variable)} = ${scope.stated(statement.value)};`;
        bound([statement.variable]);
        return code;
      }
      case "delete":
        return remove(statement);
      case "for":
        return loop(statement);
      case "if":
        return [
          block(`if (${scope.stated(statement.condition)})`, sequence(statement.yes)),
          block("else", sequence(statement.no)),
        ];
      case "stop":
        return "H.stop();";
      case "build": {
        const { builder } = statement;
        const args = "args" in builder ? builder.args.map((arg) => scope.statedNumber(arg)) : [];
        g.risks++;
        return `H.build(${unit.constant(statement)}, [${args.join(", ")}]);`;
      }
    }
  };

  const sequence = (statements: readonly Statement[]): Code =>
    statements.map((statement) => {
      const made =
        statement.kind === "create" ? statement.creations.flatMap(({ count, atom }) => (count ? [] : [atom])) : [];
      const names = statement.kind === "let" ? [statement.variable] : made;
      const subject = { name: `this "${kind}" block`, place: statement.place };
      return [
        names.map((name) => `let ${nameOf(name)} = 0;`),
        block(
          "",
          g.guard(subject, [], () => emit(statement)),
        ),
      ];
    });

  return [sequence(body), deletes && writes.releaseAll(), "settle();"];
}
