// Site graphs, as Kappa and BioNetGen have them: agents whose sites hold a state, and at most one bond each.

export interface SiteType {
  /** The name of its agent type. */
  readonly agent: string;
  readonly name: string;
  /** Its internal states. A new agent has the first. */
  readonly states: readonly string[];
  /** A counter holds a whole number, which starts at `min`, and neither a state nor a bond. */
  readonly counter?: { readonly min: number; readonly max: number };
}

export interface AgentType {
  readonly name: string;
  readonly sites: readonly SiteType[];
}

/** A site of the agent that has this index in a graph or a rewrite. */
export interface AgentSite {
  readonly agent: number;
  readonly type: SiteType;
}

export type Bond = readonly [AgentSite, AgentSite];

/** The two types of site that a bond joins. */
export type Contact = readonly [SiteType, SiteType];

export type SiteTest = AgentSite &
  (
    | { readonly kind: "state"; readonly state: string }
    | { readonly kind: "free" }
    /** Bound to an agent that may or may not be in the graph, at a site of type `to` if that is given. */
    | { readonly kind: "bound"; readonly to?: SiteType }
    | { readonly kind: "counter"; readonly op: "==" | ">=" | "<="; readonly value: number }
  );

/** A pattern. What it does not mention may be anything. */
export interface SiteGraph {
  readonly agents: readonly AgentType[];
  readonly bonds: readonly Bond[];
  readonly tests: readonly SiteTest[];
}

/** A counter of a new agent is set to `value`, and any other counter gains it. */
export type SiteChange = AgentSite & { readonly value: string | number };

export interface SiteRewrite {
  readonly left: SiteGraph;
  readonly deleted: readonly number[];
  /** These are numbered on from the agents of `left`. */
  readonly created: readonly AgentType[];
  /** Sites of kept agents that lose their bond, if they have one. */
  readonly freed: readonly AgentSite[];
  readonly bound: readonly Bond[];
  readonly changes: readonly SiteChange[];
}

export const sameSite = (a: AgentSite, b: AgentSite) => a.agent === b.agent && a.type === b.type;

export const contactOf = ([a, b]: Bond): Contact => [a.type, b.type];

export function contactsIn({ bonds, tests }: SiteGraph): Contact[] {
  const typed = tests.flatMap((test): Contact[] => (test.kind === "bound" && test.to ? [[test.type, test.to]] : []));
  return [...bonds.map(contactOf), ...typed];
}

/** The agents of each connected component, in the order of the graph. */
export function componentsOf({ agents, bonds }: SiteGraph): number[][] {
  let labels = agents.map((_, agent) => agent);
  for (const [a, b] of bonds) {
    const [from, to] = [labels[a.agent], labels[b.agent]];
    labels = labels.map((label) => (label === from ? to : label));
  }
  return [...new Set(labels)].map((label) => labels.flatMap((other, agent) => (other === label ? [agent] : [])));
}

/** The part of a graph on these agents, which no bond leaves. */
export function subgraph({ agents, bonds, tests }: SiteGraph, chosen: readonly number[]): SiteGraph {
  const inside = ({ agent }: AgentSite) => chosen.includes(agent);
  const moved = <S extends AgentSite>(site: S): S => ({ ...site, agent: chosen.indexOf(site.agent) });
  return {
    agents: chosen.map((agent) => agents[agent]),
    bonds: bonds.filter(([a]) => inside(a)).map(([a, b]) => [moved(a), moved(b)]),
    tests: tests.filter(inside).map(moved),
  };
}

/** Whether the rewrite breaks this bond of its left side. */
export const breaks = ({ deleted, freed }: SiteRewrite, bond: Bond) =>
  bond.some((end) => deleted.includes(end.agent) || freed.some((site) => sameSite(site, end)));

/** The freed sites whose partner, if there is one, the left side does not show. Freeing it is a side effect. */
export function looseSites({ left, freed }: SiteRewrite): AgentSite[] {
  const known = [...left.bonds.flat(), ...left.tests.filter(({ kind }) => kind === "free")];
  return freed.filter((site) => !known.some((other) => sameSite(site, other)));
}
