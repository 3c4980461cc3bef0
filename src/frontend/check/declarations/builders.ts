// The statements that build a grid or a network, or read a file.
import type { Type } from "../../../algebra/csets/schema.ts";
import { BOOL, constant, INT, partOf, REAL, STRING } from "../../../model/expressions.ts";
import type { Builder, Expr, Graph } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { ask } from "../../../model/varying.ts";
import { argumentsOf, type BuilderCall, dataFile } from "../expressions/arguments.ts";
import { fits, isNumber, sortName } from "../expressions/types.ts";
import { listed, refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import { fixedFlag, fixedNumber, timeScale } from "./timed-data.ts";

interface GeneratorParameter {
  readonly name: string;
  readonly type: Type;
  readonly initial?: Expr;
  /** What a value must be, in words and as a test. */
  readonly needs?: readonly [string, (value: number) => boolean];
}

const atLeast = (least: number): GeneratorParameter["needs"] => [`${least} or more`, (value) => value >= least];

const AXES = ["x", "y"];

const GENERATORS = {
  grid: [
    { name: "width", type: INT, needs: atLeast(0) },
    { name: "height", type: INT, needs: atLeast(0) },
    { name: "neighbours", type: INT, needs: ["4 or 8", (n) => n === 4 || n === 8] },
    { name: "wrap", type: BOOL, initial: constant(false, BOOL) },
    { name: "radius", type: INT, initial: constant(1, INT), needs: atLeast(0) },
  ],
  erdos_renyi: [{ name: "degree", type: REAL, needs: atLeast(0) }],
  barabasi_albert: [{ name: "m", type: INT, needs: atLeast(1) }],
  watts_strogatz: [
    { name: "degree", type: INT, needs: ["even, and 0 or more", (k) => k >= 0 && k % 2 === 0] },
    { name: "rewire", type: REAL, needs: ["from 0 to 1", (p) => p >= 0 && p <= 1] },
  ],
} satisfies Record<string, GeneratorParameter[]>;

const USAGE: Record<Builder["name"], string> = {
  grid: "grid(V, E, width = w, height = h, neighbours = 4, wrap = false, radius = 1)",
  erdos_renyi: "erdos_renyi(V, E, degree = k)",
  barabasi_albert: "barabasi_albert(V, E, m = k)",
  watts_strogatz: "watts_strogatz(V, E, degree = k, rewire = p)",
  edges: 'edges(V, E, "file", directed = false, columns = "src, tgt")',
  matrix: 'matrix(V, E, "file")',
  contacts: 'contacts(V, E, "file", duration = 20, unit = 1, start = 0, directed = false, columns = "t, src, tgt")',
  rle: 'rle(X, "file", x = 0, y = 0)',
  table: 'table(X, "file", columns = "id, age")',
};

function objectNamed(syntax: Syntax.Expr, usage: string, scope: NameScope): number {
  return syntax.kind === "name"
    ? scope.symbols.object(syntax)
    : refuse(syntax.place, "this must be the name of an object", usage);
}

/** The field that a builder fills, which it may do without if it is `optional`. */
function filledField(
  object: number,
  name: string,
  type: Type,
  { builder }: BuilderCall,
  scope: NameScope,
  optional = false,
): number {
  const field = scope.symbols.findField(object, name);
  const { objects } = scope.schema;
  if (field === undefined ? optional : fits(type, objects[object].fields[field].type)) return field ?? -1;
  const declared = `${name}: ${type.kind === "part" ? objects[type.object].name : type.kind}`;
  const message = `${builder.text} needs ${objects[object].name}.${name} to be ${sortName(scope.schema, type)}`;
  return refuse(builder.place, message, `declare "${declared}" in "object ${objects[object].name}"`);
}

function needDefaults(object: number, filled: readonly number[], { builder }: BuilderCall, scope: NameScope): void {
  const { name, fields } = scope.schema.objects[object];
  const bare = fields.filter((_, i) => !filled.includes(i) && !scope.context.defaults[object][i]);
  if (bare.length === 0) return;
  const mend = bare.some(({ type }) => type.kind === "part")
    ? "move the link to an object of its own, created afterwards"
    : `give it a default in "object ${name}"`;
  refuse(
    builder.place,
    `${builder.text} has no value for ${listed(bare.map((field) => `${name}.${field.name}`))}`,
    mend,
  );
}

/** A file's columns may give an object's attributes any value. */
function filledFromFile(object: number, { context, schema }: NameScope): void {
  context.created.add(object);
  for (const { type } of schema.objects[object].fields) context.produceAny(type);
}

function graphOf(call: BuilderCall, leading: readonly Syntax.Expr[], usage: string, scope: NameScope): Graph {
  const { report, context } = scope;
  const [vertex, edge] = report.each(leading.slice(0, 2), (syntax) => objectNamed(syntax, usage, scope));
  const [src, tgt] = report.each(["src", "tgt"], (name) => filledField(edge, name, partOf(vertex), call, scope));
  const name = call.builder.text;
  if (vertex === edge) refuse(call.place, `${name} needs two different objects`, usage);
  context.created.add(edge);
  const readsFile = name === "edges" || name === "contacts" || name === "matrix";
  if (name === "grid") context.created.add(vertex);
  if (readsFile) for (const object of [vertex, edge]) filledFromFile(object, scope);
  if (readsFile) filledField(vertex, "id", STRING, call, scope);
  if (name !== "edges" && name !== "matrix") report.attempt(() => needDefaults(edge, [src, tgt], call, scope));
  if (name === "grid") {
    needDefaults(
      vertex,
      report.each(AXES, (axis) => filledField(vertex, axis, INT, call, scope, true)),
      call,
      scope,
    );
  }
  return { vertex, edge, src, tgt };
}

function generatorArgument(
  { name, type, initial, needs }: GeneratorParameter,
  written: Syntax.Expr | undefined,
  call: BuilderCall,
  usage: string,
  scope: NameScope,
): Expr {
  if (!written) return initial ?? refuse(call.place, `${call.builder.text} needs "${name}"`, usage);
  const value = scope.typed(written, type, `"${name}"`);
  if (scope.reached && needs && value.kind === "constant" && !ask([value], (number) => needs[1](number as number))) {
    refuse(written.place, `"${name}" must be ${needs[0]}, not ${value.value}`, usage);
  }
  return value;
}

function contacts(call: BuilderCall, usage: string, scope: NameScope): Builder {
  const { leading, named } = argumentsOf(call, usage, 3, ["duration", "unit", "start", "directed", "columns"], scope);
  const [graph, file, duration, directed, scale] = scope.report.all(
    () => graphOf(call, leading, usage, scope),
    () => dataFile(leading[2], named.get("columns"), scope),
    () => fixedNumber(named, "duration", true, scope),
    () => fixedFlag(named, "directed", scope),
    () => timeScale(named, scope),
  );
  return {
    name: "contacts",
    graph,
    file,
    ...(duration && { duration }),
    ...(directed !== undefined && { directed }),
    scale,
  };
}

function matrix(call: BuilderCall, usage: string, scope: NameScope): Builder {
  const { leading } = argumentsOf(call, usage, 3, [], scope);
  const [graph, file] = scope.report.all(
    () => graphOf(call, leading, usage, scope),
    () => dataFile(leading[2], undefined, scope),
  );
  const { name, fields } = scope.schema.objects[graph.edge];
  const numbers = fields.filter(({ type }) => isNumber(type));
  const filled =
    (numbers.length === 1 ? numbers[0] : numbers.find((field) => field.name === "weight")) ??
    refuse(
      call.place,
      `matrix needs one numeric field of ${name} for its entries`,
      `declare "weight: real" in "object ${name}"`,
    );
  const field = fields.indexOf(filled);
  needDefaults(graph.edge, [graph.src, graph.tgt, field], call, scope);
  return { name: "matrix", graph, file, field };
}

/** The other objects that this one links to, and of which an id is all that it takes to make a part. */
function creatableTargets(object: number, { schema, context }: NameScope): number[] {
  const targets = schema.objects[object].fields.flatMap(({ type }) => (type.kind === "part" ? type.object : []));
  return [...new Set(targets)].filter((target) =>
    schema.objects[target].fields.every(
      ({ name, type }, field) => type.kind !== "part" && (name === "id" || context.defaults[target][field]),
    ),
  );
}

function rle(call: BuilderCall, usage: string, scope: NameScope): Builder {
  const { report, schema } = scope;
  const { leading, named } = argumentsOf(call, usage, 2, AXES, scope);
  const object = objectNamed(leading[0], usage, scope);
  scope.context.created.add(object);
  const { name, fields } = schema.objects[object];
  const links = fields.flatMap(({ type }, link) => (type.kind === "part" ? [{ link, grid: type.object }] : []));
  if (links.length !== 1) {
    const message = `rle needs ${name} to have one link, to the cell that it stands on, and it has ${links.length}`;
    refuse(leading[0].place, message, `write "object ${name} { cell: Cell }", where Cell has x and y`);
  }
  const [{ link, grid }] = links;
  const centred = constant(Number.NaN, REAL);
  const [axes, file, args] = report.all(
    () => report.each(AXES, (axis) => filledField(grid, axis, INT, call, scope)),
    () => dataFile(leading[1], undefined, scope),
    () =>
      report.each(AXES, (axis) =>
        generatorArgument({ name: axis, type: INT, initial: centred }, named.get(axis), call, usage, scope),
      ),
    () => needDefaults(object, [link], call, scope),
  );
  return { name: "rle", object, link, grid, axes, file, args };
}

export function builder(call: BuilderCall, scope: NameScope): Builder {
  const { text, place } = call.builder;
  const names = Object.keys(USAGE) as Builder["name"][];
  const name =
    names.find((known) => known === text) ??
    refuse(place, `there is no builder "${text}"`, didYouMean(text, names, `the builders are ${listed(names)}`));
  const usage = `write ${USAGE[name]}`;
  if (name === "contacts") return contacts(call, usage, scope);
  if (name === "matrix") return matrix(call, usage, scope);
  if (name === "rle") return rle(call, usage, scope);
  if (name === "table") {
    const { leading, named } = argumentsOf(call, usage, 2, ["columns"], scope);
    const [object, file] = scope.report.all(
      () => objectNamed(leading[0], usage, scope),
      () => dataFile(leading[1], named.get("columns"), scope),
    );
    filledFromFile(object, scope);
    const targets = creatableTargets(object, scope);
    for (const target of targets) filledFromFile(target, scope);
    return { name, object, file, targets };
  }
  if (name === "edges") {
    const { leading, named } = argumentsOf(call, usage, 3, ["directed", "columns"], scope);
    const [graph, file, directed] = scope.report.all(
      () => graphOf(call, leading, usage, scope),
      () => dataFile(leading[2], named.get("columns"), scope),
      () => fixedFlag(named, "directed", scope),
    );
    return { name, graph, file, ...(directed !== undefined && { directed }) };
  }
  const parameters: readonly GeneratorParameter[] = GENERATORS[name];
  const { leading, named } = argumentsOf(
    call,
    usage,
    2,
    parameters.map((parameter) => parameter.name),
    scope,
  );
  const [graph, args] = scope.report.all(
    () => graphOf(call, leading, usage, scope),
    () =>
      scope.report.each(parameters, (parameter) =>
        generatorArgument(parameter, named.get(parameter.name), call, usage, scope),
      ),
  );
  return { name, graph, args };
}
