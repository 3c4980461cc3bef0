// The settings of a design, ready to run. Those that differ only in the numbers given to params share one compilation.
import type { DataFiles } from "../formats/data.ts";
import { InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { parametric } from "../simulation/parametric.ts";
import { type Prepared, prepare } from "../simulation/prepare.ts";
import { type Design, modelOf, type Setting } from "./design.ts";

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;
/** An expression may read another param, and so cannot be given before that one is. */
const LITERAL = /^[\d\s.:T/*+-]*$/;

/** Sharing is given up once this many more settings have needed a compilation of their own than have not. */
const PATIENCE = 24;
/** Each family holds its own reading of the data, so with large files fewer are kept. */
const MOST_FAMILIES = 16;
const KEPT_CHARACTERS = 2 ** 24;

/** The settings that agree in all but some numbers. */
type Family = ((values: readonly number[]) => Prepared) | undefined;

export class Preparer {
  private readonly families = new Map<string, Family>();
  private readonly compilations = new WeakSet<object>();
  private numeric: ReadonlySet<string> | undefined;
  private credit = PATIENCE;

  /** `data` may gain files between calls. */
  constructor(private readonly design: Pick<Design, "declarations" | "settings" | "data" | "start">) {}

  /** Throws an InputError if the model cannot have this setting. */
  prepared(index: number): Prepared {
    const { declarations, settings, data, start } = this.design;
    const options = { resumed: start?.kind === "resume", fromState: start !== undefined };
    return this.shared(index)?.prepared ?? prepare(modelOf(declarations, settings[index]), data, options);
  }

  /**
   * Nothing if the setting has to be checked and compiled by itself, as a faulty one is for the sake of its message.
   * `isFirst` is false if the checker decides all as it did for an earlier setting.
   */
  shared(index: number): { prepared: Prepared; isFirst: boolean } | undefined {
    const { settings, start } = this.design;
    // A checkpoint is continued exactly only by the program that wrote it.
    if (settings.length === 1 || start?.kind === "resume" || this.credit <= 0) return undefined;
    try {
      const split = this.split(settings[index]);
      const prepared = split && this.familyOf(split.rest, split.names)?.(split.values);
      if (!prepared) return undefined;
      const isFirst = !this.compilations.has(prepared.compiled);
      this.compilations.add(prepared.compiled);
      this.credit += isFirst ? -1 : 1;
      return { prepared, isFirst };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.credit--;
      return undefined;
    }
  }

  private split({ set = [], ...schedule }: Setting) {
    this.numeric ??= numericParams(modelOf(this.design.declarations, {}));
    const [names, values, others]: [string[], number[], string[]] = [[], [], []];
    for (const written of set) {
      const at = written.indexOf("=");
      const [name, text] = [written.slice(0, at), written.slice(at + 1)];
      const isNumeric = this.numeric.has(name);
      if (isNumeric && NUMBER.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER) {
        names.push(name);
        values.push(Number(text));
      } else if (isNumeric && !LITERAL.test(text)) return undefined;
      else others.push(written);
    }
    return names.length > 0 ? { names, values, rest: { ...schedule, set: others } } : undefined;
  }

  private familyOf(rest: Setting, names: readonly string[]): Family {
    const { families, design } = this;
    const key = JSON.stringify([rest, names]);
    if (!families.has(key)) {
      if (families.size >= mostFamilies(design.data)) families.clear();
      // It stays so if the model is sound only with the numbers too.
      families.set(key, undefined);
      families.set(
        key,
        parametric(modelOf(design.declarations, rest), design.data, names, { fromState: design.start !== undefined }),
      );
    }
    return families.get(key);
  }
}

const numericParams = ({ params }: Model) =>
  new Set(params.flatMap(({ name, sort }) => (sort.kind === "int" || sort.kind === "real" ? name : [])));

function mostFamilies(data: DataFiles): number {
  const characters = [...data.values()].reduce((sum, text) => sum + text.length, 0);
  return Math.min(MOST_FAMILIES, KEPT_CHARACTERS / characters);
}
