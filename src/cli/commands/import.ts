// `pushout import`
import { basename } from "node:path";
import { Source } from "../../formats/data.ts";
import { RESERVED } from "../../frontend/language/lexer.ts";
import { print } from "../../frontend/language/print.ts";
import type { ImportOptions } from "../../import/build.ts";
import { tooLong, translateModel } from "../../import/index.ts";
import { LIMITS } from "../../model/limits.ts";
import { read } from "../load.ts";
import { stdout } from "../output/sink.ts";

/** Names from the file go into comments, so a line break in one must not end the comment. */
const oneLine = (text: string) => text.replace(/[\s\p{Cc}]+/gu, " ");

function comment(text: string): string {
  const lines = oneLine(text).match(/\S.{0,115}(?= |$)|\S+/g) ?? [];
  return lines.map((line) => `# ${line}\n`).join("");
}

/** The `.rules` text for an SBML, Kappa, PNML or AlgebraicPetri file. */
export function importText(text: string, path: string, options: ImportOptions = {}): string {
  const source = new Source(path, text);
  const { origin, notes, sections, labels } = translateModel(source, RESERVED, options);
  const labelled = (text: string) =>
    text.replace(/^(?:param|var|let) ([^\s:(]+).*/gm, (line, name) => {
      const label = labels?.get(name);
      return label ? `${line}  # ${oneLine(label)}` : line;
    });
  const header = [`Imported from ${basename(path)}, ${origin}.`, ...notes].map(comment).join("");
  const body = sections.map((section) => comment(section.comment ?? "") + labelled(print(section.declarations)));
  const model = [header, ...body].filter((part) => part !== "").join("\n");
  if (Buffer.byteLength(model) <= LIMITS.modelBytes) return model;
  throw tooLong(source);
}

export function importFile(path: string, options?: ImportOptions): void {
  stdout.write(importText(read({ path }), path, options));
}
