// A JavaScript engine optimises a function only once it has run often, which those of a thousand rules each do late
// or never. So functions that differ only in their numbers and in what they name are made closures of one text.
import { groupBy } from "../../../model/group-by.ts";
import { block, type Code, print } from "./code.ts";

export interface Definition {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly body: Code;
}

export interface NamedValue {
  readonly name: string;
  readonly value: string;
  readonly changes: boolean;
}

/** With fewer alike, each is soon optimised for its own constants, which is better. */
const MANY = 64;

/** Strings, properties and `case` labels, which stay as they are; then names; then numbers. */
const TOKEN = /"[^"]*"|\.[a-zA-Z]\w*|case \d+|([a-zA-Z]\w*)|(\d[\d.]*(?:e[+-]?\d+)?)/g;
const HOLE = "§";

const declare = ({ name, parameters, body }: Definition) => block(`function ${name}(${parameters.join(", ")})`, body);
// A `var` is read with no check that it has been set.
const bind = ({ name, value, changes }: NamedValue) => `${changes ? "var" : "const"} ${name} = ${value};`;

/** A function's text with its own variables numbered in order, and a hole for each value that could be passed in. */
function shapeOf({ parameters, body }: Definition, passable: ReadonlySet<string>, fixed: ReadonlySet<string>) {
  const locals = new Map<string, string>();
  const values: string[] = [];
  const text = print(block(`(${parameters.join(", ")}) =>`, body)).replace(TOKEN, (token, name, number) => {
    if (number !== undefined || passable.has(name)) {
      values.push(token);
      return HOLE;
    }
    if (name === undefined || fixed.has(name) || !/^[a-z].*\d/.test(name)) return token;
    if (!locals.has(name)) locals.set(name, `$${locals.size}`);
    return locals.get(name) as string;
  });
  // A bag in one and an urn in another would slow both.
  return { text, values, kind: text + values.map((value) => /^[a-zA-Z]*/.exec(value)).join() };
}

/** The bindings and functions of a program. */
export function declareAll(bindings: readonly NamedValue[], definitions: readonly Definition[], many = MANY): Code {
  const namesakes = groupBy(definitions, ({ name }) => name.replace(/[\d_].*/, ""));
  const candidates = [...namesakes.values()].filter(({ length }) => length >= many).flat();
  if (candidates.length === 0) return [bindings.map(bind), definitions.map(declare)];

  // Bindings that name functions are made after the closures, so they cannot be passed to them.
  const waits = new Set(definitions.map(({ name }) => name));
  for (const { name, value } of bindings) if (value.match(/\w+/g)?.some((word) => waits.has(word))) waits.add(name);
  const fixed = new Set(bindings.flatMap(({ name, changes }) => (changes || waits.has(name) ? [name] : [])));
  const passable = new Set([...bindings, ...definitions].flatMap(({ name }) => (fixed.has(name) ? [] : [name])));

  const shapes = candidates.map((definition) => ({ name: definition.name, ...shapeOf(definition, passable, fixed) }));
  const families = [...groupBy(shapes, ({ kind }) => kind).values()].filter(({ length }) => length >= many);
  const closures = new Map<string, { family: number; values: string[] }>();
  const makers = families.map((members, family) => {
    const [{ text, values: first }] = members;
    // Holes that are filled alike in every member share a parameter.
    const columns = first.map((_, hole) => members.map(({ values }) => values[hole]));
    const keys = columns.map((column) => column.join());
    const fillers = columns.map((column, hole) =>
      new Set(column).size === 1 ? column[0] : `_${keys.indexOf(keys[hole])}`,
    );
    const passed = [...first.keys()].filter((hole) => fillers[hole] === `_${hole}`);
    for (const { name, values } of members) closures.set(name, { family, values: passed.map((hole) => values[hole]) });
    const filled = text.split(HOLE).reduce((done, next, i) => done + fillers[i - 1] + next);
    return `const family${family} = (${passed.map((hole) => fillers[hole]).join(", ")}) => ${filled};`;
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
    if (closures.has(name)) made.set(name, `const ${name} = family${closure.family}(${closure.values.join(", ")});`);
  };
  for (const name of [...closures.keys()]) make(name);
  return [
    bindings.filter(({ name }) => !waits.has(name)).map(bind),
    makers,
    [...made.values()],
    bindings.filter(({ name }) => waits.has(name)).map(bind),
    definitions.filter(({ name }) => !made.has(name)).map(declare),
  ];
}
