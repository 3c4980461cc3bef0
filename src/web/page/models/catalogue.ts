// What can be opened: the served model, the lessons, the library and links. Changes to each are kept in the browser.
import { type ModelFiles, type PageSettings, PLAIN, type SiteData } from "../../site.ts";
import { LIBRARY } from "../built.ts";
import { h } from "../dom.ts";
import { type SharedModel, sharedFrom, unpack } from "./link.ts";

export interface CatalogueEntry {
  /** The fragment of its address. */
  readonly id: string;
  readonly title: string;
  readonly source: ModelFiles;
  readonly settings: PageSettings;
  readonly lesson?: string;
}

const EXAMPLES = LIBRARY.flatMap(([name, text]): CatalogueEntry[] => {
  const title = /^([^/]+)\.rules$/.exec(name)?.[1];
  return title
    ? [{ id: `example=${encodeURIComponent(title)}`, title, source: { name, text, files: LIBRARY }, settings: PLAIN }]
    : [];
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

export const served = ({ model }: SiteData): CatalogueEntry | undefined =>
  model && { id: "", title: model.source.name, ...model };

export const home = (site: SiteData): CatalogueEntry => served(site) ?? LESSONS[0];

/** Throws an InputError for a bad link. */
export async function entryAt(id: string, site: SiteData): Promise<CatalogueEntry> {
  if (!id.startsWith("link=")) return [...LESSONS, ...EXAMPLES].find((entry) => entry.id === id) ?? home(site);
  const { name, text, settings } = await unpack(id.slice("link=".length));
  const files = site.model?.source.name === name ? site.model.source.files : LIBRARY;
  return { id, title: name, source: { name, text, files }, settings };
}

export function galleryOptions(site: SiteData, open: CatalogueEntry): HTMLElement[] {
  const own = served(site);
  const groups = {
    "This model": own ? [own] : [],
    "From a link": open.id.startsWith("link=") ? [open] : [],
    Lessons: LESSONS,
    Examples: EXAMPLES,
  };
  return Object.entries(groups)
    .filter(([, entries]) => entries.length > 0)
    .map(([label, entries]) =>
      h("optgroup", { label }, ...entries.map(({ id, title }) => new Option(title, id, false, id === open.id))),
    );
}

export const sharedOf = ({ name, text }: ModelFiles, settings: PageSettings): SharedModel => ({ name, text, settings });

const keyOf = ({ id, source }: CatalogueEntry) => `pushout ${location.pathname} ${id || source.name}`;

/** What was changed in an entry, and whether the entry itself is still what it was then. */
export function draftOf(entry: CatalogueEntry): (SharedModel & { readonly current: boolean }) | undefined {
  try {
    const [base, draft] = localStorage.getItem(keyOf(entry))?.split("\n") ?? [];
    return { ...sharedFrom(draft), current: base === JSON.stringify(sharedOf(entry.source, entry.settings)) };
  } catch {
    // There is none, or the browser keeps nothing for this page.
    return undefined;
  }
}

/** Returns false if the browser will not keep it. */
export function keepDraft(entry: CatalogueEntry, draft: SharedModel): boolean {
  const [base, changed] = [sharedOf(entry.source, entry.settings), draft].map((one) => JSON.stringify(one));
  try {
    if (base === changed) localStorage.removeItem(keyOf(entry));
    else localStorage.setItem(keyOf(entry), `${base}\n${changed}`);
    return true;
  } catch {
    return false;
  }
}
