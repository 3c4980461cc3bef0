// V8 compiles the address and length of a constant array into a function, but within a loop it learns too late that a
// module's variable is constant. So a function copies those that its loops read into locals before it starts.
import { block, type Code, type FunctionCode, isLoop, js, type Name, named, rename, someName, textOf } from "./code.ts";

/** Generated code spells these as plain text. Each is also declared with `$` before its name, from which to copy it. */
export const COMMON = { N: "M.ints", F: "M.reals", V: "M.store.vars", R: "H.random", T: "H.tally" };

/** The loops of `code` that lie in no other. */
function loopsIn(code: Code): Code[] {
  if (Array.isArray(code)) return code.flatMap(loopsIn);
  if (typeof code !== "object" || !("head" in code)) return [];
  return isLoop(code) ? [code] : loopsIn(code.body);
}

/** `constants` are the names of the module's variables that never change. */
export function declareFunction({ name, parameters, body }: FunctionCode, constants: ReadonlySet<string>): Code {
  const head = js`function ${name}(${parameters})`;
  const loops = loopsIn(body);
  if (loops.length === 0) return block(head, body);
  const read = new Set<string>();
  someName(loops, (each) => constants.has(textOf(each)) && !read.add(textOf(each)));
  const copies = [
    ...Object.keys(COMMON).map((each) => `${each} = $${each}`),
    ...[...read].map((each) => `$${each} = ${each}`),
  ];
  const local = (each: Name) => (read.has(textOf(each)) ? named(`$${each.stem}`, each.id) : each);
  return block(head, js`const ${copies};`, rename(body, local));
}
