// Reactions and rate rules as differential equations.
import { flow, ref, type Section, times } from "../build.ts";
import type { Namespace } from "../names.ts";
import type { Element } from "../xml.ts";
import type { SbmlDocument } from "./document.ts";
import type { SbmlSymbols } from "./symbols.ts";

/** A reaction that changes nothing has no flow. */
export function reactionFlow(name: string, reaction: Element, document: SbmlDocument, symbols: SbmlSymbols) {
  const changes = [...(document.reactions.get(reaction) ?? [])].flatMap(([id, participants]) => {
    const by = symbols.change(id, participants);
    if (by.kind === "number" && by.value === 0) return [];
    return [[symbols.nameOf(document.symbol(id)), times(by, ref(symbols.nameOf(reaction)))] as const];
  });
  return changes.length > 0 ? [flow(name, changes)] : [];
}

export function rateRuleFlows(document: SbmlDocument, symbols: SbmlSymbols, rules: Namespace): Section {
  const changes = [...document.rateRules.keys()]
    .map((id) => document.symbol(id))
    .map((symbol) => [symbols.holder(symbol), symbols.holderRate(symbol)] as const);
  return { declarations: changes.length > 0 ? [flow(rules.fresh("rate_rules"), changes)] : [] };
}
