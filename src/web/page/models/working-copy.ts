// The text and the settings of the open model. They are held here alone, and each change is stored as it is made.
import { plainLines } from "../../../frontend/language/lines.ts";
import type { ModelFiles, PageSettings } from "../../site.ts";
import { baseOf, contentOf, newKey, settingsKey, type Version, type VersionStore } from "./versions.ts";

/** A model as it was before any change in the page. */
export interface Original {
  /** The fragment of its address. */
  readonly id: string;
  readonly source: ModelFiles;
  readonly settings: PageSettings;
}

interface Content {
  readonly text: string;
  readonly settings: PageSettings;
}

const contentIn = ({ source, settings }: Original): Content => ({ text: plainLines(source.text), settings });

/** Characters that one change may remove without leaving a version behind. */
const SMALL_CUT = 200;

/** Whether a change types or pastes over a long stretch, or over most of the text. Undo would not outlast a reload. */
function replacesMuch(before: string, after: string): boolean {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return before.length - head - tail > Math.min(SMALL_CUT, before.length / 2);
}

export class WorkingCopy {
  /** Whether the edits that were last open are of another text than the model now has, and so are only offered. */
  readonly superseded: boolean;
  private content: Content;
  /** The version that changes are written to. It is always one that this copy made: another tab may have any other. */
  private key: string | undefined;

  constructor(
    private readonly store: VersionStore,
    private original: Original,
  ) {
    const { text, settings } = contentIn(original);
    const base = baseOf(text, settings);
    const last = store.lastOpen(original.id);
    this.content =
      last?.base.text === base.text
        ? { text: last.text, settings: last.base.settings === base.settings ? last.settings : settings }
        : { text, settings };
    this.superseded = !!last && last.text !== this.text && baseOf(last.text, settings).text !== last.base.text;
  }

  get id(): string {
    return this.original.id;
  }

  get text(): string {
    return this.content.text;
  }

  get settings(): PageSettings {
    return this.content.settings;
  }

  get source(): ModelFiles {
    return { ...this.original.source, text: this.text };
  }

  get originalText(): string {
    return contentIn(this.original).text;
  }

  get changed(): boolean {
    return contentOf(this.content) !== contentOf(contentIn(this.original));
  }

  /** The stored versions of this model, but for what is open. Newest first. */
  earlier(): Version[] {
    return this.store.of(this.id).filter((version) => contentOf(version) !== contentOf(this.content));
  }

  change(change: Partial<Content>): void {
    const content = { ...this.content, ...change };
    if (contentOf(content) === contentOf(this.content)) return;
    if (replacesMuch(this.text, content.text)) this.key = undefined;
    this.write(content);
  }

  revert(): void {
    this.restore(contentIn(this.original));
  }

  /** What was open stays among the versions. */
  restore({ text, settings }: Content): void {
    this.key = undefined;
    this.write({ text, settings });
  }

  /** Takes what has changed in the model's file or in the flags that serve it. Edits stay among the versions. */
  rebase(original: Original): void {
    const [before, after] = [contentIn(this.original), contentIn(original)];
    this.original = original;
    if (contentOf(before) === contentOf(after)) return;
    const sameFlags = settingsKey(after.settings) === settingsKey(before.settings);
    if (this.text !== before.text || !sameFlags) this.key = undefined;
    this.write({
      text: after.text === before.text ? this.text : after.text,
      settings: sameFlags ? this.settings : after.settings,
    });
  }

  private write(content: Content): void {
    const { store, id, original } = this;
    this.content = content;
    if (this.changed) {
      this.key ??= newKey();
      const base = baseOf(this.originalText, original.settings);
      store.put({ ...content, name: original.source.name, key: this.key, model: id, base, savedAt: Date.now() });
    } else if (this.key) {
      store.remove(this.key);
      this.key = undefined;
    }
    store.markOpen(id, this.key);
  }
}
