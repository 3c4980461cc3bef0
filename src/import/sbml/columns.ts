// The output columns of an imported SBML model.
import { quoted } from "../../formats/data.ts";
import { nearest } from "../../model/text/nearest.ts";
import { declare, ref, type Section } from "../build.ts";
import type { Names } from "../names.ts";
import { type Element, tagOf, title } from "../xml.ts";
import { listed, type SbmlDocument } from "./document.ts";
import type { SbmlSymbols } from "./symbols.ts";

/** Whether a species' concentration, which formulas read, can differ from its amount. */
function diluted(document: SbmlDocument, species: Element): boolean {
  const id = document.divisor(species);
  if (id === undefined) return false;
  return document.computes(id) || Number(document.symbol(id).attributes.size) !== 1;
}

/** Each species' amount, and the ids `asked` for. Differential equations also show concentrations and all that changes. */
export function columnsOf(
  document: SbmlDocument,
  symbols: SbmlSymbols,
  names: Names,
  continuous: boolean,
  asked: readonly string[],
): Section {
  const { file, model } = document;
  const values = [...document.symbols].filter(([, symbol]) => tagOf(symbol) !== "functionDefinition").map(([id]) => id);
  for (const id of asked.filter((one) => !values.includes(one))) {
    const meant = nearest(id, values);
    file.refuse(model, `${title(model)} has no value ${quoted(id)} to observe`, meant && `did you mean "${meant}"?`);
  }
  const species = listed(model, "Species").map((one) => file.attribute(one, "id"));
  const changing = continuous ? values.filter((id) => document.varies(id) || document.assignmentRules.has(id)) : [];
  const chosen = new Set([...species, ...changing, ...asked]);
  const ids = chosen.size > 0 ? [...chosen] : values;
  if (ids.length === 0) file.refuse(model, `${title(model)} has no species and no parameters`);
  const concentrations = continuous ? species.filter((id) => diluted(document, document.symbol(id))) : [];
  const { columns, comment } = names.columns([...ids, ...concentrations.map((id) => `${id}_concentration`)]);
  const shown = [
    ...ids.map((id) => ref(symbols.nameOf(document.symbol(id)))),
    ...concentrations.map((id) => symbols.value(document.symbol(id))),
  ];
  return { comment, declarations: shown.map((value, i) => declare("observe", columns[i], value)) };
}
