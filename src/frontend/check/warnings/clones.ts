// Clones whose copies would share the target of a `unique` link, which rejects the firing.
import type { Field } from "../../../algebra/csets/schema.ts";
import { copiedObjects, objectOfAtom } from "../../../model/cloning.ts";
import type { Diagnostic } from "../../../model/errors.ts";
import type { Model, Rule } from "../../../model/model.ts";

export function* cloneWarnings(rule: Rule, { schema }: Model): Iterable<Diagnostic> {
  const { place } = rule;
  for (const clone of rule.clones ?? []) {
    const [cloned, copied] = [objectOfAtom(rule, clone.of), copiedObjects(schema, rule, clone)];
    const { name, fields } = schema.objects[cloned];
    const leadsTo =
      (objects: readonly number[]) =>
      ({ type }: Field) =>
        type.kind === "part" && objects.includes(type.object);
    const isSet = (field: number) =>
      rule.assignments.some(
        ({ target }) => target.kind === "field" && target.object === cloned && target.field === field,
      );
    const shared = fields.find(
      (field, i) => field.unique && !clone.given.includes(i) && !isSet(i) && !leadsTo([...copied])(field),
    );
    if (shared) {
      yield {
        place,
        message: `the clone of rule ${rule.name} has its original's ${name}.${shared.name}, which is unique, so the firing is rejected`,
        mend: `give the clone another target, as in "clone a as b(${shared.name} = ...)"`,
      };
    }
    for (const object of copied) {
      const copy = schema.objects[object];
      const choosing = copy.fields.filter(leadsTo([cloned, ...copied]));
      // A link that its own equation ties to the others, such as an edge's inverse, moves when they do.
      const isTied = (field: Field) =>
        schema.equations.some(
          (each) =>
            each.object === object &&
            [each.left, each.right].some((path) => copy.fields[path[0]] === field && path.length > 1),
        );
      const stays = copy.fields.find(
        (field) => field.unique && choosing.some((other) => other !== field) && !isTied(field),
      );
      if (!stays || clone.except.some(({ atoms }) => atoms[0].object === object)) continue;
      yield {
        place,
        message: `rule ${rule.name} copies the parts of ${copy.name} that point at what it clones, and a copy would share ${copy.name}.${stays.name}, which is unique, so such a firing is rejected`,
        mend: `to leave them with the original, add "except ${copy.name}" to the clone`,
      };
    }
  }
}
