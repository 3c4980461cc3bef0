// What builders such as `grid` and `table` call to make and fill parts.
import type { BuiltObject } from "../../plan/blocks.ts";
import { backOf } from "../../plan/storage/storage.ts";
import type { BuilderHooks } from "../../program.ts";
import { Expressions } from "../expressions.ts";
import { define, dispatch, type Js, js, when } from "../js/code.ts";
import { uniqueFault } from "../rewrite/links.ts";
import type { Writes } from "../storage/writes.ts";
import { createChecked } from "./statements.ts";

export function emitBuilderHooks(writes: Writes): Record<keyof BuilderHooks, Js> {
  const { emitter } = writes;
  const { module, plan } = emitter;
  const { objects } = plan.schema;
  const scope = new Expressions(emitter, { mayBeGone: new Set() });

  const creator = ({ table, defaults }: BuiltObject) => {
    const names = defaults.map((_, field) => `a${field}`);
    const values = defaults.map((initial, field) => {
      const given = `values[${field}]${objects[table].fields[field].type.kind === "part" ? " | 0" : ""}`;
      return define(
        names[field],
        initial ? js`values[${field}] === values[${field}] ? ${given} : ${scope.number(initial)}` : given,
      );
    });
    return module.define(
      "creator",
      ["values"],
      values,
      define("x", writes.allocate(table)),
      createChecked(writes, table, "x", names),
      "return x;",
    );
  };
  const setter = ({ table }: BuiltObject) => {
    const cases = objects[table].fields.map(({ unique }, field) => {
      const ref = { table, field };
      const holder = unique && emitter.follow(backOf(plan, ref), "value");
      const check = holder && when(js`${holder} !== 0 && ${holder} !== x`, uniqueFault(emitter, ref));
      return [
        field,
        [
          check,
          define("old", emitter.read(ref, "x")),
          writes.set(ref, "x", "value"),
          writes.deferWritten(ref, "x", "old"),
        ],
      ] as const;
    });
    return module.define("setter", ["field", "x", "value"], dispatch("field", cases));
  };
  const byObject = (make: (object: BuiltObject) => Js) =>
    js`{ ${plan.built.map((object) => js`${object.table}: ${make(object)}`)} }`;
  const reserves = plan.built.map(({ table }) => [table, module.reserve(table, "count")] as const);
  return {
    creators: byObject(creator),
    setters: byObject(setter),
    reserve: module.define("reserve", ["table", "count"], dispatch("table", reserves)),
  };
}
