// The model's text, with its faults underlined and listed.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic, Place } from "../../../model/errors.ts";
import type { Model } from "../../../model/model.ts";
import { byId, faultText, fill, h } from "../dom.ts";
import { complete, highlighting } from "./language.ts";

export class Editor {
  /** What completion offers names from. */
  model: Model | undefined;
  private readonly view = new EditorView({ parent: byId("editor") });

  constructor(private readonly edited: (text: string) => void) {}

  private get text(): string {
    return this.view.state.doc.toString();
  }

  /** Starts a new history. */
  open(doc: string): void {
    const extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      highlighting,
      // Nothing is selected at first, so Enter ends the line unless an arrow key has chosen a completion.
      autocompletion({
        icons: false,
        selectOnOpen: false,
        filterStrict: true,
        override: [(context) => complete(context, this.model)],
      }),
      // Tab is left to move the focus.
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The model's text" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && this.edited(this.text)),
    ];
    this.view.setState(EditorState.create({ doc, extensions }));
  }

  /** One change, which Undo takes back. */
  replace(insert: string): void {
    if (insert === this.text) return;
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert },
      annotations: isolateHistory.of("full"),
    });
  }

  mark(file: string, faults: readonly Diagnostic[], warnings: readonly Diagnostic[]): void {
    const all = [
      ...faults.map((diagnostic) => ({ diagnostic, severity: "error" as const })),
      ...warnings.map((diagnostic) => ({ diagnostic, severity: "warning" as const })),
    ].map((one) => {
      const { place } = one.diagnostic;
      return { ...one, range: place?.file === file && place.line > 0 ? this.wordAt(place) : undefined };
    });
    const underlined = all.flatMap(({ diagnostic: { message, mend }, severity, range }) =>
      range ? { ...range, severity, message: mend ? `${message}\n${mend}` : message } : [],
    );
    this.view.dispatch(setDiagnostics(this.view.state, underlined));
    const items = all.map(({ diagnostic, severity, range }) => {
      const onclick = () => {
        if (range)
          this.view.dispatch({ selection: { anchor: Math.min(range.from, this.text.length) }, scrollIntoView: true });
        this.view.focus();
      };
      const words = faultText(diagnostic, file);
      return h(
        "li",
        {},
        h("button", { type: "button", className: severity, onclick }, severity === "warning" && "Warning: ", ...words),
      );
    });
    fill(byId("faults"), ...items);
  }

  private wordAt({ line, column }: Place): { from: number; to: number } {
    const { state } = this.view;
    const within = state.doc.line(Math.min(line, state.doc.lines));
    const from = Math.min(within.from + column - 1, within.to);
    return { from, to: Math.min(within.to, Math.max(from + 1, state.wordAt(from)?.to ?? 0)) };
  }
}
