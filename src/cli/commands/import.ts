// `pushout import`
import { basename } from "node:path";
import { Source } from "../../formats/data.ts";
import { RESERVED } from "../../frontend/language/lexer.ts";
import { print } from "../../frontend/language/print.ts";
import { translateModel } from "../../import/index.ts";
import { LIMITS } from "../../model/limits.ts";
import { read } from "../load.ts";
import { stdout } from "../output/sink.ts";

/** Names from the file go into comments, so a line break in one must not end the comment. */
function comment(text: string): string {
  const lines = text.replace(/[\s\p{Cc}]+/gu, " ").match(/\S.{0,115}(?= |$)|\S+/g) ?? [];
  return lines.map((line) => `# ${line}\n`).join("");
}

/** The `.rules` text for an SBML, PNML or AlgebraicPetri file. */
export function importText(text: string, path: string): string {
  const source = new Source(path, text);
  const { origin, notes, sections } = translateModel(source, RESERVED);
  const header = [`Imported from ${basename(path)}, ${origin}.`, ...notes].map(comment).join("");
  const body = sections.map(
    (section) => comment(section.comment ?? "") + (section.declarations.length > 0 ? print(section.declarations) : ""),
  );
  const model = [header, ...body].filter((part) => part !== "").join("\n");
  if (Buffer.byteLength(model) <= LIMITS.modelBytes) return model;
  throw source.fault(0, `its translation would pass the ${LIMITS.modelBytes / 2 ** 20} MB that a model file may have`);
}

export function importFile(path: string): void {
  stdout.write(importText(read({ path }), path));
}
