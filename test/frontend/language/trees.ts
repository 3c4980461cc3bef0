// Random syntax trees, rich in names that are keywords somewhere.
import fc from "fast-check";

export const withoutPlaces = (tree) =>
  JSON.parse(JSON.stringify(tree, (key, value) => (key === "place" ? undefined : value)));

const KEYWORDS = `param var let enum object equation rule flow init at every when observe invariant schedule import
  view layout colour speed unique to start ties until sample step update conflict mode rule_order integrator streams phase keep delete per require forbid
  L I R timer prefer weight chance priority dangling overlap each_order change create set cascade stop count exists pick
  clone as except merge into space wrap components repeat`.split(/\s+/);
const PLAIN = ["a", "Person", "x_1", "größe", "人", "__proto__", "constructor", "e5", "iffy", "sum"];
const COUNTERS = ["count", "exists", "pick"];

const named = (texts) => fc.constantFrom(...texts).map((text) => ({ text }));
const nameBut = (...left) => fc.oneof(named(PLAIN), named(KEYWORDS.filter((word) => !left.includes(word))));
const name = nameBut();
const word = fc.oneof(name, named("and or not if then else for of where by true false time elapsed".split(" ")));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = (arbitrary, minLength = 1) => fc.array(arbitrary, { minLength, maxLength: 3 });
const node = (kinds, fields = {}) => fc.record({ kind: fc.constantFrom(...kinds.split(" ")), ...fields });
const text = fc.string({ unit: fc.constantFrom(...'a "\\#{},\té😀') });
const shallow = { maxDepth: 3, depthIdentifier: "tree" };

const trees = fc.letrec((tie) => {
  const expr = tie("expr");
  const args = some(fc.record({ name: maybe(word), value: expr }), 0);
  const atom = fc.record({ name: maybe(name), object: name, fields: some(fc.record({ name: word, value: expr }), 0) });
  const pattern = fc.record({ atoms: some(atom), where: maybe(expr) });
  const creation = fc.record({ count: maybe(expr), atom });
  const body = some(tie("statement"), 0);
  const effects = [
    node("create", { creations: some(creation) }),
    node("set", { assignments: some(fc.record({ target: expr, op: fc.constantFrom("=", "+=", "-="), value: expr })) }),
    node("let", { name, value: expr }),
  ];
  const clause = fc.oneof(
    ...effects,
    node("keep delete per require forbid", { pattern }),
    node("L", { pattern: fc.record({ atoms: some(atom, 0), where: maybe(expr) }) }),
    node("I", { names: some(name, 0) }),
    node("R", { creations: some(creation, 0) }),
    node("when timer prefer weight chance priority", { value: expr }),
    node("dangling ties", { policy: name }),
    node("overlap"),
    node("each_order"),
    node("clone", {
      of: name,
      as: name,
      fields: some(fc.record({ name: word, value: expr }), 0),
      except: some(pattern, 0),
    }),
    node("merge", { from: name, into: name }),
    node("change", { target: expr, by: expr }),
  );
  const viewEntry = fc.oneof(
    node("layout", { value: name }),
    node("speed", { value: expr }),
    node("colour", { colourings: some(fc.record({ object: name, field: name }, { requiredKeys: ["object"] })) }),
  );
  const entry = fc.oneof(
    node("start until sample step", { value: expr }),
    node("update conflict mode rule_order integrator streams", { value: name }),
    node("phase", { members: some(name), update: maybe(name) }),
  );
  const index = (next) =>
    fc.oneof(
      node("enum", { name, type: name, members: maybe(some(expr)), next }),
      node("range", { name, from: expr, to: expr, next }),
    );
  const family = index(maybe(index(fc.constant(undefined))));
  const op = fc.constantFrom(..."or and == != < <= > >= + - * / % ^".split(" "));
  return {
    expr: fc.oneof(
      shallow,
      {
        weight: 10,
        arbitrary: fc.oneof(
          { weight: 4, arbitrary: name.map(({ text }) => ({ kind: "name", text })) },
          node("number", { value: fc.maxSafeNat(), real: fc.boolean() }),
          node("number", {
            value: fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }),
            real: fc.constant(true),
          }),
          node("date", { text: fc.constantFrom("2020-03-23", "1918-1-2") }),
          node("string", { value: text }),
          node("bool", { value: fc.boolean() }),
          node("time elapsed"),
        ),
      },
      { weight: 6, arbitrary: node("binary", { op, left: expr, right: expr }) },
      { weight: 3, arbitrary: node("unary", { op: fc.constantFrom("-", "not"), of: expr }) },
      { weight: 1, arbitrary: node("field", { of: expr, field: word }) },
      { weight: 1, arbitrary: node("if", { condition: expr, yes: expr, no: expr }) },
      { weight: 1, arbitrary: node("call", { callee: nameBut(...COUNTERS), args }) },
      { weight: 1, arbitrary: node("over", { callee: named(COUNTERS), pattern }) },
      { weight: 1, arbitrary: node("over", { callee: nameBut(...COUNTERS), level: maybe(expr), term: expr, pattern }) },
      { weight: 1, arbitrary: node("over", { callee: named(["pick"]), pattern, weight: expr }) },
      { weight: 1, arbitrary: node("over", { callee: named(["components"]), pattern, through: some(name) }) },
    ),
    statement: fc.oneof(
      shallow,
      node("stop"),
      ...effects,
      node("delete", { part: expr, cascade: fc.boolean() }),
      node("build", { builder: nameBut("delete", ...COUNTERS), args }),
      node("for", { count: maybe(expr), pattern, body }),
      node("for", { count: expr, pattern: fc.constant({ atoms: [] }), body }),
      node("if", { condition: expr, yes: body, no: body }),
    ),
    declaration: fc.oneof(
      node("param var", { name, type: maybe(name), value: expr }),
      node("param", { name, type: maybe(name), value: expr, prior: expr }),
      node("space", { axes: some(fc.record({ name: word, length: maybe(expr) })) }),
      node("let", { name, parameters: some(fc.record({ name, type: name }), 0), value: expr }),
      node("enum", { name, values: some(name, 0) }),
      node("object", {
        name,
        fields: some(fc.record({ name: word, type: name, unique: fc.boolean(), initial: maybe(expr) }), 0),
      }),
      node("equation", { name, object: name, claim: expr }),
      node("rule flow", { name, clauses: some(clause, 0) }),
      node("init", { body }),
      node("at every when", { value: expr, body }),
      node("observe", { name, family: maybe(family), value: expr, noisy: maybe(fc.constant(true)) }),
      node("invariant", { value: expr }),
      node("schedule", { entries: some(entry, 0) }),
      node("view", { entries: some(viewEntry, 0) }),
      node("import", { path: text }),
    ),
  };
});

export const expressions = trees.expr;
export const models = some(trees.declaration, 0);
