// The code that works out what a rule's clones copy.
import type { Atom } from "../../../model/model.ts";
import { Copier } from "../../../runtime/copier.ts";
import type { CopyPlan } from "../../plan/copies.ts";
import { backOf, targetOf } from "../../plan/storage/storage.ts";
import { nameOf } from "../emitter.ts";
import type { Expressions } from "../expressions.ts";
import { and, type Code, dispatch, type Js, js, or } from "../js/code.ts";
import { allOf } from "../matching/join.ts";
import { presentValue } from "../storage/flowing.ts";
import { hop } from "../storage/rows.ts";

/** Gives the `Copier`, and a statement that has it put the copies in `batch`. */
export function emitCopies(
  scope: Expressions,
  copies: CopyPlan,
  batch: Js,
  atoms: Record<"cloned" | "deleted", readonly Atom[]>,
): { copier: Js; run: Code } {
  const { emitter } = scope;
  const { module, plan } = emitter;
  const { shape, clones, sources } = copies;
  const byObject = (stem: string, parameters: Js[], body: (table: number) => Code) =>
    module.define(
      stem,
      ["object", "x", ...parameters],
      dispatch(
        "object",
        shape.objects.flatMap((paths, table) => (paths ? [[table, body(table)] as const] : [])),
      ),
    );
  const copier = module.once(copies, () => {
    const birth = byObject("birthOf", [], (table) => js`return ${emitter.birth(table, "x")};`);
    const fields = byObject("fieldsOf", [], (table) => {
      const values = plan.schema.objects[table].fields.map((_, field) => presentValue(emitter, { table, field }, "x"));
      return js`return [${values}];`;
    });
    const eachSource = byObject("eachSource", ["visit"], (table) =>
      sources
        .filter((link) => targetOf(plan, link) === table)
        .map((link) => hop(emitter, backOf(plan, link), "x", "y", [emitter.visit, js`visit(${link.table}, y);`])),
    );
    const wiring = js`{ birth: ${birth}, fields: ${fields}, eachSource: ${eachSource} }`;
    return module.bind("copier", js`new ${module.constant(Copier)}(${module.constant(shape)}, ${wiring})`);
  });
  const isDeleted = or(atoms.deleted.map((atom) => js`(object === ${atom.object} && x === ${nameOf(atom)})`));
  const isExcepted = or(
    clones.flatMap(({ except }, i) =>
      except.map(({ atom, conditions }) =>
        and([
          js`clone === ${i} && object === ${atom.object}`,
          js`((${nameOf(atom)}) => ${allOf(scope, conditions)})(x)`,
        ]),
      ),
    ),
  );
  const tests = js`(object, x) => ${isDeleted}, (clone, object, x) => ${isExcepted}`;
  return { copier, run: js`${copier}.run(${batch}, [${atoms.cloned.map(nameOf)}], ${tests});` };
}
