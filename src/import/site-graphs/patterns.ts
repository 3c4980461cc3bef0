// A site graph, or both sides of a rewrite, as atoms and conditions.
import type { Assignment, Atom, Expr } from "../../model/syntax.ts";
import { bool, chain, int, not, ref } from "../build.ts";
import type { Encoding } from "./encoding.ts";
import {
  type AgentSite,
  type AgentType,
  type Bond,
  componentsOf,
  type SiteChange,
  type SiteGraph,
  type SiteRewrite,
  type SiteTest,
  subgraph,
} from "./graph.ts";
import { atom, count, fieldOf } from "./syntax.ts";

/** The variables of one pattern or rule. An atom is named only if something reads it, so ask for the atoms last. */
export class AgentVariables {
  private readonly encoding: Encoding;
  private readonly agents: readonly AgentType[];
  private readonly names: readonly string[];
  private readonly read = new Set<number>();

  constructor(encoding: Encoding, agents: readonly AgentType[], prefix?: string) {
    this.encoding = encoding;
    this.agents = agents;
    this.names = encoding.variables(agents, prefix);
  }

  agent(agent: number): Expr {
    this.read.add(agent);
    return ref(this.names[agent]);
  }

  /** The state of a site, or the value of a counter. */
  value = ({ agent, type }: AgentSite) => fieldOf(this.agent(agent), this.encoding.field(type));

  bond = ([a, b]: Bond) => this.encoding.bondAtoms(a.type, b.type, this.agent(a.agent), this.agent(b.agent));

  /** The tests that an atom's fields cannot state. */
  conditions(tests: readonly SiteTest[]): Expr[] {
    const { encoding } = this;
    return tests.flatMap((test) => {
      const binds = encoding.endsAt(test.type).length > 0;
      switch (test.kind) {
        case "free":
          return binds ? [encoding.isFree(test.type, this.agent(test.agent))] : [];
        case "bound":
          if (test.to) return [encoding.isBoundTo(test.type, test.to, this.agent(test.agent))];
          return [binds ? not(encoding.isFree(test.type, this.agent(test.agent))) : bool(false)];
        case "counter":
          return test.op === "==" ? [] : [chain(test.op, this.value(test), int(test.value))];
        default:
          return [];
      }
    });
  }

  private atom(agent: number, values: readonly SiteChange[]): Atom {
    const { encoding } = this;
    const own = values.filter((site) => site.agent === agent);
    const fields = own.map(({ type, value }) => [encoding.field(type), encoding.value(value)] as const);
    return atom(encoding.object(this.agents[agent].name), fields, this.read.has(agent) ? this.names[agent] : undefined);
  }

  matched({ agents, tests }: SiteGraph): Atom[] {
    const values = tests.flatMap((test): SiteChange[] => {
      if (test.kind === "state") return [{ ...test, value: test.state }];
      return test.kind === "counter" && test.op === "==" ? [test] : [];
    });
    return agents.map((_, agent) => this.atom(agent, values));
  }

  /** The new agents, then the new bonds. */
  created({ left, created, bound, changes }: SiteRewrite): Atom[] {
    const bonds = bound.flatMap(this.bond);
    return [...created.map((_, k) => this.atom(left.agents.length + k, changes)), ...bonds];
  }

  /** The changes to agents that are kept. */
  assignments({ left, changes }: SiteRewrite): Assignment[] {
    return changes
      .filter(({ agent }) => agent < left.agents.length)
      .map(({ value, ...site }) => {
        const target = this.value(site);
        if (typeof value === "string") return { target, op: "=", value: this.encoding.value(value) };
        return { target, op: value < 0 ? "-=" : "+=", value: int(Math.abs(value)) };
      });
  }
}

export const variablesOf = (encoding: Encoding, { left, created }: SiteRewrite) =>
  new AgentVariables(encoding, [...left.agents, ...created]);

/** The product of the numbers of embeddings of the graph's components. If `inner`, it stands within another pattern. */
export function embeddings(encoding: Encoding, graph: SiteGraph, inner = false): Expr {
  const counts = componentsOf(graph).map((agents) => {
    const component = subgraph(graph, agents);
    const variables = new AgentVariables(encoding, component.agents, inner ? "any_" : "");
    const bonds = component.bonds.map((bond) => variables.bond(bond)[0]);
    const conditions = variables.conditions(component.tests);
    return count([...variables.matched(component), ...bonds], conditions);
  });
  return counts.length > 0 ? chain("*", ...counts) : int(1);
}
