// The labels of the parts that a data file makes, which name the columns of a family over those parts.
import { Source } from "../formats/data.ts";
import { readMatrix } from "../formats/networks/matrix.ts";
import { readTable } from "../formats/tables/table.ts";
import type { FileLabels } from "../frontend/check/declarations/families.ts";
import { readText } from "./data.ts";

export const labelsOnDisk: FileLabels = ({ schema, schedule }, builder, place, object, field) => {
  if (builder.name !== "table" && !(builder.name === "matrix" && builder.graph.vertex === object)) return undefined;
  const { path, columns } = builder.file;
  const [source, types] = [new Source(path, readText({ path, place })), { schema, start: schedule.start }];
  const table =
    builder.name === "table"
      ? readTable(source, types, object, columns)
      : readMatrix(source, types, builder.graph, builder.field).nodes;
  const column = table.columns.find((each) => each.field === field);
  if (!column || column.values.some(Number.isNaN)) return undefined;
  return Array.from(column.values, (value) => column.labels?.[value] ?? value);
};
