// Generated JavaScript as a tree, and its one printer. Names and numbers stay nodes until they are printed, so that
// questions about code are asked of the tree and never of text. A string in the tree is always the compiler's own.

/** An identifier. Names with one stem stand for things of one kind. */
export interface Name {
  readonly stem: string;
  readonly id: number | string;
}

interface Template {
  readonly strings: readonly string[];
  /** A list is printed with commas. */
  readonly holes: readonly (Js | readonly Js[])[];
}

/** An expression, or a statement of one line. */
export type Js = string | number | Name | Template;

export type Code = Js | false | undefined | readonly Code[] | { readonly head: Js; readonly body: Code };

export interface FunctionCode {
  readonly name: Name;
  readonly parameters: readonly Js[];
  readonly body: Code;
}

export const js = (strings: readonly string[], ...holes: Template["holes"]): Js => ({ strings, holes });
export const named = (stem: string, id: Name["id"] = ""): Name => ({ stem, id });
export const textOf = ({ stem, id }: Name): string => `${stem}${id}`;
export const isName = (code: Code): code is Name => typeof code === "object" && "stem" in code;

export const call = (callee: Js, ...args: Js[]): Js => js`${callee}(${args})`;
/** A call as a statement. */
export const run = (callee: Js, ...args: Js[]): Js => js`${callee}(${args});`;
/** The parts of a statement that `run` made for a named function. */
export function statementCall(code: Code): { name: Name; args: readonly Js[] } | undefined {
  if (typeof code !== "object" || !("strings" in code) || code.strings.join() !== ",(,);") return undefined;
  const [name, args] = code.holes;
  return isName(name) && Array.isArray(args) ? { name, args } : undefined;
}

export const define = (name: Js, value: Js): Js => js`const ${name} = ${value};`;
export const assign = (place: Js, value: Js): Js => js`${place} = ${value};`;

export function join(items: readonly Js[], separator: string, empty: Js = ""): Js {
  return items.length === 0 ? empty : { strings: ["", ...items.slice(1).map(() => separator), ""], holes: items };
}

export const and = (conditions: readonly Js[]): Js =>
  join(
    conditions.filter((c) => c !== "true"),
    " && ",
    "true",
  );
export const or = (conditions: readonly Js[]): Js => js`(${join(conditions, " || ", "false")})`;

export function isEmpty(code: Code): boolean {
  return Array.isArray(code) ? code.every(isEmpty) : !code;
}

export const block = (head: Js, ...body: Code[]): Code => ({ head, body });

export function isLoop({ head }: { readonly head: Js }): boolean {
  const start = typeof head === "object" && "strings" in head ? head.strings[0] : head;
  return typeof start === "string" && /^(for|while) /.test(start);
}

/** A block that is left out when it would do nothing. */
export const around = (head: Js, ...body: Code[]): Code => !isEmpty(body) && { head, body };

export const when = (condition: Js, ...body: Code[]): Code =>
  around(condition === "true" ? "" : js`if (${condition})`, body);

/** The first of these cases whose condition holds. */
export const firstOf = (cases: readonly (readonly [Js, Code])[]): Code =>
  cases.map(([condition, body], i) => block(js`${i > 0 ? "else " : ""}if (${condition})`, body));

export function dispatch(value: Js, cases: Iterable<readonly [number, Code]>): Code {
  const arms = [...cases].map(([label, body]) => !isEmpty(body) && block(`case ${label}:`, body, "break;"));
  return around(js`switch (${value})`, arms);
}

/** Whether any name within `code` passes the test. */
export function someName(code: Code, test: (name: Name) => boolean): boolean {
  if (typeof code !== "object") return false;
  if ("stem" in code) return test(code);
  const children = "head" in code ? [code.head, code.body] : "holes" in code ? code.holes : code;
  return children.some((child) => someName(child, test));
}

/** The same code with each name replaced. */
export function rename<T extends Code>(code: T, to: (name: Name) => Name): T {
  if (typeof code !== "object") return code;
  if ("stem" in code) return to(code) as T;
  if ("head" in code) return { head: rename(code.head, to), body: rename(code.body, to) } as T;
  if ("holes" in code) return { ...code, holes: rename(code.holes, to) };
  return code.map((child) => rename(child, to)) as Code as T;
}

/** Whether a variable is live in `code`. */
export const uses = (code: Code, { stem, id }: Name): boolean =>
  someName(code, (name) => name.id === id && name.stem === stem);

export type Leaf = Name | number;

export const leafText = (leaf: Leaf): string =>
  typeof leaf !== "number" ? textOf(leaf) : leaf < 0 || Object.is(leaf, -0) ? `(-${-leaf})` : String(leaf);

/** `spell` gives the text of each name and number, in order. */
export function print(code: Code, spell = leafText): string {
  const inline = (node: Js | readonly Js[]): string => {
    if (typeof node === "string") return node;
    if (typeof node === "number" || "stem" in node) return spell(node);
    if (!("holes" in node)) return node.map(inline).join(", ");
    return node.holes.reduce((text: string, hole, i) => text + inline(hole) + node.strings[i + 1], node.strings[0]);
  };
  const lines: string[] = [];
  const walk = (node: Code, indent: string): void => {
    if (!node) return;
    if (Array.isArray(node)) for (const child of node) walk(child, indent);
    else if (typeof node === "object" && "head" in node) {
      lines.push(`${indent}${inline(node.head)} {`);
      walk(node.body, `${indent}  `);
      lines.push(`${indent}}`);
    } else lines.push(indent + inline(node as Js));
  };
  walk(code, "");
  // These two are names of globals. Until a line has run, V8 cannot know them for numbers, and boxes whatever meets them.
  return lines.join("\n").replace(/(?<!\.)\b(Infinity|NaN)\b/g, (name) => (name === "NaN" ? "(0 / 0)" : "1e999"));
}
