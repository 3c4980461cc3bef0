// The open model: its text and settings, and the check and the run that follow each change.
import { plainLines } from "../../frontend/language/lines.ts";
import type { Model } from "../../model/model.ts";
import { faultsOf } from "../remote.ts";
import { type ModelFiles, type PageSettings, PLAIN } from "../site.ts";
import { newChecker } from "./built.ts";
import { byId, say } from "./dom.ts";
import { Editor } from "./editor/editor.ts";
import { type CatalogueEntry, draftOf, keepDraft, sharedOf } from "./models/catalogue.ts";
import { RunPanel } from "./run/panel.ts";
import { showControls } from "./settings/controls.ts";
import { tabs } from "./tabs.ts";

/** Milliseconds after the last key before the text is checked. */
const CHECK_DELAY = 350;

export const notify = (text: string): void => say(byId("notice"), text);

/** Drops what was set for a param that has gone, or whose value in the text has been changed since. */
function pruned(settings: PageSettings, before: Model | undefined, after: Model): PageSettings {
  const valueIn = ({ params }: Model, param: string) => params.find(({ name }) => name === param)?.value;
  const { set, versus, update, until } = settings;
  const stands = (name: string) =>
    valueIn(after, name) !== undefined && (!before || valueIn(before, name) === valueIn(after, name));
  const unchanged = (entry: "update" | "until") => !before || before.schedule[entry] === after.schedule[entry];
  return {
    ...settings,
    set: set.filter(([name]) => stands(name)),
    update: unchanged("update") ? update : undefined,
    until: unchanged("until") ? until : undefined,
    versus: versus?.param && valueIn(after, versus.param) === undefined ? undefined : versus,
  };
}

export class Playground {
  readonly checker = newChecker();
  readonly panel = new RunPanel({
    rested: () => this.markRun(),
    chose: () => {
      this.openTab("part");
      // On a narrow screen it is far below; but arrow keys need the state to stay in sight.
      if (!document.activeElement?.matches(":focus-visible")) byId("model").scrollIntoView({ block: "nearest" });
    },
    reset: (play) => void this.restart(play),
  });
  settings = PLAIN;
  private readonly editor = new Editor(() => this.edited());
  private readonly openTab = tabs(() => {
    this.panel.inspect();
    void this.drawRules();
  });
  private entry: CatalogueEntry;
  /** The last text that had no fault. */
  private sound: { readonly source: ModelFiles; readonly model: Model } | undefined;
  private undrawn: { source: ModelFiles; settings: PageSettings; model: Model } | undefined;
  private timer: number | undefined;
  private turn = 0;

  constructor(entry: CatalogueEntry) {
    this.entry = entry;
    byId("revert").onclick = () => {
      this.settings = this.entry.settings;
      this.sound = undefined;
      this.editor.replace(this.entry.source.text);
      this.edited();
    };
    this.open(entry);
  }

  get id(): string {
    return this.entry.id;
  }

  get source(): ModelFiles {
    return { ...this.entry.source, text: this.editor.text };
  }

  open(entry: CatalogueEntry): void {
    this.adopt(entry);
    const draft = draftOf(this.entry);
    this.sound = undefined;
    this.settings = draft?.current ? draft.settings : entry.settings;
    this.panel.clear();
    for (const id of ["params", "run", "rules", "look"]) byId(id).replaceChildren();
    this.editor.open(draft?.text ?? this.entry.source.text);
    byId("lesson").hidden = !entry.lesson;
    say(byId("lesson"), entry.lesson ?? "");
    document.title = `${entry.title} · pushout`;
    notify("");
    if (draft && !draft.current) this.overwrite(true);
    this.keep();
    void this.restart(false);
  }

  /** The model or one of its files has been saved. */
  reload(entry: CatalogueEntry): void {
    const before = this.entry.source.text;
    const edited = this.editor.text !== before;
    this.adopt(entry);
    if (this.entry.source.text !== before) this.overwrite(edited);
    this.edited();
  }

  private adopt(entry: CatalogueEntry): void {
    this.entry = { ...entry, source: { ...entry.source, text: plainLines(entry.source.text) } };
  }

  private overwrite(edited: boolean): void {
    if (this.editor.text === this.entry.source.text) return;
    this.editor.replace(this.entry.source.text);
    notify(edited ? "The file has changed. Undo in the editor brings back your text." : "");
  }

  private keep(): void {
    const { source, settings, entry } = this;
    byId("revert").hidden =
      source.text === entry.source.text && JSON.stringify(settings) === JSON.stringify(entry.settings);
    if (!keepDraft(entry, sharedOf(source, settings)))
      notify("This browser will not keep your changes: download the model.");
  }

  private edited(): void {
    this.keep();
    this.turn++;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.restart(this.panel.playing, false), CHECK_DELAY);
  }

  /** A faulty text leaves the run where it is. If a new one is asked for all the same, it is of the last sound text. */
  private async restart(play: boolean, asked = true): Promise<void> {
    clearTimeout(this.timer);
    const turn = ++this.turn;
    const { editor, source: typed } = this;
    const result = await this.checker.call("check", typed, PLAIN).catch(faultsOf);
    if (turn !== this.turn) return;
    const faulty = !("schema" in result);
    document.body.classList.toggle("faulty", faulty);
    editor.mark(typed.name, faulty ? result : [], faulty ? [] : result.warnings);
    const sound = faulty ? asked && this.sound : { source: typed, model: result };
    if (!sound) return;

    const { source, model: checked } = sound;
    const settings = pruned(this.settings, this.sound?.model, checked);
    if (JSON.stringify(checked.view) !== JSON.stringify(this.sound?.model.view)) this.panel.followView();
    this.settings = settings;
    this.sound = sound;
    editor.model = checked;
    this.keep();
    this.panel.start(source, settings, play);

    // A bad setting is reported by the run.
    const running = await this.checker.call("check", source, settings).catch(() => undefined);
    if (turn !== this.turn) return;
    showControls(checked, running ?? checked, settings, (change) => {
      this.settings = { ...this.settings, ...change(this.settings) };
      void this.restart(this.panel.playing);
    });
    this.undrawn = { source, settings: running ? settings : PLAIN, model: running ?? checked };
    await this.drawRules();
  }

  private async drawRules(): Promise<void> {
    const { undrawn } = this;
    if (!undrawn || byId("rules").hidden) return;
    const diagrams = await this.checker.call("diagrams", undrawn.source, undrawn.settings);
    if (undrawn !== this.undrawn) return;
    this.undrawn = undefined;
    this.panel.rules.draw(undrawn.model, diagrams, this.panel.runs.length);
    this.panel.rules.show(this.panel.runs);
  }

  private markRun(): void {
    const [first] = this.panel.runs;
    if (first.source.text !== this.editor.text) return;
    const faults = this.panel.runs.flatMap((run) =>
      run.faults.filter(({ place }) => place?.file === first.source.name),
    );
    const warnings = this.panel.runs.flatMap(({ model, frame }) => [
      ...(model?.warnings ?? []),
      ...(frame?.warnings ?? []),
    ]);
    const distinct = <T>(all: T[]) => [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
    this.editor.mark(first.source.name, distinct(faults), distinct(warnings));
  }
}
