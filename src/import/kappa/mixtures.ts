// Kappa's patterns and rules, in either notation, as site graphs and their rewrites.
import { groupBy } from "../../model/group-by.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Name } from "../../model/syntax.ts";
import {
  type AgentSite,
  type Bond,
  type SiteChange,
  type SiteGraph,
  type SiteRewrite,
  type SiteTest,
  sameSite,
} from "../site-graphs/graph.ts";
import { isCounter, refuseRepeats, type Signature } from "./signature.ts";
import { type KappaAgent, type KappaLink, type KappaRewrite, type KappaSite, type Mixture, refuse } from "./syntax.ts";

/** A site as one side of a rule mentions it. */
type Mention = AgentSite & { readonly written: KappaSite; readonly link?: KappaLink; readonly state?: Name };

/** One place in a rule. An agent that is created has no `before`, and one that is deleted no `after`. */
interface AgentPair {
  readonly before?: KappaAgent;
  readonly after?: KappaAgent;
}

export interface ResolvedRewrite extends SiteRewrite {
  /** The counters whose values the left side names. */
  readonly counters: ReadonlyMap<string, AgentSite>;
}

const fault = ({ written, type }: Mention, what: string, mend?: string) =>
  refuse(written.name.place, `site ${type.name} of ${type.agent} ${what}`, mend);

/** The sites of some agents, each of which comes with its index. */
function mentionsOf(signature: Signature, agents: readonly (readonly [number, KappaAgent])[]): Mention[] {
  return agents.flatMap(([agent, { name, sites, edit }]) => {
    if (edit) refuse(name.place, `"${edit}" after an agent is only for a rule with no arrow`);
    refuseRepeats(
      sites.map((site) => site.name),
      "the site",
    );
    return sites.map((written) => {
      const { states, links } = written;
      const type = signature.site(name, written.name);
      const mention = { agent, type, written, link: links.at(0), state: states.at(0) };
      if (written.newLink ?? written.newState)
        fault(mention, 'has a "/", which is only for an agent that a rule with no arrow keeps');
      if (states.length > 1 || links.length > 1) fault(mention, "is given several states or links");
      if (type.counter && (mention.link ?? mention.state)) fault(mention, "is a counter, and has no state or link");
      if (!type.counter && isCounter(written)) fault(mention, "is not a counter");
      return mention;
    });
  });
}

function bondsOf(mentions: readonly Mention[], where: string): Bond[] {
  const labels = groupBy(mentions, ({ link }) => (link?.kind === "label" ? link.label : undefined));
  labels.delete(undefined);
  return [...labels].map(([label, ends]) => {
    const place = ends[Math.min(2, ends.length - 1)].written.name.place;
    if (ends.length !== 2)
      refuse(place, `bond ${label} has ${ends.length === 1 ? "one end" : `${ends.length} ends`}${where}`);
    const [a, b] = ends.map(({ agent, type }) => ({ agent, type }));
    return [a, b];
  });
}

function testsOf(signature: Signature, mention: Mention): SiteTest[] {
  const { agent, type, written, link, state } = mention;
  const tests: SiteTest[] = [];
  if (written.delta !== undefined) fault(mention, "is changed where it can only be tested");
  if (written.test) tests.push({ agent, type, kind: "counter", ...written.test });
  if (state && state.text !== "#") tests.push({ agent, type, kind: "state", state: signature.state(type, state) });
  if (link?.kind === "free" || link?.kind === "bound") tests.push({ agent, type, kind: link.kind });
  if (link?.kind === "type") tests.push({ agent, type, kind: "bound", to: signature.site(link.agent, link.site) });
  return tests;
}

function graphAndMentions(signature: Signature, agents: readonly KappaAgent[], where: string): [SiteGraph, Mention[]] {
  const types = agents.map(({ name }) => signature.agent(name));
  const mentions = mentionsOf(signature, [...agents.entries()]);
  const bonds = bondsOf(mentions, where);
  if (agents.length + bonds.length > LIMITS.atoms) {
    refuse(
      agents[0].name.place,
      `a pattern may have ${LIMITS.atoms} agents and bonds, and this has ${agents.length + bonds.length}`,
    );
  }
  return [{ agents: types, bonds, tests: mentions.flatMap((mention) => testsOf(signature, mention)) }, mentions];
}

export const graphOf = (signature: Signature, mixture: Mixture): SiteGraph =>
  graphAndMentions(
    signature,
    mixture.filter((agent) => agent !== undefined),
    "",
  )[0];

function splitEdits({ edit, name, sites }: KappaAgent): AgentPair {
  if (edit) return { [edit === "+" ? "after" : "before"]: { name, sites } };
  const before = sites.map(({ newState, newLink, delta, ...tested }) => tested);
  const after = sites.map(({ name, states, links, newState, newLink, delta }) => ({
    name,
    states: newState ? [newState] : states,
    links: newLink ? [newLink] : links,
    ...(delta !== undefined && { delta }),
  }));
  return { before: { name, sites: before }, after: { name, sites: after } };
}

function pairsOf({ left, right, place }: KappaRewrite): AgentPair[] {
  if (!right) return left.mixture.filter((agent) => agent !== undefined).map(splitEdits);
  const [m, n] = [left.mixture.length, right.mixture.length];
  const mend = 'the sides list the same agents in one order, with "." opposite one that is created or deleted';
  if (m !== n && m > 0 && n > 0) refuse(place, `the left side has ${m} places and the right side ${n}`, mend);
  return Array.from({ length: Math.max(m, n) }, (_, k) => {
    const [before, after] = [left.mixture[k], right.mixture[k]];
    if (!before || !after || before.name.text === after.name.text) return { before, after };
    return refuse(after.name.place, `${after.name.text} stands opposite ${before.name.text}`, mend);
  });
}

/** What a new agent's site is set to. */
function firstValue(signature: Signature, mention: Mention): SiteChange[] {
  const { agent, type, written, link, state } = mention;
  const { test, variable, delta } = written;
  const vague = (link && link.kind !== "free" && link.kind !== "label") || state?.text === "#";
  if (vague || variable || delta !== undefined || (test && test.op !== "==")) {
    fault(mention, "belongs to a new agent, so it needs one definite value");
  }
  if (test && type.counter && (test.value < type.counter.min || test.value > type.counter.max)) {
    fault(mention, "starts outside its range");
  }
  const value = test?.value ?? (state && signature.state(type, state));
  return value === undefined ? [] : [{ agent, type, value }];
}

/** How a kept agent's site changes. A counter aside, both sides must say as much of it. */
function changeOf(signature: Signature, before: Mention | undefined, after: Mention | undefined): SiteChange[] {
  const mention = (after ?? before) as Mention;
  const { agent, type } = mention;
  if (type.counter) {
    if (after?.written.test ?? after?.written.variable)
      fault(mention, "is tested on the right", 'change it with "+=" or "-="');
    return after?.written.delta ? [{ agent, type, value: after.written.delta }] : [];
  }
  for (const [aspect, any] of [
    ["link", "[#]"],
    ["state", "{#}"],
  ] as const) {
    if (!before?.[aspect] === !after?.[aspect]) continue;
    fault(mention, `has a ${aspect} on one side of the rule only`, `give it on both, with "${any}" for any`);
  }
  const shown = (link?: KappaLink) => (link?.kind === "type" ? `${link.site.text}.${link.agent.text}` : link?.kind);
  const { link, state } = mention;
  const unknownLink = link?.kind !== "free" && link?.kind !== "label" && shown(link) !== shown(before?.link);
  const changed = state && state.text !== before?.state?.text;
  if (unknownLink || (changed && state.text === "#")) fault(mention, "is changed to a wildcard");
  return changed ? [{ agent, type, value: signature.state(type, state) }] : [];
}

export function rewriteOf(signature: Signature, written: KappaRewrite): ResolvedRewrite {
  const all = pairsOf(written);
  const pairs = [...all.filter(({ before }) => before), ...all.filter(({ before, after }) => !before && after)];
  const [left, before] = graphAndMentions(
    signature,
    pairs.flatMap(({ before }) => before ?? []),
    " before the rule",
  );
  const after = mentionsOf(
    signature,
    pairs.flatMap(({ after }, k) => (after ? [[k, after] as const] : [])),
  );
  const isNew = ({ agent }: AgentSite) => agent >= left.agents.length;
  const created = pairs.slice(left.agents.length).map(({ after }) => after as KappaAgent);
  if (signature.implicit) for (const agent of created) requireStates(signature, agent);

  const find = (side: readonly Mention[], site: AgentSite) => side.find((mention) => sameSite(mention, site));
  const kept = before.filter(({ agent }) => pairs[agent].after);
  const changes = [
    ...kept.flatMap((site) => changeOf(signature, site, find(after, site))),
    ...after
      .filter((site) => !isNew(site) && !find(before, site))
      .flatMap((site) => changeOf(signature, undefined, site)),
    ...after.filter(isNew).flatMap((site) => firstValue(signature, site)),
  ];
  const stays = (bond: Bond) => left.bonds.some((old) => bond.every((end) => old.some((site) => sameSite(site, end))));
  const bound = bondsOf(after, left.agents.length > 0 ? " after the rule" : "").filter((bond) => !stays(bond));
  const rebound = (site: AgentSite) => bound.some((bond) => bond.some((end) => sameSite(end, site)));
  const freed = after.filter((site) => !isNew(site) && (site.link?.kind === "free" || rebound(site)));

  const counters = before.flatMap(({ agent, type, written }) =>
    written.variable ? [{ ...written.variable, agent, type }] : [],
  );
  refuseRepeats(counters, "the counter's variable");
  return {
    left,
    deleted: left.agents.flatMap((_, agent) => (pairs[agent].after ? [] : [agent])),
    created: created.map(({ name }) => signature.agent(name)),
    freed: freed.map(({ agent, type }) => ({ agent, type })),
    bound,
    changes,
    counters: new Map(counters.map(({ text, agent, type }) => [text, { agent, type }])),
  };
}

function requireStates(signature: Signature, { name, sites }: KappaAgent): void {
  for (const type of signature.agent(name).sites) {
    if (type.states.length < 2 || sites.some((site) => site.name.text === type.name && site.states.length > 0))
      continue;
    const mend = 'give it one, or declare the agents with "%agent:"';
    refuse(name.place, `nothing says which state site ${type.name} of a new ${name.text} has`, mend);
  }
}
