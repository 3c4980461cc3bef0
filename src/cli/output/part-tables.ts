// `--tables`, `--tables-at` and `--tables-of`.
import { join } from "node:path";
import { TableFolder } from "../../experiment/part-tables/folder.ts";
import { layOutTables, type PartTableLayout } from "../../experiment/part-tables/layout.ts";
import type { Sheet } from "../../experiment/sweep/plan.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { catchSignals } from "../interrupt.ts";
import type { OutputFiles } from "./file.ts";
import { say } from "./messages.ts";

export interface TableFlags {
  readonly tables?: string;
  readonly tablesAt?: PartTableLayout["at"];
  readonly tablesOf?: readonly string[];
}

/** Without a sheet, the rows are those of `pushout run`. */
export function layoutOf(model: Model, flags: TableFlags & { runs?: number }, sheet?: Sheet) {
  const { tables, tablesAt: at, tablesOf, runs } = flags;
  if (tables === undefined && (at ?? tablesOf) === undefined) return undefined;
  if (tables === undefined)
    throw new InputError({ message: `--tables-${at ? "at" : "of"} is for --tables`, mend: "add --tables FOLDER" });
  const dated = (sheet ? sheet.datings : model.schedule.start) !== undefined;
  const leading = { factors: sheet?.grid.factors ?? [], many: runs !== undefined, dated };
  return layOutTables(model.schema, { at, of: tablesOf?.flatMap((list) => list.split(",")) }, leading);
}

/** The tables take their places once `fill` has ended, unless it throws. Without a path, it fills nothing. */
export async function withTables<T>(
  path: string | undefined,
  layout: PartTableLayout | undefined,
  outputs: OutputFiles,
  fill: (folder?: TableFolder) => Promise<T>,
): Promise<T> {
  if (path === undefined || !layout) return fill();
  catchSignals();
  const folder = new TableFolder(path, layout);
  try {
    for (const { name } of layout.files) outputs.claim(join(path, name));
    const filled = await fill(folder).catch((error) => {
      if (!(error instanceof InputError))
        say(`no table was written in "${path}", since the runs did not reach their end`);
      throw error;
    });
    folder.commit();
    return filled;
  } finally {
    folder.discard();
  }
}
