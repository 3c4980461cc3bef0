// `connected` and `component_size`.
import { BOOL, INT } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";
import { sortName } from "./types.ts";

/** The objects whose parts join the parts that they point at. */
export function joiningObjects(names: readonly Syntax.Name[], usage: string, scope: NameScope): number[] {
  const objects = scope.report.each(names, (name) => {
    const object = scope.symbols.object(name);
    if (scope.schema.objects[object].fields.some(({ type }) => type.kind === "part")) return object;
    return refuse(name.place, `${name.text} has no links, so it joins nothing`, usage);
  });
  return [...new Set(objects)];
}

export function connection(
  kind: "connected" | "component_size",
  call: Of<Syntax.Expr, "call">,
  scope: NameScope,
): Expr {
  scope.permit("state", call.place);
  const [count, takes, written] = kind === "connected" ? [2, "two parts", "a, b"] : [1, "a part", "part"];
  const usage = `write ${kind}(${written}, Bond, ...), with the objects that join parts`;
  if (call.args.length <= count || call.args.some(({ name }) => name)) {
    refuse(call.place, `${kind} takes ${takes} and then objects`, usage);
  }
  const args = call.args.map(({ value }) => value);
  const part = (syntax: Syntax.Expr) => {
    const expr = scope.expr(syntax);
    if (expr.type.kind === "part") return expr;
    return refuse(syntax.place, `this is ${sortName(scope.schema, expr.type)}, not a part`, usage);
  };
  const name = (syntax: Syntax.Expr) =>
    syntax.kind === "name" ? syntax : refuse(syntax.place, "this must be the name of an object", usage);
  const [[of, to], through] = scope.report.all(
    () => scope.report.each(args.slice(0, count), part),
    () => joiningObjects(args.slice(count).map(name), usage, scope),
  );
  return kind === "connected" ? { kind, type: BOOL, of, to, through } : { kind, type: INT, of, through };
}
