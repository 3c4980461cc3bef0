// Translates a model from another format, which is told by the file's content.

import type { Source } from "../formats/data.ts";
import { check } from "../frontend/check/check.ts";
import { InputError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { int, place, type Section, type Translation } from "./build.ts";
import { Names } from "./names.ts";
import { translateAlgebraicPetri } from "./petri/algebraic-petri.ts";
import { translatePnml } from "./petri/pnml.ts";
import { translateSbml } from "./sbml/translate.ts";
import { tagOf, XmlFile } from "./xml.ts";

const FORMATS = "import reads SBML, PNML and the JSON of AlgebraicPetri";

const SCHEDULE: Section = {
  comment: "The file does not say how long to run.",
  declarations: [{ kind: "schedule", entries: [{ kind: "until", value: int(100), place }], place }],
};

function byFormat(source: Source, names: Names): Translation {
  if (source.text.length > LIMITS.importBytes) {
    throw source.fault(0, `a file to import may have ${LIMITS.importBytes / 2 ** 20} MB`);
  }
  const [first] = source.text.trimStart();
  if (first === "{") return translateAlgebraicPetri(source, names);
  if (first !== "<")
    throw source.fault(0, first ? "this is neither XML nor a JSON object" : "the file is empty", FORMATS);
  const file = new XmlFile(source);
  if (tagOf(file.root) === "sbml") return translateSbml(file, names);
  if (tagOf(file.root) === "pnml") return translatePnml(file, names);
  return file.refuse(file.root, `this is <${file.root.name}>, not <sbml> or <pnml>`, FORMATS);
}

/** The declarations pass the checker, and use none of the `reserved` words as a name. */
export function translateModel(source: Source, reserved: readonly string[]): Translation {
  try {
    const translation = byFormat(source, new Names(reserved));
    const sections = [...translation.sections, SCHEDULE];
    check(sections.flatMap(({ declarations }) => declarations));
    return { ...translation, sections };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const whole = { ...place, file: source.path };
    throw new InputError(...error.diagnostics.map((fault) => (fault.place?.file ? fault : { ...fault, place: whole })));
  }
}
