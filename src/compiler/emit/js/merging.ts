// Function merging. A JavaScript engine optimises a function only once it has run often, which those of a thousand rules
// each do late or never. So functions whose trees differ only in their names and numbers become closures of one text.
import { groupBy } from "../../../model/group-by.ts";
import {
  block,
  type Code,
  type FunctionCode,
  type Js,
  js,
  type Leaf,
  leafText,
  type Name,
  print,
  someName,
  textOf,
} from "./code.ts";
import { declareFunction } from "./hoisting.ts";
import { inlineCalls } from "./inlining.ts";

export interface ModuleVariable {
  readonly name: Name;
  readonly value: Js;
  readonly changes: boolean;
}

/** The fewest functions of one shape that are merged. Fewer run faster apart, each optimised for its own constants. */
const MANY = 64;

// Unlike a `let`, a `var` is read with no check for the temporal dead zone.
const bind = ({ name, value, changes }: ModuleVariable) => js`${changes ? "var" : "const"} ${name} = ${value};`;

/** The variables and functions of a module. */
export function declareAll(
  variables: readonly ModuleVariable[],
  functions: readonly FunctionCode[],
  many = MANY,
): Code {
  const constants = new Set(variables.filter(({ changes }) => !changes).map(({ name }) => textOf(name)));
  const declare = (code: FunctionCode) => declareFunction(code, constants);
  const candidates = [...groupBy(functions, ({ name }) => name.stem).values()]
    .filter(({ length }) => length >= many)
    .flat();
  // Inlining would make one large text of what merging shares, so a program gets only one of the two.
  if (candidates.length === 0) return [variables.map(bind), inlineCalls(functions).map(declare)];

  // A variable that names a function is set after the closures are made, so it cannot be passed to one.
  const late = new Set(functions.map(({ name }) => textOf(name)));
  for (const { name, value } of variables)
    if (someName(value, (each) => late.has(textOf(each)))) late.add(textOf(name));
  const fixed = new Set(
    variables.filter(({ name, changes }) => changes || late.has(textOf(name))).map(({ name }) => textOf(name)),
  );
  const globals = new Set([...variables, ...functions].map(({ name }) => textOf(name)));

  /** Prints a function with its locals numbered in order, and `hole` for each leaf that could be passed in. */
  const render = ({ parameters, body }: FunctionCode, hole: (leaf: Leaf) => string) => {
    const locals = new Map<string, string>();
    return print(block(js`(${parameters}) =>`, body), (leaf) => {
      const text = leafText(leaf);
      if (fixed.has(text)) return text;
      if (typeof leaf === "number" || globals.has(text)) return hole(leaf);
      if (!locals.has(text)) locals.set(text, `$${locals.size}`);
      return locals.get(text) as string;
    });
  };
  const shapes = candidates.map((code) => {
    const values: string[] = [];
    // The stem is part of the shape: a function is shared only among structures of one class, so that its call sites stay monomorphic.
    const shape = render(
      code,
      (leaf) => `<${values.push(leafText(leaf)) && typeof leaf === "number" ? "" : (leaf as Name).stem}>`,
    );
    return { code, shape, values };
  });
  const families = [...groupBy(shapes, ({ shape }) => shape).values()].filter(({ length }) => length >= many);
  const closures = new Map<string, { family: number; values: string[] }>();
  const makers = families.map((members, family) => {
    // Holes that are filled alike in every member share a parameter.
    const columns = members[0].values.map((_, hole) => members.map(({ values }) => values[hole]));
    const keys = columns.map((column) => column.join());
    const fillers = columns.map((column, hole) =>
      new Set(column).size === 1 ? column[0] : `_${keys.indexOf(keys[hole])}`,
    );
    const passed = [...fillers.keys()].filter((hole) => fillers[hole] === `_${hole}`);
    for (const { code, values } of members)
      closures.set(textOf(code.name), { family, values: passed.map((hole) => values[hole]) });
    let hole = 0;
    return `const family${family} = (${passed.map((each) => fillers[each])}) => ${render(members[0].code, () => fillers[hole++])};`;
  });

  // A closure is made after those that it is passed. One that would be passed itself stays a plain function.
  const made = new Map<string, string>();
  const open = new Set<string>();
  const make = (name: string): void => {
    const closure = closures.get(name);
    if (!closure || made.has(name)) return;
    if (open.has(name)) return void closures.delete(name);
    open.add(name);
    closure.values.forEach(make);
    if (closures.has(name)) made.set(name, `const ${name} = family${closure.family}(${closure.values});`);
  };
  for (const name of [...closures.keys()]) make(name);
  return [
    variables.filter(({ name }) => !late.has(textOf(name))).map(bind),
    makers,
    [...made.values()],
    variables.filter(({ name }) => late.has(textOf(name))).map(bind),
    functions.filter(({ name }) => !made.has(textOf(name))).map(declare),
  ];
}
