// The statements of blocks. Each sees the last one's effect, and all their triggers are deferred to the block's end.
import { linksInto } from "../../../algebra/csets/schema.ts";
import { objectOf } from "../../../model/expressions.ts";
import type { Creation, Variable } from "../../../model/model.ts";
import { MatchList } from "../../../runtime/structures/match-list.ts";
import type { BlockPlan, StatementPlan } from "../../plan/blocks.ts";
import { isDrawable } from "../../plan/matching/join-plan.ts";
import { backOf, refOf } from "../../plan/storage/storage.ts";
import { nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, assign, block, type Code, define, type Js, js, when } from "../js/code.ts";
import { eachMatch, tryDraws } from "../matching/join.ts";
import { commit } from "../rewrite/commit.ts";
import { defineCount, EvaluatedRewrite } from "../rewrite/evaluation.ts";
import { checkUnique, uniqueFault } from "../rewrite/links.ts";
import type { Writes } from "../storage/writes.ts";

const FEW_DRAWS = 64;

/** Makes a part in an allocated slot, unless it would take a unique target from another. */
export function createChecked(writes: Writes, table: number, slot: Js, values: readonly Js[]): Code {
  const { emitter } = writes;
  const checks = emitter.plan.schema.objects[table].fields.map(({ unique }, field) => {
    const link = { table, field };
    return (
      unique && when(js`${emitter.read(backOf(emitter.plan, link), values[field])} !== 0`, uniqueFault(emitter, link))
    );
  });
  return [checks, writes.create(table, slot, values), writes.deferExistence(table, slot, true)];
}

export function emitStatements(writes: Writes, { subject, body, deletes }: BlockPlan): Code {
  const { emitter } = writes;
  const { module, plan } = emitter;
  const mayBeGone = new Set<number>();
  const scope = new Expressions(emitter, { mayBeGone });
  const bound = (variables: readonly Variable[]) => {
    if (deletes) for (const { id } of variables) mayBeGone.add(id);
  };

  const create = (creations: readonly Creation[]): Code => {
    const steps = creations.map(({ count, atom }) => {
      const names = atom.fields.map(() => module.fresh("value"));
      const evaluate = atom.fields.map(({ value }, i) => define(names[i], scope.number(value)));
      const make = createChecked(writes, atom.object, nameOf(atom), names);
      const allocate = assign(nameOf(atom), writes.allocate(atom.object));
      if (!count) return { allocate, evaluate, make };
      const n = module.fresh("count");
      const loop = block(js`for (let i = 0; i < ${n}; i++)`, evaluate, js`const ${allocate}`, make);
      return { evaluate: defineCount(scope, n, count), make: [module.reserve(atom.object, n), loop] };
    });
    bound(creations.map(({ atom }) => atom));
    return (["allocate", "evaluate", "make"] as const).map((stage) => steps.map((step) => step[stage]));
  };

  const remove = ({ part, cascade }: StatementPlan & { kind: "delete" }): Code => {
    const table = objectOf(part);
    const { objects } = plan.schema;
    const dangling = linksInto(plan.schema, table).map((link) => {
      const { name, fields } = objects[link.object];
      const message = `${name}.${fields[link.field].name} still points at the ${objects[table].name} that is deleted; add "cascade" to delete such parts too`;
      return !cascade && when(js`${emitter.read(backOf(plan, refOf(link)), "gone")} !== 0`, emitter.fault(message));
    });
    return [
      define("gone", scope.value(part)),
      writes.remove(table, "gone", true),
      cascade ? writes.cascade(table, "gone", true) : dangling,
    ];
  };

  const loop = ({ count, atoms, parts, join, body: inner }: StatementPlan & { kind: "for" }): Code => {
    const [list, order, i, n, drawing] = ["list", "order", "i", "count", "drawing"].map((stem) => module.fresh(stem));
    if (count && atoms.length === 0)
      return [defineCount(scope, n, count), block(js`for (let ${i} = 0; ${i} < ${n}; ${i}++)`, sequence(inner))];
    const match = parts.map((part) => scope.value(part));
    const pushes = match.map((part) => js`${list}.push(${part});`);
    // A few matches are found by rejection sampling. If that gives up, all are listed instead, which is still uniform.
    const drawFew = () =>
      block(
        js`${drawing}: while (${n} <= ${FEW_DRAWS} && ${list}.size < ${n} * ${atoms.length})`,
        tryDraws(scope, join, when(js`!${list}.includes([${match}])`, pushes, js`continue ${drawing};`)),
        js`${list}.size = 0;`,
        "break;",
      );
    const listing = [
      count && defineCount(scope, n, count),
      js`const ${list} = new ${module.constant(MatchList)}(${atoms.length});`,
      count && isDrawable(plan, join) && drawFew(),
      when(js`${list}.size === 0`, eachMatch(scope, join, pushes)),
      define(
        order,
        count
          ? js`${list}.sample(${n}, R)`
          : js`${list}.oldestFirst([${atoms.map(({ object }) => emitter.births(object))}])`,
      ),
    ];
    bound(atoms);
    return [
      listing,
      block(
        js`for (let ${i} = 0; ${i} < ${order}.length; ${i}++)`,
        atoms.map((atom, k) => js`const ${nameOf(atom)} = ${list}.items[${order}[${i}] * ${atoms.length} + ${k}];`),
        when(and(deletes ? atoms.map((atom) => emitter.alive(atom.object, nameOf(atom))) : []), sequence(inner)),
      ),
    ];
  };

  const emit = (statement: StatementPlan): Code => {
    switch (statement.kind) {
      case "create":
        return create(statement.creations);
      case "set": {
        const rewrite = new EvaluatedRewrite(writes, scope, statement.rewrite);
        return [rewrite.evaluate, checkUnique(rewrite, (link) => uniqueFault(emitter, link)), commit(rewrite)];
      }
      case "let": {
        const code = assign(nameOf(statement.variable), scope.value(statement.value));
        bound([statement.variable]);
        return code;
      }
      case "delete":
        return remove(statement);
      case "for":
        return loop(statement);
      case "if":
        return [
          block(js`if (${scope.value(statement.condition)})`, sequence(statement.yes)),
          block("else", sequence(statement.no)),
        ];
      case "stop":
        return "H.stop();";
      case "build":
        return js`H.build(${module.constant(statement.statement)}, [${statement.args.map((arg) => scope.number(arg))}]);`;
    }
  };

  const sequence = (statements: readonly StatementPlan[]): Code =>
    statements.map((statement) => {
      const made =
        statement.kind === "create" ? statement.creations.flatMap(({ count, atom }) => (count ? [] : [atom])) : [];
      const names = statement.kind === "let" ? [statement.variable] : made;
      return [
        names.map((name) => js`let ${nameOf(name)} = 0;`),
        emitter.guard({ ...subject, place: statement.place }, [], emit(statement)),
      ];
    });

  return [sequence(body), deletes && writes.releaseAll()];
}
