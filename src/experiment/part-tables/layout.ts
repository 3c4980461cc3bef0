// The files of `--tables`, and their headers.
import type { Schema } from "../../algebra/csets/schema.ts";
import { csvLine } from "../../formats/tables/csv.ts";
import { folded } from "../../formats/tables/names.ts";
import { InputError } from "../../model/errors.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { PartTables } from "../../simulation/states/part-rows.ts";
import type { Factor } from "../sweep/grid.ts";

export interface PartTableLayout extends PartTables {
  /** One for each of `objects`. */
  readonly files: readonly { readonly name: string; readonly header: string }[];
}

export interface PartTableChoice {
  /** Default: "end". */
  readonly at?: PartTables["at"];
  /** The names of the objects to write. Default: all. */
  readonly of?: readonly string[];
}

/** What comes before `time` and `id` in each row. */
interface Leading {
  readonly factors: readonly Factor[];
  /** Whether there is a `run` column. */
  readonly many: boolean;
  readonly dated: boolean;
}

/**
 * A field keeps its name, so that `table` reads the file back, and a column of ours that has the same gets a prefix.
 * Only `id` is always ours, since links hold it.
 */
function headerOf({ name: object, fields }: Schema["objects"][number], { factors, many, dated }: Leading): string {
  const ours = [...(many ? ["run"] : []), "time", ...(dated ? ["date"] : [])];
  const own = fields.map(({ name }) => name);
  const taken = (name: string, others: readonly string[]) => others.some((other) => folded(other) === folded(name));
  const varied = factors.map(({ kind, name }, k) => {
    const others = factors.flatMap((factor, j) => (j === k ? [] : factor.name));
    return taken(name, [...others, ...ours, "id", ...own]) ? `${kind}.${name}` : name;
  });
  return csvLine([
    ...varied,
    ...ours.map((name) => (taken(name, own) ? `sample.${name}` : name)),
    "id",
    ...own.map((name) => (name === "id" ? `${object}.id` : name)),
  ]);
}

export function layOutTables(schema: Schema, { at = "end", of }: PartTableChoice, leading: Leading): PartTableLayout {
  if (at !== "end" && at !== "samples")
    throw new InputError({ message: `tables are written at "end" or at "samples", and not at "${at}"` });
  const names = schema.objects.map(({ name }) => name);
  const wanted = of?.map((name) => name.trim().normalize()) ?? names;
  const stray = wanted.find((name) => !names.includes(name));
  if (stray !== undefined) {
    const mend = didYouMean(stray, names, `choose from: ${names.join(", ")}`);
    throw new InputError({ message: `there is no object "${stray}" to write a table of`, mend });
  }
  if (wanted.length === 0) throw new InputError({ message: "there is no object to write a table of" });
  const twin = wanted.find((a) => wanted.some((b) => a !== b && a.toLowerCase() === b.toLowerCase()));
  if (twin) {
    const message = `"${twin}" differs from another object only in letter case, so on some disks their tables would be one file`;
    throw new InputError({ message, mend: "rename one, or leave it out with --tables-of" });
  }
  const objects = [...names.keys()].filter((object) => wanted.includes(names[object]));
  const files = objects.map((object) => ({
    name: `${names[object]}.csv`,
    header: headerOf(schema.objects[object], leading),
  }));
  return { at, objects, dated: leading.dated, files };
}
