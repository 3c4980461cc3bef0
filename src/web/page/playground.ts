// The open model, and the check and the run that follow each change to it.
import type { Model } from "../../model/model.ts";
import { faultsOf } from "../remote.ts";
import { type ModelFiles, type PageSettings, PLAIN } from "../site.ts";
import { newChecker } from "./built.ts";
import { byId, complain, notify, say } from "./dom.ts";
import { Editor } from "./editor/editor.ts";
import type { CatalogueEntry } from "./models/catalogue.ts";
import type { SharedModel } from "./models/link.ts";
import { otherPorts } from "./models/ports.ts";
import { showVersions } from "./models/version-list.ts";
import { settingsKey, type VersionStore } from "./models/versions.ts";
import { WorkingCopy } from "./models/working-copy.ts";
import { RunPanel } from "./run/panel.ts";
import { Controls } from "./settings/controls.ts";
import { fieldsOf, pruned } from "./settings/fields.ts";
import { tabs } from "./tabs.ts";

/** Milliseconds after the last key before the text is checked. */
const CHECK_DELAY = 350;

const SUPERSEDED = "The model's file has changed. Your edits are under Versions.";

export class Playground {
  readonly checker = newChecker();
  readonly panel = new RunPanel({
    settled: () => this.settled(),
    rested: () => this.markRun(),
    chose: () => {
      this.openTab("part");
      // On a narrow screen it is far below; but arrow keys need the state to stay in sight.
      if (!document.activeElement?.matches(":focus-visible")) byId("model").scrollIntoView({ block: "nearest" });
    },
  });
  private readonly editor = new Editor((text) => this.typed(text));
  private readonly controls = new Controls((change) => this.changeSettings(change));
  private readonly openTab = tabs(() => {
    this.panel.inspect();
    void this.drawRules();
  });
  private copy: WorkingCopy;
  /** The last text that had no fault. */
  private sound: { readonly source: ModelFiles; readonly model: Model } | undefined;
  /** The model for which the settings were made. Where the text has changed a value since, the text wins. */
  private settingsFor: Model | undefined;
  private diagramsStale = false;
  private timer: number | undefined;
  private refreshing = Promise.resolve();
  /** Counts changes, so that the answer to an earlier one can be dropped. */
  private revision = 0;

  constructor(
    private readonly store: VersionStore,
    public entry: CatalogueEntry,
  ) {
    this.copy = new WorkingCopy(store, entry);
    byId("revert").onclick = () => this.replace(() => this.copy.revert());
    addEventListener("storage", () => this.showCopy());
    this.begin();
  }

  get source(): ModelFiles {
    return this.copy.source;
  }

  get shared(): SharedModel {
    const { source, text, settings } = this.copy;
    return { name: source.name, text, settings, library: this.entry.library };
  }

  get edited(): boolean {
    return this.copy.text !== this.copy.originalText;
  }

  /** Whether the text has a fault, once all is `settled`. */
  get faulty(): boolean {
    return this.sound?.source.text !== this.copy.text;
  }

  /** Opens another model, or takes up the changes to the file of this one. */
  open(entry: CatalogueEntry): void {
    this.controls.commit();
    const { copy, edited } = this;
    this.entry = entry;
    if (entry.id !== copy.id) {
      this.copy = new WorkingCopy(this.store, entry);
      this.begin();
      return;
    }
    const { text } = copy;
    copy.rebase(entry);
    if (copy.text !== text) notify(edited ? SUPERSEDED : "");
    this.editor.replace(copy.text);
    this.refresh();
  }

  /** Resolves once the run is of all that has been typed, in the editor or in a box. */
  async settled(): Promise<void> {
    this.controls.commit();
    for (let awaited: unknown; this.timer !== undefined || awaited !== this.refreshing; ) {
      if (this.timer !== undefined) this.refresh();
      awaited = this.refreshing;
      await awaited;
    }
  }

  private begin(): void {
    const { entry, copy } = this;
    this.sound = this.settingsFor = undefined;
    this.panel.clear();
    this.controls.clear();
    this.editor.open(copy.text);
    byId("lesson").hidden = !entry.lesson;
    say(byId("lesson"), entry.lesson ?? "");
    document.title = `${entry.title} · pushout`;
    notify(copy.superseded ? SUPERSEDED : "");
    this.refresh();
  }

  private typed(text: string): void {
    if (text === this.copy.text) return;
    this.copy.change({ text });
    this.revision++;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), CHECK_DELAY);
  }

  private changeSettings(change: (settings: PageSettings) => PageSettings): void {
    notify("");
    try {
      this.copy.change({ settings: change(this.copy.settings) });
    } catch (error) {
      complain(error);
    }
    this.refresh();
  }

  /** For a change of the text and its settings together. */
  private replace(change: () => void): void {
    change();
    this.settingsFor = undefined;
    this.editor.replace(this.copy.text);
    notify("");
    this.refresh();
  }

  private showCopy(): void {
    const { copy, store } = this;
    byId("revert").hidden = !copy.changed;
    byId("edited").hidden = !this.edited;
    byId("unsaved").hidden = !store.unsaved;
    showVersions(copy, otherPorts(store.all().length > 0), {
      open: (version) => this.replace(() => copy.restore(version)),
      remove: (version) => {
        store.removeAlike(version);
        this.showCopy();
      },
    });
  }

  private refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.showCopy();
    this.refreshing = this.checkAndRun(++this.revision);
  }

  /** While the text has a fault, the run and the controls are those of the last text that had none. */
  private async checkAndRun(revision: number): Promise<void> {
    const { editor, checker, copy, panel } = this;
    const { source: typed, settings: wanted } = copy;
    // A text may be complete only with its settings, as when a flag names its data file.
    let complete = true;
    const result = await checker.call("check", typed, PLAIN).catch((error) => {
      complete = false;
      return checker.call("check", typed, wanted).catch(() => faultsOf(error));
    });
    if (revision !== this.revision) return;
    const faulty = !("schema" in result);
    document.body.classList.toggle("faulty", faulty);
    editor.mark(typed.name, faulty ? result : [], faulty ? [] : result.warnings);
    if (!faulty) {
      if (JSON.stringify(result.view) !== JSON.stringify(this.sound?.model.view)) panel.followView();
      // The values of an incomplete text are those of its settings, so a change in them is no edit of the text.
      copy.change({ settings: pruned(wanted, complete ? this.settingsFor : undefined, result) });
      this.sound = { source: typed, model: result };
      this.settingsFor = editor.model = result;
    }
    if (!this.sound) return;

    const { source, model } = this.sound;
    const settings = pruned(copy.settings, undefined, model);
    const [first] = panel.runs;
    if (first?.source !== source || settingsKey(first.settings) !== settingsKey(settings)) {
      panel.start(source, settings);
      this.diagramsStale = true;
    }
    // A bad setting is reported by the run.
    const running = await checker.call("check", source, settings).catch(() => model);
    if (revision !== this.revision) return;
    this.controls.show(fieldsOf(model, running, settings));
    void this.drawRules();
  }

  private async drawRules(): Promise<void> {
    const { runs, rules } = this.panel;
    if (!this.diagramsStale || byId("rules").hidden || runs.length === 0) return;
    const drawn = await Promise.all(
      runs.map(({ source, settings }) => this.checker.call("diagrams", source, settings).catch(() => [])),
    );
    if (runs[0].source !== this.panel.runs[0]?.source || runs[0].settings !== this.panel.runs[0].settings) return;
    this.diagramsStale = false;
    rules.draw(drawn);
    rules.show(this.panel.runs);
  }

  private markRun(): void {
    const { runs } = this.panel;
    const { name, text } = runs[0].source;
    if (text !== this.copy.text) return;
    const faults = runs.flatMap((run) => (run.faults.some(({ place }) => place?.file === name) ? run.faults : []));
    const warnings = runs.flatMap(({ model, frame }) => [...(model?.warnings ?? []), ...(frame?.warnings ?? [])]);
    const distinct = <T>(all: T[]) => [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
    this.editor.mark(name, distinct(faults), distinct(warnings));
  }
}
