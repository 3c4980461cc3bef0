// Highlighting and completion for the rule language.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import type { ObjectType } from "../../../algebra/csets/schema.ts";
import { BUILT_INS } from "../../../frontend/check/expressions/calls.ts";
import { RESERVED } from "../../../frontend/language/lexer.ts";
import { KEYWORDS } from "../../../frontend/language/syntax-errors.ts";
import { type Model, UPDATES } from "../../../model/model.ts";
import { FORMS } from "../../../random/distributions.ts";

const WORD = "[\\p{L}\\p{M}_][\\p{L}\\p{M}\\p{Nd}_]*";
const pattern = (source: string, flags = "u") => new RegExp(source, flags);
const NAME = pattern(`^${WORD}`);

/** L, I and R are far more often the values of an enum. */
const LEADING = new Set([
  ...KEYWORDS.filter((word) => word.length > 1),
  "unique",
  "cascade",
  "together",
  "in_turn",
  "as",
  "except",
  "into",
  "wrap",
]);
const TIMERS = ["DiscreteHazard", "ContinuousHazard", "Immediate", ...new Set(FORMS.map(({ family }) => family))];

const rules = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/^\d{4}-\d\d?-\d\d?/)) return "number";
    if (stream.match(/^(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/)) return "number";
    if (!stream.match(NAME)) {
      stream.next();
      return null;
    }
    const word = stream.current();
    const before = stream.string.slice(0, stream.start);
    // Most keywords are also fine as names.
    const isName = /(\.|\b(?:param|var|let|rule|flow|observe) +)$/.test(before) || stream.match(/^\s*[:=,)]/, false);
    if (word === "true" || word === "false") return "number";
    if (RESERVED.includes(word) ? !before.endsWith(".") : LEADING.has(word) && !isName) return "keyword";
    if (/\b(?:rule|flow) +$/.test(before)) return "strong";
    return /^\p{Lu}/u.test(word) ? "typeName" : null;
  },
  languageData: { commentTokens: { line: "#" } },
});

const style = HighlightStyle.define([
  { tag: tags.comment, color: "#68717b" },
  { tag: tags.keyword, color: "#00609a", fontWeight: "600" },
  { tag: tags.typeName, color: "#8a3f73" },
  { tag: [tags.number, tags.string], color: "#a34700" },
  { tag: tags.strong, fontWeight: "700" },
]);

export const highlighting = [rules, syntaxHighlighting(style)];

const offers = (labels: readonly string[], boost = 0): Completion[] => labels.map((label) => ({ label, boost }));

const namesOf = (items: readonly { readonly name: string }[]) => items.map(({ name }) => name);

const objectNamed = ({ schema }: Model, name: string | undefined) => schema.objects.find((one) => one.name === name);

/** The object that a path such as `e.tgt` leads to, going by the last `e: Edge` before it. */
function objectAt(model: Model, before: string, [head, ...steps]: string[]): ObjectType | undefined {
  const atoms = [...before.matchAll(pattern(`(${WORD})\\s*:\\s*(${WORD})`, "gu"))];
  const start = objectNamed(model, head) ?? objectNamed(model, atoms.findLast(([, name]) => name === head)?.[2]);
  return steps.reduce((object: ObjectType | undefined, step) => {
    const type = object?.fields.find(({ name }) => name === step)?.type;
    return type?.kind === "part" ? model.schema.objects[type.object] : undefined;
  }, start);
}

function fieldsAt(model: Model, before: string): readonly string[] | undefined {
  const near = before.slice(-300);
  const path = pattern(`(${WORD}(?:\\.${WORD})*)\\.$`).exec(near)?.[1];
  if (path) {
    const object = objectAt(model, before, path.split("."));
    return [...new Set(namesOf(object?.fields ?? model.schema.objects.flatMap(({ fields }) => fields)))];
  }
  const atom = objectNamed(model, pattern(`(${WORD})\\((?:[^()]*,)?\\s*$`).exec(near)?.[1]);
  return atom && namesOf(atom.fields);
}

function names({ schema, params, vars, declarations }: Model): Completion[] {
  const declared = (kind: "let" | "enum") =>
    declarations.flatMap((one) => {
      if (one.kind !== kind) return [];
      return one.kind === "enum" ? one.values.map(({ text }) => text) : one.name.text;
    });
  return [
    ...offers(namesOf(schema.objects), 2),
    ...offers([...namesOf(params), ...declared("enum")], 1),
    ...offers([...namesOf(vars), ...declared("let")], 1),
  ];
}

/** The atoms and lets of the declaration that `before` ends in. */
function localNames(before: string): string[] {
  const code = before.replace(/#.*|"(?:[^"\\\n]|\\.)*"/g, "");
  const starts = [...code.matchAll(/\b(?:rule|flow|init|observe|invariant|object)\b|^(?:at|every|when|let)\b/gm)];
  const named = pattern(`(${WORD})\\s*:\\s*${WORD}|\\blet\\s+(${WORD})`, "gu");
  return [...new Set([...code.slice(starts.at(-1)?.index).matchAll(named)].map(([, atom, bound]) => atom ?? bound))];
}

const BUILT_IN = [...offers([...new Set([...LEADING, ...RESERVED, ...UPDATES])]), ...offers([...BUILT_INS, ...TIMERS])];

/** `model` is the last one that had no fault. */
export function complete(context: CompletionContext, model: Model | undefined): CompletionResult | null {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(pattern(`${WORD}$`))?.from ?? pos;
  const before = state.sliceDoc(Math.max(0, from - 20_000), from);
  const line = state.sliceDoc(state.doc.lineAt(pos).from, from);
  if (/[#"]/.test(line.replace(/"(?:[^"\\]|\\.)*"/g, "")) || /\d$/.test(line)) return null;
  const fields = model && fieldsAt(model, before);
  if (!fields && from === pos && !explicit) return null;
  const options = fields
    ? offers(fields)
    : [...offers(localNames(before), 3), ...(model ? names(model) : []), ...BUILT_IN];
  return { from, options, validFor: pattern(`^${WORD}$`) };
}
