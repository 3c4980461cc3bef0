// The playground's files, with a model and all that it names inside the page.
import { readFileSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { dataPaths } from "../../formats/data.ts";
import { parseOverrides } from "../../frontend/language/overrides.ts";
import { readText } from "../../loader/data.ts";
import { readModelText } from "../../loader/model.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { EXAMPLE } from "../../model/text/paths.ts";
import { type PageSettings, PLAIN, readModel, type SiteData } from "../../web/site.ts";
import { ROOT } from "../installation.ts";
import { sources } from "../output/messages.ts";
import { PublicNames } from "../public-names.ts";

export interface PlayFlags {
  readonly set?: readonly string[];
  readonly seed?: number;
  readonly update?: string;
  readonly until?: string;
  readonly data?: string;
}

export interface Gathered {
  readonly model: NonNullable<SiteData["model"]>;
  /** Those of its files that are imports, and not data. */
  readonly imports: ReadonlySet<string>;
  /** Where on disk its files are, or were looked for. */
  readonly paths: readonly string[];
  readonly fault?: InputError;
}

const SLOT = '<script id="site" type="application/json">';

export const isPage = (html: string): boolean => html.includes(SLOT) && html.includes("<title>pushout</title>");

const onDisk = (model: string, file: string) => (file.startsWith(EXAMPLE) ? file : resolve(dirname(model), file));

/** A path that a flag gives from the working folder, as the page has it: from the model's. */
const fromModel = (model: string, file: string) =>
  isAbsolute(file) || file.startsWith(EXAMPLE) ? file : relative(dirname(model), file).replaceAll(sep, "/");

/**
 * A faulty model cannot say what data it reads, and keeps what it had `before`. Throws only if there is no text to
 * show.
 */
export function gather(
  path: string,
  { seed = PLAIN.seed, update, until, data, ...flags }: PlayFlags,
  before?: Gathered,
): Gathered {
  const set = (parseOverrides(flags).params ?? []).map(({ name, text }) => [name, text] as const);
  let settings: PageSettings = { seed, set, update, until };
  const [name, text] = [basename(path), readModelText(path)];
  const observed = data === undefined ? undefined : fromModel(path, data);
  const [files, unread, imports] = [new Map<string, string>(), new Map<string, string>(), new Set<string>()];
  const faults: InputError[] = [];
  const attempt = (act: () => void) => {
    try {
      act();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error);
    }
  };
  const take = (file: string, read: (path: string) => string) => {
    const whole = onDisk(path, file);
    try {
      const content = files.get(file) ?? read(whole);
      for (const kept of [files, sources]) kept.set(file, content);
      return content;
    } catch (error) {
      if (error instanceof InputError)
        unread.set(
          file,
          error.diagnostics[0].message.replace(whole, () => file),
        );
      throw error;
    }
  };
  const readImport = (file: string) => {
    imports.add(file);
    return file === name ? text : take(file, readModelText);
  };

  sources.set(name, text);
  attempt(() => {
    const named = () => dataPaths(readModel(name, readImport, settings));
    const given = new Set(named().map((file) => file.path));
    settings = {
      ...settings,
      set: set.map(([param, value]) => [param, given.has(value) ? fromModel(path, value) : value]),
    };
    for (const { path: file, place } of named()) attempt(() => take(file, (found) => readText({ path: found, place })));
  });
  const unknown = faults.length > 0 && before;
  if (unknown) settings = before.model.settings;
  if (observed !== undefined) attempt(() => take(observed, (found) => readText({ path: found })));
  if ([...files.values()].reduce((sum, { length }) => sum + length, 0) > LIMITS.playedText) {
    throw new InputError({
      message: `the model's files are too large for a page: the limit is ${LIMITS.playedText / 2 ** 20} MiB`,
      mend: 'play with a part of the data, or use "pushout run"',
    });
  }
  const earlier = unknown ? before.model.source.files.filter(([file]) => !unread.has(file)) : [];
  const source = { name, text, files: [...new Map([...earlier, ...files])], unread: [...unread], observed };
  const paths = [name, ...files.keys(), ...unread.keys()].map((file) => onDisk(path, file));
  return { model: { source, settings }, imports, paths, fault: faults.at(0) };
}

/** The model as an export holds it, with every file inside its folder. */
export function forExport(path: string, { model: { source, settings }, imports, paths }: Gathered): Gathered["model"] {
  const names = new PublicNames(path, paths);
  const nameOf = (file: string) => names.nameOf(onDisk(path, file));
  const textOf = (file: string, text: string) => (imports.has(file) ? names.modelText(onDisk(path, file), text) : text);
  return {
    source: {
      name: source.name,
      text: textOf(source.name, source.text),
      files: source.files.map(([file, text]) => [nameOf(file), textOf(file, text)]),
      observed: source.observed && nameOf(source.observed),
    },
    settings: {
      ...settings,
      set: settings.set.map(([param, value]) => [param, names.fileNamed(value, dirname(path)) ?? value]),
    },
  };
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
