// `pushout examples`
import { readdirSync, readFileSync } from "node:fs";
import { InputError } from "../../model/errors.ts";
import { EXAMPLE } from "../../model/text/paths.ts";
import { ROOT } from "../installation.ts";
import { stdout } from "../output/sink.ts";

const LIBRARY = new URL("rules/", ROOT);

const textOf = (name: string) => readFileSync(new URL(`${name}.rules`, LIBRARY), "utf8");

const summaryOf = (name: string) => /^#+ *(.*)/m.exec(textOf(name))?.[1] ?? "";

/** A copy of a model may be saved anywhere, so it names the library's data files as `example:NAME`. */
const relocatable = (text: string, files: readonly string[]) =>
  text.replace(/"([^"\n]+)"/g, (written, file) => (files.includes(file) ? `"${EXAMPLE}${file}"` : written));

export function examples(wanted: string | undefined): void {
  const files = readdirSync(LIBRARY);
  const names = files.flatMap((file) => /^(.+)\.rules$/.exec(file)?.[1] ?? []).sort();
  if (wanted === undefined) {
    const width = Math.max(...names.map((name) => name.length));
    for (const name of names) stdout.write(`${name.padEnd(width)}  ${summaryOf(name)}\n`);
    return;
  }
  const name = wanted.replace(/\.rules$/, "");
  if (!names.includes(name))
    throw new InputError({ message: `there is no example "${wanted}"`, mend: `choose from: ${names.join(", ")}` });
  stdout.write(relocatable(textOf(name), files));
}
