// The versions of models that the browser keeps. Each has a storage key of its own, so that tabs never overwrite one
// another's, and none is removed unless the user asks.
import { str as crc32 } from "crc-32";
import { groupBy } from "../../../model/group-by.ts";
import type { PageSettings } from "../../site.ts";
import { type SharedModel, sharedFrom } from "./link.ts";

export interface Version extends SharedModel {
  readonly key: string;
  /** The id of the catalogue entry that it was edited from. */
  readonly model: string;
  /** What that entry was then, as `baseOf` gives it. */
  readonly base: { readonly text: number; readonly settings: string };
  /** Milliseconds since 1970, or 0 if that is not known. */
  readonly savedAt: number;
}

/** A function, since a browser that keeps nothing for a page throws as soon as the storage is named. */
type StorageAccess = () => Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

const VERSION = "pushout/version/";
const LAST_OPEN = "pushout/open/";
/** Release 0.2.0 kept one version for each path and model. Its exports still do, so these are read where they are. */
const KEY_0_2 = /^pushout \S+ (.+)$/s;

export const settingsKey = ({ seed, set, update, until, versus }: PageSettings): string =>
  JSON.stringify([seed, set, update, until, versus?.param, versus?.value]);

export const baseOf = (text: string, settings: PageSettings): Version["base"] => ({
  text: crc32(text),
  settings: settingsKey(settings),
});

export const contentOf = ({ text, settings }: Pick<SharedModel, "text" | "settings">): string =>
  settingsKey(settings) + text;

export const fileId = (name: string): string => `file=${encodeURIComponent(name)}`;

export const newKey = (): string => VERSION + crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Nothing if the browser refuses, or if what it holds is damaged. */
function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

function parsed(key: string, stored: string): Version | undefined {
  if (key.startsWith(VERSION)) {
    const { model, base, savedAt } = JSON.parse(stored) as Version;
    return { ...sharedFrom(stored), key, model: model.toString(), base: { ...base }, savedAt: Number(savedAt) };
  }
  const id = KEY_0_2.exec(key)?.[1];
  if (id === undefined) return undefined;
  const [base, edited] = stored.split("\n").map(sharedFrom);
  const model = id === base.name ? fileId(id) : id;
  return { ...edited, key, model, base: baseOf(base.text, base.settings), savedAt: 0 };
}

export class VersionStore {
  /** Those that the browser would not keep, by key. They last as long as the page. */
  private readonly refused = new Map<string, Version>();

  /** `shared` is that of all tabs, and `own` that of this tab. */
  constructor(
    private readonly shared: StorageAccess,
    private readonly own: StorageAccess,
  ) {}

  /** Whether closing the page would lose a version. */
  get unsaved(): boolean {
    return this.refused.size > 0;
  }

  /** Newest first. */
  all(): Version[] {
    const keys = attempt(() => Array.from({ length: this.shared().length }, (_, k) => this.shared().key(k) ?? ""));
    const stored = (keys ?? [])
      .filter((key) => !this.refused.has(key))
      .flatMap((key) => attempt(() => parsed(key, this.shared().getItem(key) ?? "")) ?? []);
    return [...this.refused.values(), ...stored].sort((a, b) => b.savedAt - a.savedAt);
  }

  /** Newest first, and one of any that are alike. */
  of(model: string): Version[] {
    const own = this.all().filter((version) => version.model === model);
    return [...groupBy(own, contentOf).values()].map(([newest]) => newest);
  }

  put(version: Version): void {
    this.refused.set(version.key, version);
    this.retry();
  }

  remove(key: string): void {
    this.refused.delete(key);
    attempt(() => this.shared().removeItem(key));
    this.retry();
  }

  /** Removes a version that `of` gave, and those that it stood for. */
  removeAlike(version: Version): void {
    for (const other of this.all())
      if (other.model === version.model && contentOf(other) === contentOf(version)) this.remove(other.key);
  }

  /** The version that this tab last had open, or else any tab. Nothing if that was the model unchanged. */
  lastOpen(model: string): Version | undefined {
    const [own, shared] = [this.own, this.shared].map((storage) => attempt(() => storage().getItem(LAST_OPEN + model)));
    const key = own ?? shared ?? undefined;
    return this.all().find((version) => version.model === model && (key === undefined || version.key === key));
  }

  markOpen(model: string, key = ""): void {
    for (const storage of [this.own, this.shared]) attempt(() => storage().setItem(LAST_OPEN + model, key));
  }

  private retry(): void {
    for (const { key, ...version } of this.refused.values()) {
      attempt(() => {
        this.shared().setItem(key, JSON.stringify(version));
        this.refused.delete(key);
      });
    }
  }
}
