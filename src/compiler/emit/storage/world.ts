// What builders such as `grid` and `table` call to make and fill parts.

import { uniqueFault } from "../effect.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, dispatch } from "../js/code.ts";
import { createChecked } from "../statements.ts";
import type { Writes } from "./writes.ts";

export interface WorldCode {
  /** By object, for those that a builder names. */
  readonly creators: ((values: Float64Array) => number)[];
  readonly setters: ((field: number, part: number, value: number) => void)[];
  reserve(object: number, count: number): void;
}

export function emitWorld(writes: Writes, built: ReadonlySet<number>): Record<keyof WorldCode, string> {
  const { g } = writes;
  const { unit, layout } = g;
  const { schema, defaults } = layout.model;
  const scope = new Expressions(g, "plain");

  const creator = (table: number) => {
    const { fields } = schema.objects[table];
    const values = fields.map(({ type }, field): Code => {
      const initial = defaults[table][field];
      const given = `values[${field}]${type.kind === "part" ? " | 0" : ""}`;
      return `const a${field} = ${initial ? `values[${field}] === values[${field}] ? ${given} : ${scope.statedNumber(initial)}` : given};`;
    });
    const make = createChecked(
      writes,
      table,
      "x",
      fields.map((_, field) => `a${field}`),
    );
    return unit.define(
      `creator${table}`,
      ["values"],
      values,
      `const x = ${writes.allocate(table)};`,
      make,
      "return x;",
    );
  };
  const setter = (table: number) => {
    const cases = schema.objects[table].fields.map(({ unique }, field) => {
      const ref = { table, field };
      const owner = unique && g.read(layout.reverse(ref), "value");
      const code = [
        owner && block(`if (${owner} !== 0 && ${owner} !== x)`, uniqueFault(g, ref)),
        `const old = ${g.read(ref, "x")};`,
        writes.set(ref, "x", "value"),
        writes.noteWritten(ref, "x", "old"),
      ];
      return [field, code] as const;
    });
    return unit.define(`setter${table}`, ["field", "x", "value"], dispatch("field", cases));
  };
  const byObject = (make: (table: number) => string) =>
    `[${schema.objects.map((_, table) => (built.has(table) ? make(table) : "undefined")).join(", ")}]`;
  const reserves = [...built].map((table) => [table, unit.reserve(table, "count")] as const);
  return {
    creators: byObject(creator),
    setters: byObject(setter),
    reserve: unit.define("reserve", ["table", "count"], dispatch("table", reserves)),
  };
}
