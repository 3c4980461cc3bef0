// V8 inlines only so much into one function, and spends that on the many thin layers of a firing before it comes to the
// random draws and indexes beneath them. So those layers are merged here. Calls within loops are left to V8.
// An inlined body sees its caller's locals, so no local may be named as a variable or function of the module is.
import { block, type Code, type FunctionCode, isLoop, type Js, js, print, statementCall, textOf } from "./code.ts";

/** In characters: the longest body that is inlined, and the length past which a function takes in no more. */
const [LONGEST, FULL] = [2500, 6000];

/** The same code, leaving a labelled block where it would return. */
function breaking<T extends Code>(code: T, label: string): T {
  if (typeof code === "string") return code.replaceAll("return;", `break ${label};`) as T;
  if (typeof code !== "object" || "stem" in code) return code;
  if ("head" in code) return { head: code.head, body: breaking(code.body, label) } as T;
  if ("holes" in code) return { strings: breaking(code.strings, label), holes: breaking(code.holes, label) } as T;
  return code.map((child) => breaking(child, label)) as Code as T;
}

export function inlineCalls(functions: readonly FunctionCode[]): FunctionCode[] {
  const byName = new Map(functions.map((code) => [textOf(code.name), code]));
  /** A function that is being worked on has an entry with no body, so that recursion is left alone. */
  const done = new Map<FunctionCode, { body?: Code; length: number }>();
  let labels = 0;

  const expand = ({ parameters }: FunctionCode, body: Code, args: readonly Js[]): Code => {
    const label = `inlined${labels++}`;
    // An argument may read a name that the callee declares too, so it is worked out in a scope outside.
    const outer = args.map((arg, i) => js`const ${`argument${i}`} = ${arg};`);
    const inner = parameters.map((parameter, i) => js`let ${parameter} = ${`argument${i}`};`);
    return block(`${label}:`, outer, block("", inner, block("", breaking(body, label))));
  };

  const inlined = (code: FunctionCode) => {
    const known = done.get(code);
    if (known) return known;
    const result: { body?: Code; length: number } = { length: Infinity };
    done.set(code, result);
    const text = print(code.body).replace(/\s+/g, " ");
    let { length } = text;
    const walk = (node: Code): Code => {
      if (Array.isArray(node)) return node.map(walk);
      if (typeof node === "object" && "head" in node) return isLoop(node) ? node : block(node.head, walk(node.body));
      const call = statementCall(node);
      const callee = call && byName.get(textOf(call.name));
      const inner = callee && callee.parameters.length === call.args.length && inlined(callee);
      if (!inner || inner.length > LONGEST || length + inner.length > FULL) return node;
      length += inner.length;
      return expand(callee, inner.body, call.args);
    };
    result.body = walk(code.body);
    // One that gives a value, or holds a function whose returns are its own, stays a call.
    if (!/return [^;]|=>/.test(text)) result.length = length;
    return result;
  };
  return functions.map((code) => ({ ...code, body: inlined(code).body }));
}
