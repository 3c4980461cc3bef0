import { Random } from "../../src/random/random.ts";
import { readInputs } from "../../src/simulation/inputs.ts";

const PLACE = { file: "m.rules", line: 1, column: 1 };

/**
 * A World of plain arrays. `objects` gives each field as a type's name or a list of enum values, and `defaults`
 * gives values by field name: new FakeWorld({ V: { id: "string", age: "int" } }, { age: 30 }).
 */
export class FakeWorld {
  reserved = [];
  texts = [];
  codes = new Map();

  constructor(objects, defaults = {}, seed = 1) {
    const names = Object.keys(objects);
    const typeOf = (type) => {
      if (Array.isArray(type)) return { kind: "enum", name: "Kind", values: type };
      return names.includes(type) ? { kind: "part", object: names.indexOf(type) } : { kind: type };
    };
    const declared = names.map((name) => ({
      name,
      fields: Object.entries(objects[name]).map(([field, type]) => ({ name: field, type: typeOf(type) })),
    }));
    const given = new Map(Object.entries(defaults));
    this.model = {
      schema: { objects: declared, equations: [] },
      defaults: declared.map(({ fields }) =>
        fields.map(({ name, type }) =>
          given.has(name) ? { kind: "constant", type, value: given.get(name) } : undefined,
        ),
      ),
    };
    this.random = new Random(seed);
    this.tables = names.map(() => []);
  }

  parts = (object) => Int32Array.from(this.tables[object], (_, row) => row + 1);
  get = (object, field, part) => this.tables[object][part - 1][field];

  set(object, field, part, value) {
    this.tables[object][part - 1][field] = value;
  }

  reserve(object, count) {
    this.reserved[object] = count;
  }

  creator(object) {
    const defaults = this.model.defaults[object];
    const fill = (value, field) =>
      Number.isNaN(value) ? this.encode(defaults[field].type, defaults[field].value) : value;
    return (values) => this.tables[object].push(Array.from(values, fill));
  }

  encode({ kind }, value) {
    if (kind === "int" || kind === "real") return value;
    if (!this.codes.has(value)) this.codes.set(value, this.texts.push(value) - 1);
    return this.codes.get(value);
  }

  /** An object's parts as lists of values, with a link as its part's number. */
  rows(object) {
    const { fields } = this.model.schema.objects[object];
    const decode = (code, field) =>
      ["int", "real", "part"].includes(fields[field].type.kind) ? code : this.texts[code];
    return this.tables[object].map((row) => row.map(decode));
  }

  /** Runs a builder. A graph is the first two objects, with the links first, and a file's name is "f". */
  build(builder, { args = [], text = "" } = {}) {
    const graph = { vertex: 0, edge: 1, src: 0, tgt: 1 };
    const statement = { kind: "build", place: PLACE, builder: { graph, ...builder } };
    const model = {
      ...this.model,
      blocks: [{ kind: "init", body: [statement] }],
      series: [],
      schedule: {},
      rules: [],
      flows: [],
    };
    readInputs(model, new Map([["f", text]])).builders.get(statement)(this, args);
    return this;
  }

  table(text, { object = 0, columns = undefined } = {}) {
    return this.build({ name: "table", object, file: { path: "f", columns: columns?.split(", ") } }, { text });
  }

  edges(text, { directed = undefined, columns = undefined } = {}) {
    return this.build({ name: "edges", directed, file: { path: "f", columns: columns?.split(", ") } }, { text });
  }

  /** The edges as sorted text, by their ends' first fields: "a>b 2". */
  arcs() {
    const nodes = this.rows(0);
    const show = ([src, tgt, ...rest]) => [`${nodes[src - 1][0]}>${nodes[tgt - 1][0]}`, ...rest].join(" ");
    return this.rows(1).map(show).sort();
  }
}
