// The files that the page can hand over.
import { csvLine } from "../../formats/tables/csv.ts";
import type { Remote } from "../remote.ts";
import type { ModelFiles } from "../site.ts";
import type { Checker } from "../worker/checker.ts";
import { h } from "./dom.ts";
import { labelOf, type PlayedRun } from "./run/player.ts";

export interface Download {
  /** What the downloads of one run are listed under. */
  readonly heading: string;
  readonly title: string;
  readonly file: string;
  readonly content: () => string | Promise<string>;
}

const namesOf = ({ model }: PlayedRun) => model?.observables.map(({ name }) => name) ?? [];

function csvOf(run: PlayedRun): string {
  const rows = run.times.map((time, row) => csvLine([time, ...run.columns.map((column) => column[row])]));
  return csvLine(["time", ...namesOf(run)]) + rows.join("");
}

export function downloads(
  { name, text }: ModelFiles,
  runs: readonly PlayedRun[],
  checker: Remote<Checker>,
): Download[] {
  const stem = name.replace(/\.rules$/, "");
  const compared = runs.length > 1;
  const ofRuns = runs.flatMap((run, k) => {
    const heading = compared ? labelOf(run) : "";
    const own = compared ? `${stem}-${k + 1}` : stem;
    const saved = (file: "acset" | "vars") => async () => (await run.engine.call("acset"))[file] ?? "";
    const vars = { heading, title: "State's vars (JSON)", file: `${own}.vars.json`, content: saved("vars") };
    const ofState = [
      { heading, title: "State (ACSet JSON)", file: `${own}.json`, content: saved("acset") },
      ...(run.model?.vars.length ? [vars] : []),
      { heading, title: "State (SVG)", file: `${own}-state.svg`, content: () => run.engine.call("drawing") },
    ];
    const rows = { heading, title: "Rows (CSV)", file: `${own}.csv`, content: () => csvOf(run) };
    return [...(run.times.length > 0 ? [rows] : []), ...(run.alive ? ofState : [])];
  });
  const curves = runs
    .filter(({ times }) => times.length > 0)
    .map((run) => ({
      setting: compared ? labelOf(run) : undefined,
      time: run.times,
      observables: namesOf(run).map((name, k) => ({ name, values: run.columns[k] })),
    }));
  const figure = {
    heading: "",
    title: "Figure (SVG)",
    file: `${stem}.svg`,
    content: () => checker.call("figure", curves, stem),
  };
  return [
    { heading: "", title: "Model (.rules)", file: `${stem}.rules`, content: () => text },
    ...(curves.length > 0 ? [figure] : []),
    ...ofRuns,
  ];
}

export async function save({ file, content }: Download): Promise<void> {
  const href = URL.createObjectURL(new Blob([await content()], { type: "application/octet-stream" }));
  h("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
