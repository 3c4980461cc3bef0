// The agent types of a file: those that it declares or, if it declares none, those that it uses.
import { groupBy } from "../../model/group-by.ts";
import type { Name } from "../../model/syntax.ts";
import { nearest } from "../../model/text/nearest.ts";
import type { AgentType, SiteType } from "../site-graphs/graph.ts";
import { type KappaAgent, type KappaSite, refuse } from "./syntax.ts";
import { KAPPA_3 } from "./tokens.ts";

export const isCounter = ({ test, variable, delta }: KappaSite) => (test ?? variable ?? delta) !== undefined;

export function refuseRepeats(names: readonly Name[], what: string): void {
  const seen = new Set<string>();
  for (const { text, place } of names) {
    if (seen.has(text)) refuse(place, `${what} "${text}" is given twice`);
    seen.add(text);
  }
}

/** Refuses a name that is none of `known`. */
export function refuseUnknown({ text, place }: Name, message: string, known: Iterable<string>): never {
  const meant = nearest(text, [...known]);
  return refuse(place, `${message} "${text}"`, text.includes("~") ? KAPPA_3 : meant && `did you mean "${meant}"?`);
}

function declared({ name, sites }: KappaAgent): AgentType {
  refuseRepeats(
    sites.map((site) => site.name),
    "the site",
  );
  const typed = sites.map((site): SiteType => {
    const type = { agent: name.text, name: site.name.text, states: [...new Set(site.states.map(({ text }) => text))] };
    if (/\w~\w/.test(site.name.text)) refuse(site.name.place, `the site "${type.name}" has "~" in its name`, KAPPA_3);
    if (!isCounter(site)) return type;
    if (site.test?.op === "==") return { ...type, counter: { min: site.test.value, max: site.delta ?? Infinity } };
    return refuse(
      site.name.place,
      `the counter "${type.name}" has no range`,
      `write "${type.name}{=0 / += 10}" for 0 to 10`,
    );
  });
  return { name: name.text, sites: typed };
}

/** One declaration for all the mentions of an agent. */
function inferred(mentions: readonly KappaAgent[]): KappaAgent {
  const all = mentions.flatMap(({ sites }) => sites);
  const counter = all.find(isCounter)?.name;
  if (counter) refuse(counter.place, `the counter "${counter.text}" has no range`, 'declare the agents with "%agent:"');
  const sites = [...groupBy(all, ({ name }) => name.text).values()].map((alike) => {
    const states = alike.flatMap(({ states, newState }) => (newState ? [...states, newState] : states));
    return { name: alike[0].name, states: states.filter(({ text }) => text !== "#"), links: [] };
  });
  return { name: mentions[0].name, sites };
}

export class Signature {
  readonly types: readonly AgentType[];
  /** With no declarations, no state of a site is its first. */
  readonly implicit: boolean;
  private readonly byName: ReadonlyMap<string, AgentType>;

  constructor(declarations: readonly KappaAgent[], mentions: readonly KappaAgent[]) {
    refuseRepeats(
      declarations.map(({ name }) => name),
      "the agent",
    );
    this.implicit = declarations.length === 0;
    const agents = this.implicit
      ? [...groupBy(mentions, ({ name }) => name.text).values()].map(inferred)
      : declarations;
    this.types = agents.map(declared);
    this.byName = new Map(this.types.map((type) => [type.name, type]));
  }

  agent(name: Name): AgentType {
    return this.byName.get(name.text) ?? refuseUnknown(name, "there is no agent", this.byName.keys());
  }

  site(agent: Name, name: Name): SiteType {
    const { sites } = this.agent(agent);
    const known = sites.map((site) => site.name);
    return sites[known.indexOf(name.text)] ?? refuseUnknown(name, `${agent.text} has no site`, known);
  }

  state(site: SiteType, name: Name): string {
    if (site.states.includes(name.text)) return name.text;
    return refuseUnknown(name, `site ${site.name} of ${site.agent} has no state`, site.states);
  }
}
