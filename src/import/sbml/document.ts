// The parts of an SBML model, and who sets and reads each. What has no translation is refused here.
import { quoted } from "../../formats/data.ts";
import { children, type Element, tagOf, title, type XmlFile } from "../xml.ts";
import { contentOf, csymbolOf, idOf } from "./mathml.ts";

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
    listOfRules: "assignmentRule rateRule",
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

/** Level 3 version 2 lets a rule, an assignment, a trigger and the like have no formula, and then it has no effect. */
export const hasMath = (owner: Element): boolean => children(owner, "math").some((math) => children(math).length > 0);

/** A species as a reactant (-1) or a product (1). */
export interface Participant {
  readonly sign: -1 | 1;
  readonly reference: Element;
}

export class SbmlDocument {
  readonly file: XmlFile;
  readonly model: Element;
  readonly level: string;
  /** Everything that a formula can name, in file order. */
  readonly symbols: ReadonlyMap<string, Element>;
  readonly assignmentRules: ReadonlyMap<string, Element>;
  readonly rateRules: ReadonlyMap<string, Element>;
  readonly initialAssignments: ReadonlyMap<string, Element>;
  /** For each reaction, how it names each species that it changes. */
  readonly reactions = new Map<Element, Map<string, Participant[]>>();
  /** For each species that reactions change, those reactions. */
  readonly reacting = new Map<string, Set<Element>>();
  /** The events that can be triggered. */
  readonly events: readonly Element[];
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
    const rules = [...this.byTarget(listed(model, "Rules"), "variable")];
    this.assignmentRules = new Map(rules.filter(([, rule]) => tagOf(rule) === "assignmentRule"));
    this.rateRules = new Map(rules.filter(([, rule]) => tagOf(rule) === "rateRule"));
    this.initialAssignments = this.byTarget(listed(model, "InitialAssignments"), "symbol");
    for (const [id, assignment] of this.initialAssignments) this.checkNoRule(id, assignment);
    this.events = listed(model, "Events").filter((event) => children(event, "trigger").some(hasMath));
    for (const event of this.events) {
      for (const [id, assignment] of this.assignmentsOf(event)) {
        this.checkNoRule(id, assignment);
        this.setByEvents.add(id);
      }
    }
    for (const reaction of listed(model, "Reactions")) this.addReaction(reaction);
  }

  symbol(id: string): Element {
    return this.symbols.get(id) as Element;
  }

  law(reaction: Element): Element {
    return this.formula(this.file.needChild(reaction, "kineticLaw"));
  }

  /** The parameter that scales what reactions do to this species. */
  conversionFactor(species: Element): Element | undefined {
    const owner = [species, this.model].find(({ attributes }) => attributes.conversionFactor);
    return owner && this.target(owner, "conversionFactor", ["parameter"]);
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
      for (const math of children(this.assignmentRules.get(id) ?? law ?? symbol, "math")) elements.add(math);
      read(this.divisor(symbol));
    };
    const readRate = (id: string | undefined) => {
      if (id === undefined || !this.symbols.has(id)) return;
      for (const math of children(this.rateRules.get(id), "math")) elements.add(math);
      for (const reaction of this.reacting.get(id) ?? []) {
        read(reaction.attributes.id);
        for (const { reference } of this.reactions.get(reaction)?.get(id) ?? []) read(reference.attributes.id);
      }
      readRate(this.divisor(this.symbol(id)));
    };
    for (const element of elements) {
      if (tagOf(element) === "ci") read(idOf(element));
      const parts = children(element);
      if (parts.length === 2 && csymbolOf(parts[0]) === "rateOf") readRate(idOf(parts[1]));
      for (const part of parts) elements.add(part);
    }
    return { elements, ids };
  }

  /** Whether the id is part of the state. One with an assignment rule is not: it only follows the state. */
  varies(id: string): boolean {
    return this.reacting.has(id) || this.setByEvents.has(id) || this.rateRules.has(id);
  }

  /** Whether anything but its own attribute gives the id a value. */
  computes(id: string): boolean {
    return this.varies(id) || this.assignmentRules.has(id) || this.initialAssignments.has(id);
  }

  private addReaction(reaction: Element): void {
    const { file } = this;
    if (file.flag(reaction, "fast", false)) {
      file.refuse(reaction, `${title(reaction)} is fast, which has no translation`, "give it a rate law of its own");
    }
    const changed = new Map<string, Participant[]>();
    this.reactions.set(reaction, changed);
    for (const sign of [-1, 1] as const) {
      for (const reference of listed(reaction, sign < 0 ? "Reactants" : "Products")) {
        const species = this.target(reference, "species", ["species"]);
        if (file.flag(species, "boundaryCondition", false)) continue;
        const id = file.attribute(species, "id");
        const fixed = file.flag(species, "constant", false) && "is constant";
        const why = fixed || ((this.assignmentRules.has(id) || this.rateRules.has(id)) && "has a rule");
        if (why)
          file.refuse(reference, `${title(species)} ${why}, but a reaction changes it`, 'set boundaryCondition="true"');
        changed.set(id, [...(changed.get(id) ?? []), { sign, reference }]);
        this.reacting.set(id, (this.reacting.get(id) ?? new Set<Element>()).add(reaction));
      }
    }
  }

  private target(element: Element, attribute: string, tags: readonly string[]): Element {
    const id = this.file.attribute(element, attribute);
    const found = this.symbols.get(id);
    if (found && tags.includes(tagOf(found))) return found;
    return this.file.refuse(element, `the model has no ${tags.slice(0, 3).join(" or ")} ${quoted(id)}`);
  }

  private byTarget(elements: readonly Element[], attribute: string): Map<string, Element> {
    const found = new Map<string, Element>();
    for (const element of elements.filter(hasMath)) {
      const target = this.target(element, attribute, ["species", "parameter", "compartment", "speciesReference"]);
      const id = this.file.attribute(target, "id");
      if (found.has(id)) this.file.refuse(element, `${quoted(id)} has a second ${tagOf(element)}`);
      found.set(id, element);
    }
    return found;
  }

  private checkNoRule(id: string, other: Element): void {
    if (this.assignmentRules.has(id))
      this.file.refuse(other, `${quoted(id)} has an assignment rule, so nothing else may set it`);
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
    for (const rule of children(element, "algebraicRule")) {
      file.refuse(
        rule,
        `${title(rule)} has no translation`,
        "solve it for one value, and make that an assignment rule",
      );
    }
    file.allow(element, allowed);
    for (const child of children(element)) this.checkGrammar(child);
  }
}
