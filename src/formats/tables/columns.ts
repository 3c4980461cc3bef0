// Cells of text become typed columns, one for each field that a file fills.
import type { AttributeType, Field, Schema, Value } from "../../algebra/csets/schema.ts";
import { LIMITS } from "../../model/limits.ts";
import { quoted, type Source } from "../data.ts";
import { decimalMark, isDoubtful, parseNumber } from "./numbers.ts";

export interface FieldColumn {
  readonly field: number;
  /** For a link, the type of its target's `id`. */
  readonly type: AttributeType;
  /** For each row, a number or else an index into `labels`. NaN is an empty cell. */
  readonly values: Float64Array;
  readonly labels?: readonly Value[];
}

export interface DataTable {
  readonly source: Source;
  readonly object: number;
  readonly rows: number;
  readonly columns: readonly FieldColumn[];
  /** Where a row, or its cell for a field, is in the source. */
  offsetOf(row: number, field?: number): number;
}

/** A list of numbers that grows, off the JavaScript heap. */
export class NumberList {
  length = 0;
  private items = new Float64Array(64);

  push(item: number): void {
    if (this.length === this.items.length) {
      const larger = new Float64Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = item;
  }

  view(): Float64Array {
    return this.items.subarray(0, this.length);
  }
}

const SHORT_NUMBER = /^[1-9]\d{0,6}$/;

/** Numbers distinct texts from 0, in order of first sight. */
export class TextIndex {
  readonly texts: string[] = [];
  private readonly indices = new Map<string, number>();
  /** One more than the index of each short whole number. Most node ids are such, and this is far quicker. */
  private numbered?: Int32Array;
  private readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  has(text: string): boolean {
    return SHORT_NUMBER.test(text) ? Boolean(this.numbered?.[Number(text)]) : this.indices.has(text);
  }

  indexOf(text: string, offset: number): number {
    if (SHORT_NUMBER.test(text)) {
      this.numbered ??= new Int32Array(1e7);
      this.numbered[Number(text)] ||= this.add(text, offset) + 1;
      return this.numbered[Number(text)] - 1;
    }
    const known = this.indices.get(text);
    if (known !== undefined) return known;
    this.indices.set(text, this.texts.length);
    return this.add(text, offset);
  }

  private add(text: string, offset: number): number {
    if (this.texts.length === LIMITS.dataTexts) {
      throw this.source.fault(offset, `a column has over ${LIMITS.dataTexts} different texts`);
    }
    return this.texts.push(text) - 1;
  }
}

/** A name as it is compared: `Birth Year` is `birth_year`. */
export function folded(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/** The index of `name` itself, or else of the only name that differs in letter case, or else -1. */
export function indexOfName(names: readonly string[], name: string): number {
  if (names.includes(name)) return names.indexOf(name);
  const alike = names.map(folded);
  const index = alike.indexOf(folded(name));
  return index === alike.lastIndexOf(folded(name)) ? index : -1;
}

export function idField(schema: Schema, object: number): number {
  return schema.objects[object].fields.findIndex(({ name, type }) => name === "id" && type.kind !== "part");
}

const MISSING = /^(|na|n\/a|#n\/a|nan|null)$/i;
const FALSE = /^(false|f|no|n|0|0\.0)$/i;
const TRUE = /^(true|t|yes|y|1|1\.0)$/i;

interface Doubt {
  readonly cell: string;
  readonly offset: number;
  readonly name: string;
}

/** Reads the cells of one file. They are read together because one number can settle another's decimal mark. */
export class CellReader {
  private readonly source: Source;
  private readonly schema: Schema;
  private readonly marks = new Set<string>();
  private readonly doubts = new Map<"point" | "whole point" | "comma", Doubt>();

  constructor(source: Source, schema: Schema) {
    this.source = source;
    this.schema = schema;
  }

  /** Starts the column of a field that is named at `offset`. */
  column(object: number, field: number, offset: number) {
    const declared = this.schema.objects[object].fields[field];
    const type = this.cellType(declared, offset);
    const values = new NumberList();
    const texts = new TextIndex(this.source);
    const labels = { string: texts.texts, bool: [false, true], int: undefined, real: undefined };
    const read = (cell: string, at: number) => {
      if (type.kind !== "string") return this.value(declared.name, type, cell.trim(), at);
      return cell === "" ? Number.NaN : texts.indexOf(cell, at);
    };
    return {
      add: (cell: string, at: number): void => values.push(read(cell, at)),
      finish: (): FieldColumn => {
        this.settleDoubts();
        return { field, type, values: values.view(), labels: type.kind === "enum" ? type.values : labels[type.kind] };
      },
    };
  }

  private cellType({ name, type }: Field, offset: number): AttributeType {
    if (type.kind !== "part") return type;
    const target = this.schema.objects[type.object];
    const id = target.fields[idField(this.schema, type.object)]?.type;
    if (id && id.kind !== "part") return id;
    const message = `column "${name}" is a link, but ${target.name} has no id to know its parts by`;
    throw this.source.fault(offset, message, `add "id: string" to "object ${target.name}"`);
  }

  private value(name: string, type: AttributeType, cell: string, offset: number): number {
    let wanted: string;
    if (type.kind === "enum") {
      const index = indexOfName(type.values, cell);
      if (index >= 0) return index;
      wanted = `one of ${type.values.join(", ")}`;
    } else if (type.kind === "bool") {
      if (TRUE.test(cell)) return 1;
      if (FALSE.test(cell)) return 0;
      wanted = "true or false";
    } else {
      const number = parseNumber(cell);
      const whole = type.kind === "int";
      if (whole ? Number.isSafeInteger(number) : !Number.isNaN(number)) {
        this.noteMark({ cell, offset, name }, whole);
        return number;
      }
      if (isDoubtful(cell)) throw this.doubtful({ cell, offset, name });
      wanted = whole ? `a whole number${Number.isInteger(number) ? " below 2^53" : ""}` : "a number";
    }
    if (MISSING.test(cell)) return Number.NaN;
    throw this.source.fault(offset, `${quoted(cell)} in column "${name}" is not ${wanted}`);
  }

  private noteMark(doubt: Doubt, whole: boolean): void {
    const mark = decimalMark(doubt.cell);
    if (!mark) return;
    const kind = mark === "," ? "comma" : whole ? "whole point" : "point";
    if (!isDoubtful(doubt.cell)) this.marks.add(mark);
    else if (!this.doubts.has(kind)) this.doubts.set(kind, doubt);
  }

  /** A point in a real is decimal unless the file uses commas. Other doubtful marks need another cell's word. */
  private settleDoubts(): void {
    const [point, comma] = [this.marks.has("."), this.marks.has(",")];
    const settled = { point: !comma, "whole point": point && !comma, comma: comma && !point };
    for (const [kind, doubt] of this.doubts) if (!settled[kind]) throw this.doubtful(doubt);
  }

  private doubtful({ cell, offset, name }: Doubt): Error {
    const readings = `${parseNumber(cell)} or ${cell.replace(/[.,]/, "")}`;
    const mend = "save the file with decimal points and no thousands separators";
    return this.source.fault(offset, `${quoted(cell)} in column "${name}" could be ${readings}`, mend);
  }
}

/** Pairs each name that is a field's with that field. Two names for one field are refused. */
export function matchFields(
  source: Source,
  fields: readonly Field[],
  names: readonly { readonly name: string; readonly offset: number }[],
): { index: number; field: number }[] {
  const fieldNames = fields.map(({ name }) => name);
  const taken = new Map<number, number>();
  for (const [index, { name, offset }] of names.entries()) {
    const field = indexOfName(fieldNames, name);
    if (field < 0 && fieldNames.some((other) => folded(other) === folded(name))) {
      throw source.fault(
        offset,
        `${quoted(name)} could fill more than one field`,
        "write it in its field's letter case",
      );
    }
    if (field < 0) continue;
    const earlier = taken.get(field);
    if (earlier !== undefined) {
      const message = `${quoted(names[earlier].name)} and ${quoted(name)} would both fill the field "${fieldNames[field]}"`;
      throw source.fault(offset, message, "rename one of them");
    }
    taken.set(field, index);
  }
  return [...taken].map(([field, index]) => ({ index, field }));
}
