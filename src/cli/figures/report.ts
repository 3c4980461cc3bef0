// Writes the page of `--report`.
import { dataPaths } from "../../formats/data.ts";
import { type PlotSpec, toSvg } from "../../render/plots/figure.ts";
import { type ReportContent, reportPage } from "../../render/report.ts";
import { type OutputFile, writeWhole } from "../output/file.ts";
import { sources as filesRead } from "../output/messages.ts";
import { PublicNames } from "../public-names.ts";

/** Every `path` of a record. `merge` knows of a sweep's inputs in no other way. */
function pathsIn(record: unknown): string[] {
  if (typeof record !== "object" || record === null) return [];
  return Object.entries(record).flatMap(([key, value]) =>
    key === "path" && typeof value === "string" ? value : key === "params" ? [] : pathsIn(value),
  );
}

/** Plots are made last, since a legend breaks a long path into lines in which it would not be found. */
type MakePlots = (renamed: (label: string) => string) => readonly PlotSpec[];

export interface ReportRequest extends Omit<ReportContent, "figures"> {
  readonly plots: MakePlots;
  /** The `name=value` of each `--set`. */
  readonly set?: readonly string[];
  /** The values of each setting. */
  readonly settings?: readonly (readonly (string | null)[])[];
}

/** `path` is the model's. */
export async function writeReport(
  file: OutputFile,
  path: string,
  { sources, plots, set = [], settings = [], ...content }: ReportRequest,
): Promise<void> {
  const data = dataPaths(content.model).map((named) => named.path);
  const read = [...filesRead.keys()].filter((name) => !name.startsWith("--"));
  const strings = [
    ...content.model.params.map(({ value }) => value),
    ...set.map((written) => written.slice(written.indexOf("=") + 1)),
    ...new Set(settings.flat()),
  ].filter((value) => typeof value === "string");
  const names = new PublicNames(path, [...read, ...data, ...pathsIn(content.record)], strings);
  const specs = plots((label) => names.renamedIn(label));
  const page = await reportPage({
    ...names.renamedIn(content),
    figures: await Promise.all(specs.map(async (plot) => ({ svg: await toSvg(plot) }))),
    sources: sources.map(({ name, text }) => ({ name: names.nameOf(name), text: names.modelText(name, text) })),
  });
  writeWhole(file, page);
}
