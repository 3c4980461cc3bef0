// The files that the page can hand over.
import { strToU8, zipSync } from "fflate";
import { byId, type Child, complain, fill, h, notify } from "./dom.ts";
import type { Playground } from "./playground.ts";
import type { PlayedRun } from "./run/played-run.ts";

type FileContent = string | Uint8Array<ArrayBuffer>;

/** A path that stays in the folder where an archive is unpacked. */
const isInside = (path: string) => !/^[/\\]|:|(^|[/\\])\.\.([/\\]|$)/.test(path);

function save(file: string, content: FileContent): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `remark` is shown once the file is saved. */
function item(title: string, file: string, content: () => FileContent | Promise<FileContent>, remark = () => "") {
  const onclick = async () => {
    byId("downloads").hidePopover();
    try {
      const [made, said] = [content(), remark()];
      save(file, await made);
      notify(said);
    } catch (error) {
      complain(error);
    }
  };
  return h("button", { type: "button", onclick }, title);
}

const stemOf = ({ source }: PlayedRun, runs: readonly PlayedRun[], k: number) =>
  source.name.replace(/\.rules$/, "") + (runs.length > 1 ? `-${k + 1}` : "");

/** The rows, with all that repeats them: the text that ran, the files that it read, and the commands. */
async function archive({ checker }: Playground, runs: readonly PlayedRun[]): Promise<FileContent> {
  const rows = runs.map((run, k) => [`${stemOf(run, runs, k)}-rows.csv`, run.csv()] as const);
  const commands = runs.map((run, k) => `# ${rows[k][0]}\n${run.commandSoFar}\n`);
  const read = (await Promise.all(runs.map(({ source, settings }) => checker.call("files", source, settings)))).flat();
  const files = [...read.filter(([path]) => isInside(path)), ...rows, ["command.sh", commands.join("")]];
  return zipSync(Object.fromEntries(files.map(([path, text]) => [path, strToU8(text)]))) as FileContent;
}

function itemsOfRun(run: PlayedRun, stem: string, remark: () => string): Child[] {
  const saved = (file: "acset" | "vars") => async () => (await run.engine.call("acset"))[file] ?? "";
  return [
    run.times.length > 0 && item("Rows (CSV)", `${stem}.csv`, () => run.csv(), remark),
    run.alive && item("State (ACSet JSON)", `${stem}.json`, saved("acset"), remark),
    run.alive && !!run.model?.vars.length && item("State's vars (JSON)", `${stem}.vars.json`, saved("vars"), remark),
    run.alive && item("State (SVG)", `${stem}-state.svg`, () => run.engine.call("drawing"), remark),
  ];
}

export async function listDownloads(playground: Playground): Promise<void> {
  fill(byId("downloads"));
  await playground.settled();
  const { source, panel, checker, faulty, edited } = playground;
  const stem = source.name.replace(/\.rules$/, "");
  const compared = panel.runs.length > 1;
  const runs = panel.runs.filter(({ times }) => times.length > 0);
  const stale = faulty && runs.length > 0;
  const model = stale ? ", with the model that ran" : edited ? ", with the model as edited here" : "";
  const repeat = (some: readonly PlayedRun[]) => () =>
    `To repeat its rows${model}: ${some.map((run) => run.commandSoFar).join("; ")}`;
  const figure = () => {
    const curves = runs.map((run) => ({ ...run.trajectory(), setting: compared ? run.label : undefined }));
    return checker.call("figure", curves, {
      title: stem,
      start: runs[0].model?.schedule.start,
      data: runs[0].observed,
    });
  };
  fill(
    byId("downloads"),
    stale && h("p", { className: "warning" }, "The text has a fault. The run is of the last text that had none."),
    item(faulty ? "Model, with its fault (.rules)" : "Model (.rules)", `${stem}.rules`, () => source.text),
    stale && item("Model that ran (.rules)", `${stem}.rules`, () => runs[0].source.text),
    runs.length > 0 && item("Model, rows and command (ZIP)", `${stem}.zip`, () => archive(playground, runs)),
    runs.length > 0 && item("Figure (SVG)", `${stem}.svg`, figure, repeat(runs)),
    ...runs.flatMap((run, k) => [
      compared && h("b", {}, run.label),
      ...itemsOfRun(run, stemOf(run, runs, k), repeat([run])),
    ]),
  );
}
