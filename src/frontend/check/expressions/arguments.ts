// The arguments of builders and of `series`.
import { STRING } from "../../../model/expressions.ts";
import type { DataFile } from "../../../model/model.ts";
import { originOf } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { beside } from "../../../model/text/paths.ts";
import { refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";

export type BuilderCall = Omit<Of<Syntax.Statement, "build">, "kind">;
export type NamedArguments = ReadonlyMap<string, Syntax.Expr>;

/** The first `count` arguments, which are unnamed, and the named ones. */
export function argumentsOf(
  { builder, args, place }: BuilderCall,
  usage: string,
  count: number,
  names: readonly string[],
  scope: NameScope,
) {
  const leading = args.filter(({ name }) => !name).map(({ value }) => value);
  if (leading.length !== count || args.slice(0, count).some(({ name }) => name)) {
    refuse(place, `${builder.text} takes ${count} unnamed argument${count === 1 ? "" : "s"}, then named ones`, usage);
  }
  const named = new Map<string, Syntax.Expr>();
  scope.report.each(args, ({ name, value }) => {
    if (!name) return;
    if (!names.includes(name.text))
      refuse(name.place, `${builder.text} has no argument "${name.text}"`, didYouMean(name.text, names, usage));
    if (named.has(name.text)) refuse(name.place, `"${name.text}" is given twice`, "remove one");
    named.set(name.text, value);
  });
  return { leading, named };
}

export function dataFile(written: Syntax.Expr, columns: Syntax.Expr | undefined, scope: NameScope): DataFile {
  const [path, names] = scope.report.all(
    () => scope.constant(written, STRING, "the name of a data file"),
    () => (columns ? String(scope.constant(columns, STRING, '"columns"').value).trim() : ""),
  );
  if (path.value === "" && scope.reached) refuse(written.place, "the name of the data file is empty", "give its path");
  return {
    path: beside(originOf(path).file ?? written.place.file, String(path.value)),
    ...(names !== "" && { columns: names.split(names.includes(",") ? "," : /\s+/).map((name) => name.trim()) }),
  };
}
