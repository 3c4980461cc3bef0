// A file's data in typed columns, one for each field that it fills.
import type { AttributeType, Schema, Value } from "../../algebra/csets/schema.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "../data.ts";
import type { ColumnName } from "./names.ts";

export interface FieldColumn {
  readonly field: number;
  /** For a link, the type of its target's `id`. */
  readonly type: AttributeType;
  /** For each row, a number or else an index into `labels`. NaN is an empty cell. */
  readonly values: Float64Array;
  readonly labels?: readonly Value[];
  /** Whether the cells were dates, which are now days since the start. */
  readonly dated?: boolean;
}

export interface DataTable {
  readonly source: Source;
  readonly object: number;
  readonly rows: number;
  readonly columns: readonly FieldColumn[];
  /** Where the file could have filled fields and did not: those fields, and the columns that nothing reads. */
  readonly gaps?: {
    readonly offset: number;
    readonly fields: readonly number[];
    readonly unread: readonly ColumnName[];
  };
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

  indexOf(text: string, offset: number): number {
    if (SHORT_NUMBER.test(text)) {
      this.numbered ??= new Int32Array(1e7);
      const number = Number.parseInt(text, 10);
      this.numbered[number] ||= this.add(text, offset) + 1;
      return this.numbered[number] - 1;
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

export function idField(schema: Schema, object: number): number {
  return schema.objects[object].fields.findIndex(({ name, type }) => name === "id" && type.kind !== "part");
}

/** The `gaps` of a file whose columns are `names`, given the columns and fields that are `used`. */
export function gapsOf(
  fields: readonly unknown[],
  names: readonly ColumnName[],
  used: readonly { index: number; field: number }[],
): DataTable["gaps"] {
  return {
    offset: names[0]?.offset ?? 0,
    fields: [...fields.keys()].filter((field) => !used.some((fill) => fill.field === field)),
    unread: names.filter((_, index) => !used.some((fill) => fill.index === index)),
  };
}
