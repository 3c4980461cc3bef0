// Whether a file's reactions are random firings or differential equations. SBML itself does not say.
import { quoted } from "../../formats/data.ts";
import { title } from "../xml.ts";
import { AS_FLOWS, type StartingAmounts } from "./counts.ts";
import { listed, type SbmlDocument } from "./document.ts";

/** A unit as "item", as another name if it measures a continuous amount, or as nothing if it leaves that open. */
function measureOf({ model }: SbmlDocument, unit: string | undefined): string | undefined {
  const definition = listed(model, "UnitDefinitions").find(({ attributes }) => attributes.id === unit);
  const factors = definition
    ? listed(definition, "Units").map(({ attributes }) => attributes)
    : [{ kind: unit ?? "substance" }];
  // Level 2 takes an undefined "substance" for moles, but stochastic models leave it undefined as often as others.
  const stated = factors.filter(({ kind }) => kind !== "dimensionless" && kind !== "substance");
  if (stated.length === 0) return undefined;
  const [{ kind, scale = "0", multiplier = "1", exponent = "1" }] = stated as Record<string, string>[];
  if (kind !== "item") return kind;
  const single = stated.length === 1 && Number(multiplier) * 10 ** Number(scale) === 1 && Number(exponent) === 1;
  return single ? kind : unit;
}

/** The measures of the species that reactions change, or of all if there are none, and of the reactions' extent. */
function measures(document: SbmlDocument): Set<string | undefined> {
  const { model, reacting } = document;
  const species = reacting.size > 0 ? [...reacting.keys()].map((id) => document.symbol(id)) : listed(model, "Species");
  const units = species.map(
    ({ attributes }) => attributes.substanceUnits ?? model.attributes.substanceUnits ?? "substance",
  );
  return new Set([...new Set([...units, model.attributes.extentUnits])].map((unit) => measureOf(document, unit)));
}

/** `note` tells the reader why, or what was overruled. */
export function chooseReading(
  document: SbmlDocument,
  { fraction }: StartingAmounts,
  asked: "rules" | "flows" | undefined,
): { as: "rules" | "flows"; note?: string } {
  const { file, model, rateRules, reacting } = document;
  const declared = measures(document);
  const continuous = [...declared].find((measure) => measure !== undefined && measure !== "item");
  const units = continuous && `the file measures amounts in ${quoted(continuous)}`;
  if (asked === "flows") return { as: asked };
  if (asked === "rules") {
    if (fraction) file.refuse(fraction.element, `${fraction.message}, which is not a count of molecules`, AS_FLOWS);
    return { as: asked, note: units && `Although ${units}, each unit is taken as one molecule.` };
  }
  const reason = units ?? (rateRules.size > 0 ? "the file has rate rules" : fraction?.message);
  if (reason) return { as: "flows", note: `It is imported as flows because ${reason}.` };
  if (declared.has("item")) return { as: "rules" };
  if (reacting.size === 0) return { as: "flows" };
  return file.refuse(
    model,
    `are the amounts of ${title(model)} numbers of molecules, or continuous? They are whole, and no unit says which`,
    'give "--as rules" for reactions that fire at random, or "--as flows" for differential equations',
  );
}
