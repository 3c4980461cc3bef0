// The playground's files, with a model and all that it names inside the page.
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { dataPaths } from "../../formats/data.ts";
import { parseOverrides } from "../../frontend/language/overrides.ts";
import { readText } from "../../loader/data.ts";
import { readModelText } from "../../loader/model.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { PLAIN, readModel, type SiteData } from "../../web/site.ts";
import { ROOT } from "../installation.ts";
import { sources } from "../output/messages.ts";

export interface PlayFlags {
  readonly set?: readonly string[];
  readonly seed?: number;
  readonly update?: string;
  readonly until?: string;
}

export interface Gathered {
  readonly model: NonNullable<SiteData["model"]>;
  /** Where on disk its files are, or were looked for. */
  readonly paths: readonly string[];
  readonly fault?: InputError;
}

const SLOT = '<script id="site" type="application/json">';

export const isPage = (html: string): boolean => html.includes(SLOT) && html.includes("<title>pushout</title>");

/**
 * Files are named from the model's folder, so an export tells nothing of where that is. A faulty model cannot say what
 * data it reads, and keeps what it had `before`. Throws only if there is no text to show.
 */
export function gather(
  path: string,
  { seed = PLAIN.seed, update, until, ...flags }: PlayFlags,
  before?: Gathered,
): Gathered {
  const set = (parseOverrides(flags).params ?? []).map(({ name, text }) => [name, text] as const);
  const settings = { seed, set, update, until };
  const [name, text] = [basename(path), readModelText(path)];
  const files = new Map<string, string>();
  const paths = [path];
  sources.set(name, text);
  const take = (file: string, from: string, read: (path: string) => string) => {
    paths.push(resolve(from, file));
    const content = read(resolve(from, file));
    for (const kept of [files, sources]) kept.set(file, content);
    return content;
  };

  let fault: InputError | undefined;
  try {
    const model = readModel(
      name,
      (file) => (file === name ? text : take(file, dirname(path), readModelText)),
      settings,
    );
    for (const { path: file, place } of dataPaths(model)) {
      const given = set.some(([, value]) => value === file);
      take(file, given ? "." : dirname(path), (found) => readText({ path: found, place }));
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    fault = error;
  }
  if ([...files.values()].reduce((sum, { length }) => sum + length, 0) > LIMITS.playedText) {
    throw new InputError({
      message: `the model's files are too large for a page: the limit is ${LIMITS.playedText / 2 ** 20} MiB`,
      mend: 'play with a part of the data, or use "pushout run"',
    });
  }
  const earlier =
    fault && before ? before.model.source.files.filter(([file]) => !paths.includes(resolve(dirname(path), file))) : [];
  return { model: { source: { name, text, files: [...new Map([...earlier, ...files])] }, settings }, paths, fault };
}

/** By name. */
export function pageFiles(site: SiteData): Map<string, string> {
  const built = (name: string) => readFileSync(new URL(`dist/playground/${name}`, ROOT), "utf8");
  // With no "<", nothing in a model can end the element that holds it.
  const json = JSON.stringify(site).replaceAll("<", "\\u003c");
  return new Map([
    ["index.html", built("index.html").replace(`${SLOT}{}`, () => SLOT + json)],
    ...["page.js", "page.css", "licences.txt"].map((name) => [name, built(name)] as const),
  ]);
}
