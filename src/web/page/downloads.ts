// The files that the page can hand over.
import { csvLine } from "../../formats/tables/csv.ts";
import type { Remote } from "../remote.ts";
import type { Source } from "../site.ts";
import type { Checker } from "../worker/checker.ts";
import { h } from "./dom.ts";
import { labelOf, type Side } from "./player.ts";

export interface Download {
  /** What the downloads of one run are listed under. */
  readonly heading: string;
  readonly title: string;
  readonly file: string;
  readonly content: () => string | Promise<string>;
}

const namesOf = ({ model }: Side) => model?.observables.map(({ name }) => name) ?? [];

function csvOf(side: Side): string {
  const rows = side.times.map((time, row) => csvLine([time, ...side.columns.map((column) => column[row])]));
  return csvLine(["time", ...namesOf(side)]) + rows.join("");
}

export function downloads({ name, text }: Source, sides: readonly Side[], checker: Remote<Checker>): Download[] {
  const stem = name.replace(/\.rules$/, "");
  const compared = sides.length > 1;
  const ofRuns = sides.flatMap((side, k) => {
    const heading = compared ? labelOf(side) : "";
    const own = compared ? `${stem}-${k + 1}` : stem;
    const saved = (file: "acset" | "vars") => async () => (await side.engine.call("acset"))[file] ?? "";
    const vars = { heading, title: "State's vars (JSON)", file: `${own}.vars.json`, content: saved("vars") };
    const ofState = [
      { heading, title: "State (ACSet JSON)", file: `${own}.json`, content: saved("acset") },
      ...(side.model?.vars.length ? [vars] : []),
      { heading, title: "State (SVG)", file: `${own}-state.svg`, content: () => side.engine.call("drawing") },
    ];
    const rows = { heading, title: "Rows (CSV)", file: `${own}.csv`, content: () => csvOf(side) };
    return [...(side.times.length > 0 ? [rows] : []), ...(side.alive ? ofState : [])];
  });
  const runs = sides
    .filter(({ times }) => times.length > 0)
    .map((side) => ({
      setting: compared ? labelOf(side) : undefined,
      time: side.times,
      observables: namesOf(side).map((name, k) => ({ name, values: side.columns[k] })),
    }));
  const figure = {
    heading: "",
    title: "Figure (SVG)",
    file: `${stem}.svg`,
    content: () => checker.call("figure", runs, stem),
  };
  return [
    { heading: "", title: "Model (.rules)", file: `${stem}.rules`, content: () => text },
    ...(runs.length > 0 ? [figure] : []),
    ...ofRuns,
  ];
}

export async function save({ file, content }: Download): Promise<void> {
  const href = URL.createObjectURL(new Blob([await content()], { type: "application/octet-stream" }));
  h("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
