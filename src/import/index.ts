// Translates a model from another format, which is told by the file's content.

import type { Source } from "../formats/data.ts";
import { check } from "../frontend/check/check.ts";
import { orderingsOf } from "../frontend/check/warnings/symmetry.ts";
import { print } from "../frontend/language/print.ts";
import { InputError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Model } from "../model/model.ts";
import type { Declaration, ScheduleEntry } from "../model/syntax.ts";
import { type ImportOptions, number, place, type Section, type Translation } from "./build.ts";
import { isKappa, translateKappa } from "./kappa/translate.ts";
import { Names } from "./names.ts";
import { translateAlgebraicPetri } from "./petri/algebraic-petri.ts";
import { translatePnml } from "./petri/pnml.ts";
import { translateSbml } from "./sbml/translate.ts";
import { tagOf, XmlFile } from "./xml.ts";

const FORMATS = "import reads SBML, Kappa, PNML and the JSON of AlgebraicPetri";

/** A hundred rows, up to the first power of ten from 100 on that is past every timed block. */
function scheduleFor({ blocks }: Model): Section {
  const last = blocks.reduce((latest, block) => (block.kind === "at" ? Math.max(latest, block.time) : latest), 0);
  const until = 10 ** Math.max(2, Math.floor(Math.log10(last)) + 1);
  const entries: ScheduleEntry[] = [{ kind: "until", value: number(until), place }];
  if (until > 100) entries.push({ kind: "sample", value: number(until / 100), place });
  return { comment: "The file does not say how long to run.", declarations: [{ kind: "schedule", entries, place }] };
}

/** A translation's rates already have the meaning of its source, so its symmetric rules say that they are meant. */
function withOrdersStated(sections: readonly Section[], { rules }: Model): Section[] {
  const symmetric = new Set(rules.flatMap((rule) => (orderingsOf(rule) > 1 ? rule.name : [])));
  const stated = (each: Declaration): Declaration =>
    each.kind === "rule" && symmetric.has(each.name.text)
      ? { ...each, clauses: [...each.clauses, { kind: "each_order", place }] }
      : each;
  return sections.map((section) => ({ ...section, declarations: section.declarations.map(stated) }));
}

export const tooLong = (source: Source) =>
  source.fault(0, `its translation would pass the ${LIMITS.modelBytes / 2 ** 20} MB that a model file may have`);

function byFormat(source: Source, names: Names, options: ImportOptions): Translation {
  if (source.text.length > LIMITS.importBytes) {
    throw source.fault(0, `a file to import may have ${LIMITS.importBytes / 2 ** 20} MB`);
  }
  const [first] = source.text.trimStart();
  const asRules = (what: string, translation: Translation) => {
    if (options.as !== "flows" && !options.observe) return translation;
    const flag = options.observe ? "--observe" : "--as flows";
    throw source.fault(0, `${flag} is for SBML, and this is ${what}`, "leave it out");
  };
  if (first === "{") return asRules("a Petri net", translateAlgebraicPetri(source, names));
  if (first && first !== "<" && isKappa(source)) return asRules("a Kappa model", translateKappa(source, names));
  if (first !== "<")
    throw source.fault(0, first ? "this is neither XML nor a JSON object, nor Kappa" : "the file is empty", FORMATS);
  const file = new XmlFile(source);
  if (tagOf(file.root) === "sbml") return translateSbml(file, names, options);
  if (tagOf(file.root) === "pnml") return asRules("a Petri net", translatePnml(file, names));
  return file.refuse(file.root, `this is <${file.root.name}>, not <sbml> or <pnml>`, FORMATS);
}

/** The declarations pass the checker, and use none of the `reserved` words as a name. */
export function translateModel(source: Source, reserved: readonly string[], options: ImportOptions): Translation {
  try {
    const translation = byFormat(source, new Names(reserved), options);
    const { sections } = translation;
    const declarations = sections.flatMap((section) => section.declarations);
    // Printing is much quicker than checking.
    if (print(declarations).length > LIMITS.modelBytes) throw tooLong(source);
    const model = check(declarations);
    const ending = model.schedule.until === undefined ? [scheduleFor(model)] : [];
    return { ...translation, sections: [...withOrdersStated(sections, model), ...ending] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const whole = { ...place, file: source.path };
    throw new InputError(...error.diagnostics.map((fault) => (fault.place?.file ? fault : { ...fault, place: whole })));
  }
}
