// The parts of an SBML model, and who sets and reads each. What has no translation is refused here.
import { quoted } from "../../formats/data.ts";
import { children, type Element, tagOf, title, type XmlFile } from "../xml.ts";
import { contentOf, idOf } from "./mathml.ts";

const REMARKS = ["notes", "annotation"];

/** What each element may hold. Those not listed are formulas, or do not bear on the dynamics. */
const GRAMMAR = new Map(
  Object.entries({
    sbml: "model",
    model:
      "listOfFunctionDefinitions listOfUnitDefinitions listOfCompartmentTypes listOfSpeciesTypes listOfCompartments " +
      "listOfSpecies listOfParameters listOfInitialAssignments listOfRules listOfConstraints listOfReactions " +
      "listOfEvents listOfLayouts listOfGroups",
    listOfFunctionDefinitions: "functionDefinition",
    listOfCompartments: "compartment",
    listOfSpecies: "species",
    listOfParameters: "parameter",
    listOfLocalParameters: "localParameter",
    listOfInitialAssignments: "initialAssignment",
    listOfRules: "assignmentRule",
    listOfConstraints: "constraint",
    listOfReactions: "reaction",
    listOfReactants: "speciesReference",
    listOfProducts: "speciesReference",
    listOfEvents: "event",
    listOfEventAssignments: "eventAssignment",
    reaction: "listOfReactants listOfProducts listOfModifiers kineticLaw",
    speciesReference: "stoichiometryMath",
    kineticLaw: "math listOfParameters listOfLocalParameters",
    event: "trigger delay priority listOfEventAssignments",
    compartment: "",
    species: "",
    parameter: "",
  }).map(([tag, inner]) => [tag, [...inner.split(" "), ...REMARKS]]),
);

/** The items of a `listOf...`. */
export const listed = (parent: Element, ...lists: string[]): Element[] =>
  children(parent, ...lists.map((list) => `listOf${list}`))
    .flatMap((list) => children(list))
    .filter((item) => !REMARKS.includes(tagOf(item)));

export class SbmlDocument {
  readonly file: XmlFile;
  readonly model: Element;
  readonly level: string;
  /** Everything that a formula can name, in file order. */
  readonly symbols: ReadonlyMap<string, Element>;
  readonly rules: ReadonlyMap<string, Element>;
  readonly initialAssignments: ReadonlyMap<string, Element>;
  /** The species that some reaction changes. */
  readonly reacting = new Set<string>();
  readonly setByEvents = new Set<string>();

  constructor(file: XmlFile) {
    this.file = file;
    this.level = file.attribute(file.root, "level");
    this.checkHeader();
    this.checkGrammar(file.root);
    const model = file.needChild(file.root, "model");
    this.model = model;
    const references = listed(model, "Reactions").flatMap((reaction) => listed(reaction, "Reactants", "Products"));
    this.symbols = file.index([
      ...listed(model, "FunctionDefinitions", "Compartments", "Species", "Parameters", "Reactions"),
      ...references.filter(({ attributes }) => attributes.id),
    ]);
    this.rules = this.byTarget(listed(model, "Rules"), "variable");
    this.initialAssignments = this.byTarget(listed(model, "InitialAssignments"), "symbol");
    for (const [id, assignment] of this.initialAssignments) this.checkNoRule(id, assignment);
    for (const event of listed(model, "Events")) {
      for (const [id, assignment] of this.assignmentsOf(event)) {
        this.checkNoRule(id, assignment);
        this.setByEvents.add(id);
      }
    }
    for (const reference of references) {
      const species = this.target(reference, "species", ["species"]);
      if (file.flag(species, "boundaryCondition", false)) continue;
      if (file.flag(species, "constant", false)) {
        file.refuse(
          reference,
          `${title(species)} is constant, but a reaction changes it`,
          'set boundaryCondition="true"',
        );
      }
      const id = file.attribute(species, "id");
      this.checkNoRule(id, reference);
      this.reacting.add(id);
    }
  }

  /** The formula of a rule, a kinetic law, a trigger or the like. */
  formula(owner: Element): Element {
    return contentOf(this.file, this.file.needChild(owner, "math"));
  }

  assignmentsOf(event: Element): Map<string, Element> {
    return this.byTarget(listed(event, "EventAssignments"), "variable");
  }

  /** The compartment whose size divides this symbol in formulas, if it is a species that stands for a concentration. */
  divisor(symbol: Element): string | undefined {
    if (tagOf(symbol) !== "species" || this.file.flag(symbol, "hasOnlySubstanceUnits", false)) return undefined;
    const compartment = this.compartmentOf(symbol);
    return Number(compartment.attributes.spatialDimensions) === 0 ? undefined : this.file.attribute(compartment, "id");
  }

  compartmentOf(species: Element): Element {
    return this.target(species, "compartment", ["compartment"]);
  }

  /** Every element of these formulas and of the rules, functions and rate laws behind them, and the ids they read. */
  reach(formulas: readonly Element[]): { elements: Set<Element>; ids: Set<string> } {
    const elements = new Set(formulas);
    const ids = new Set<string>();
    const read = (id: string | undefined) => {
      const symbol = id === undefined ? undefined : this.symbols.get(id);
      if (id === undefined || !symbol || ids.has(id)) return;
      ids.add(id);
      const [law] = children(symbol, "kineticLaw");
      for (const math of children(this.rules.get(id) ?? law ?? symbol, "math")) elements.add(math);
      read(this.divisor(symbol));
    };
    for (const element of elements) {
      if (tagOf(element) === "ci") read(idOf(element));
      for (const child of children(element)) elements.add(child);
    }
    return { elements, ids };
  }

  varies(id: string): boolean {
    return this.reacting.has(id) || this.setByEvents.has(id);
  }

  private target(element: Element, attribute: string, tags: readonly string[]): Element {
    const id = this.file.attribute(element, attribute);
    const found = this.symbols.get(id);
    if (found && tags.includes(tagOf(found))) return found;
    return this.file.refuse(element, `the model has no ${tags.slice(0, 3).join(" or ")} ${quoted(id)}`);
  }

  private byTarget(elements: readonly Element[], attribute: string): Map<string, Element> {
    const found = new Map<string, Element>();
    for (const element of elements) {
      const target = this.target(element, attribute, ["species", "parameter", "compartment", "speciesReference"]);
      const id = this.file.attribute(target, "id");
      if (found.has(id)) this.file.refuse(element, `${quoted(id)} has a second ${tagOf(element)}`);
      found.set(id, element);
    }
    return found;
  }

  private checkNoRule(id: string, other: Element): void {
    if (this.rules.has(id)) this.file.refuse(other, `${quoted(id)} has an assignment rule, so nothing else may set it`);
  }

  private checkHeader(): void {
    const { file, level } = this;
    if (level !== "2" && level !== "3") {
      file.refuse(file.root, `SBML level ${level} has no translation`, "convert it to level 2 or 3");
    }
    for (const name of Object.keys(file.root.attributes)) {
      if (name.endsWith(":required") && file.flag(file.root, name, false)) {
        file.refuse(file.root, `the SBML package "${name.split(":")[0]}" has no translation`);
      }
    }
  }

  private checkGrammar(element: Element): void {
    const { file } = this;
    const allowed = GRAMMAR.get(tagOf(element));
    if (!allowed) return;
    if (element.attributes.conversionFactor) {
      file.refuse(
        element,
        `the conversionFactor of ${title(element)} has no translation`,
        "put it in the stoichiometries",
      );
    }
    for (const rule of children(element, "rateRule", "algebraicRule")) {
      file.refuse(rule, `${title(rule)} has no translation`, "only reactions and events may change a value");
    }
    file.allow(element, allowed);
    for (const child of children(element)) this.checkGrammar(child);
  }
}
