// A model's state from ACSet JSON, read as its text arrives, so that it may be as large as a run's world.
import { isRow } from "../../algebra/csets/constraints.ts";
import { pathType } from "../../algebra/csets/cset.ts";
import { links, type Schema, type Type } from "../../algebra/csets/schema.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { brief, type JsonFile } from "../json.ts";
import { brokenLink, isVariableCell, readAttribute, readRow, refuseForeignTable, tablesIn } from "./acset-rows.ts";
import { firstViolation, type SavedState } from "./coded-state.ts";
import { JsonSplitter } from "./json-splitter.ts";

/** A typed array that doubles when it is full. */
class GrowingColumn {
  size = 0;
  private array: Uint8Array | Float64Array;

  constructor(private readonly Kind: typeof Uint8Array | typeof Float64Array = Float64Array) {
    this.array = new Kind(8);
  }

  push(value: number): void {
    if (this.size === this.array.length) {
      const old = this.array;
      this.array = new this.Kind(2 * this.size);
      this.array.set(old);
    }
    this.array[this.size++] = value;
  }

  values(): ArrayLike<number> {
    return this.array.subarray(0, this.size);
  }
}

const fitsAByte = (type: Type) => type.kind === "bool" || (type.kind === "enum" && type.values.length <= 256);

export class StateReader {
  private readonly splitter: JsonSplitter;
  private readonly tables: { size: number; readonly fields: { codes: GrowingColumn; gaps: GrowingColumn }[] }[];
  private readonly strings = new Map<string, number>();

  /** `name` is the file's. An attribute may be left out where `hasDefault` says so. */
  constructor(
    private readonly name: string,
    private readonly schema: Schema,
    private readonly hasDefault: (object: number, field: number) => boolean,
  ) {
    this.splitter = new JsonSplitter(name, (file) => this.readPiece(file));
    this.tables = schema.objects.map(({ fields }) => ({
      size: 0,
      fields: fields.map(({ type }) => ({
        codes: new GrowingColumn(fitsAByte(type) ? Uint8Array : Float64Array),
        gaps: new GrowingColumn(),
      })),
    }));
  }

  write(text: string): this {
    this.splitter.write(text);
    return this;
  }

  end(): SavedState {
    const { schema } = this;
    this.splitter.end();
    const tables = this.tables.map(({ size, fields }) => ({
      size,
      columns: fields.map(({ codes }) => codes.values()),
    }));
    const gaps = this.tables.flatMap(({ fields }, object) =>
      fields.flatMap(({ gaps }, field) => (gaps.size > 0 ? { object, field, rows: gaps.values() } : [])),
    );
    for (const { object, field, target } of links(schema)) {
      const [column, { size }] = [tables[object].columns[field], tables[target]];
      for (let row = 0; row < column.length; row++) {
        if (!isRow(column[row], size))
          this.wrong(object, field, row, brokenLink(column[row] + 1, schema.objects[target].name, size));
      }
    }
    const state = { tables, strings: [...this.strings.keys()], gaps };
    // An equation between attributes cannot be judged until they are all filled in.
    const equations = schema.equations.filter(
      ({ object, left }) => gaps.length === 0 || pathType(schema, object, left).kind === "part",
    );
    const violation = firstViolation({ ...schema, equations }, state);
    return violation ? this.refuse(violation) : state;
  }

  private readPiece(file: JsonFile): void {
    for (const [name, rows] of tablesIn(file, this.schema)) {
      const object = this.schema.objects.findIndex((each) => each.name === name);
      if (object < 0) refuseForeignTable(file, this.schema, name, rows, "; a state cannot have attribute variables");
      else this.readRows(file, object, file.list(rows, `the table ${name}`));
    }
  }

  private readRows(file: JsonFile, object: number, items: readonly unknown[]): void {
    const { name, fields } = this.schema.objects[object];
    const [table, names] = [this.tables[object], fields.map((field) => field.name)];
    if (table.size + items.length > LIMITS.parts) this.refuse(`it has more than ${LIMITS.parts} parts of ${name}`);
    for (const item of items) {
      const row = table.size++;
      const { cells } = readRow(file, item, name, row, names);
      for (const [field, value] of cells.entries())
        table.fields[field].codes.push(this.codeOf(value, object, field, row));
    }
  }

  private codeOf(value: unknown, object: number, field: number, row: number): number {
    const { type } = this.schema.objects[object].fields[field];
    const wrong = (why: string) => this.wrong(object, field, row, why);
    if (type.kind === "part") {
      if (typeof value === "number") return value - 1;
      return wrong(value === undefined ? "is missing" : `is ${brief(value)}, but a link is a row number`);
    }
    if (value === undefined) {
      if (!this.hasDefault(object, field)) wrong("is missing, and has no default");
      this.tables[object].fields[field].gaps.push(row);
      return 0;
    }
    if (isVariableCell(value)) wrong("is a variable, and a state needs a value");
    const attribute = readAttribute(value, type, wrong);
    if (typeof attribute !== "string") return Number(attribute);
    if (type.kind === "enum") return type.values.indexOf(attribute);
    const code = this.strings.get(attribute) ?? this.strings.size;
    if (code === LIMITS.strings) this.refuse(`it has more than ${LIMITS.strings} different strings`);
    this.strings.set(attribute, code);
    return code;
  }

  private wrong(object: number, field: number, row: number, why: string): never {
    const { name, fields } = this.schema.objects[object];
    return this.refuse(`${fields[field].name} of ${name} ${row + 1} ${why}`);
  }

  private refuse(message: string): never {
    throw new InputError({ place: { file: this.name, line: 0, column: 0 }, message });
  }
}
