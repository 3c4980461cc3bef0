// Puts each imported file's declarations in the place of its first import.
import { InputError } from "../../model/errors.ts";
import type { Declaration } from "../../model/syntax.ts";
import { parse } from "./parse.ts";

/** The text of a file. Throws an InputError if there is none. */
type ReadFile = (path: string) => string;

const isAbsolute = (path: string) => /^([A-Za-z]:)?[/\\]/.test(path);

/** `path` as the file `from` means it. */
function beside(from: string, path: string): string {
  const folder = from.slice(0, Math.max(from.lastIndexOf("/"), from.lastIndexOf("\\")) + 1);
  return simplify(isAbsolute(path) ? path : folder + path);
}

function simplify(path: string): string {
  const kept: string[] = [];
  for (const step of path.split("/")) {
    if (step === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (step !== "." && (step !== "" || kept.length === 0)) kept.push(step);
  }
  return kept.join("/");
}

/** The declarations of the file at `path`, with no `import` left. `identify` gives all paths to one file one name. */
export function resolveImports(path: string, read: ReadFile, identify = simplify): Declaration[] {
  const seen = new Set([identify(path)]);
  const declarations: Declaration[] = [];
  const pending = parse(read(path), path).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind !== "import") {
      declarations.push(next);
      continue;
    }
    const file = beside(next.place.file, next.path);
    if (seen.has(identify(file))) continue;
    seen.add(identify(file));
    for (const imported of parse(readImport(file, next, read), file).reverse()) pending.push(imported);
  }
  return declarations;
}

function readImport(file: string, { place }: Declaration, read: ReadFile): string {
  try {
    return read(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(...error.diagnostics.map((diagnostic) => ({ place, ...diagnostic })));
  }
}
