// What can be opened: the served model, the lessons, the library, links, new models, and whatever the browser has kept.
import { groupBy } from "../../../model/group-by.ts";
import { type ModelFiles, PLAIN, type SiteData } from "../../site.ts";
import { LIBRARY } from "../built.ts";
import { h } from "../dom.ts";
import { type SharedModel, unpack } from "./link.ts";
import { fileId, type Version } from "./versions.ts";
import type { Original } from "./working-copy.ts";

export interface CatalogueEntry extends Original {
  readonly title: string;
  /** Whether its imports and data are the library's, rather than the served model's. */
  readonly library?: boolean;
  readonly lesson?: string;
}

const EXAMPLES = LIBRARY.flatMap(([name, text]): CatalogueEntry[] => {
  const title = /^([^/]+)\.rules$/.exec(name)?.[1];
  if (!title) return [];
  const source = { name, text, files: LIBRARY };
  return [{ id: `example=${encodeURIComponent(title)}`, title, source, settings: PLAIN, library: true }];
});

const LESSONS = [
  {
    of: "life",
    title: "Life, with and without a shared clock",
    versus: { param: "tick", value: "ContinuousHazard(1)" },
    lesson:
      "The same three rules, from the same board. In the first run every match fires on the same tick; in the second each waits a random time of its own. Press Play.",
  },
  {
    of: "nowak-may",
    title: "Cooperation, synchronous or random",
    versus: { value: "random" },
    lesson:
      "One defector among cooperators. When all copy their best neighbour at once, cooperation lasts. When they copy one at a time, it does not. Press Play.",
  },
].flatMap(({ of, versus, ...words }): CatalogueEntry[] => {
  const example = EXAMPLES.find(({ title }) => title === of);
  return example ? [{ ...example, ...words, id: `lesson=${of}`, settings: { ...PLAIN, versus } }] : [];
});

const STARTER = `# Say what there is, how it changes, how it starts and what to count.
param birth = 0.1

object Cell

rule divide {
  keep   Cell
  create Cell
  timer  ContinuousHazard(birth)
}

init { create 10 of Cell }

observe cells = count(Cell)
schedule { until 30 }
`;

export const served = ({ model }: SiteData): CatalogueEntry | undefined =>
  model && { id: fileId(model.source.name), title: model.source.name, ...model };

export const home = (site: SiteData): CatalogueEntry => served(site) ?? LESSONS[0];

/** A name as it was typed, made fit for a file. */
export const newModelId = (name: string): string =>
  `new=${encodeURIComponent(
    name
      .trim()
      .replace(/\.rules$/, "")
      .replace(/^[-.]|[/\\:]/g, "_"),
  )}`;

/** A text that came with no files is given those of the page. Of two with one name, it gets the one that it meant. */
function withFiles(id: string, { name, text, settings, library }: SharedModel, site: SiteData): CatalogueEntry {
  const own = site.model?.source;
  const source: ModelFiles =
    own?.name === name && !library
      ? { ...own, text, files: [...own.files, ...LIBRARY] }
      : { name, text, files: [...LIBRARY, ...(own?.files ?? [])] };
  return { id, title: name, source, settings, library };
}

/** `kept` is newest first. Throws an InputError for a bad link. */
export async function entryAt(id: string, site: SiteData, kept: readonly Version[]): Promise<CatalogueEntry> {
  const known = [home(site), ...LESSONS, ...EXAMPLES].find((entry) => entry.id === id);
  if (known) return known;
  if (id.startsWith("link=")) return withFiles(id, await unpack(id.slice("link=".length)), site);
  const name = new URLSearchParams(id).get("new");
  if (name) return withFiles(id, { name: `${name}.rules`, text: STARTER, settings: PLAIN }, site);
  // The model that these versions were edited from is not in this page, so the newest stands in for it.
  const newest = kept.find(({ model }) => model === id);
  return newest ? withFiles(id, newest, site) : home(site);
}

export function galleryOptions(site: SiteData, open: CatalogueEntry, kept: readonly Version[]): HTMLElement[] {
  const own = served(site);
  const listed = { "This model": own ? [own] : [], Lessons: LESSONS, Examples: EXAMPLES };
  const ids = Object.values(listed).flatMap((entries) => entries.map(({ id }) => id));
  const others = [open, ...kept.map(({ model, name }) => ({ id: model, title: name }))].filter(
    ({ id }) => !ids.includes(id),
  );
  const yours = [...groupBy(others, ({ id }) => id).values()].map(([{ id, title }]) => ({
    id,
    title: id.startsWith("link=") ? `${title}, from a link` : title,
  }));
  const { Lessons, Examples, ...first } = listed;
  return Object.entries({ ...first, "In this browser": yours, Lessons, Examples })
    .filter(([, entries]) => entries.length > 0)
    .map(([label, entries]) =>
      h("optgroup", { label }, ...entries.map(({ id, title }) => new Option(title, id, false, id === open.id))),
    );
}
