// Site graphs as a schema. An agent type is an object, with an attribute for each site that has states or counts.
// Each kind of bond is an object with two unique links, named after the sites. A bond between two sites of one type has no
// first end, so it is two parts, one each way.
import { groupBy } from "../../model/group-by.ts";
import type { Atom, Declaration, Expr, FieldDeclaration } from "../../model/syntax.ts";
import { call, int, named, not, place, ref, type Section } from "../build.ts";
import { type Names, Namespace } from "../names.ts";
import type { AgentType, Contact, SiteType } from "./graph.ts";
import { anyOf, atom, exists } from "./syntax.ts";

/** A kind of bond, as seen from the site at one of its ends. */
export interface BondEnd {
  readonly object: string;
  readonly link: string;
  readonly far: SiteType;
  readonly farLink: string;
}

export class Encoding {
  readonly types: readonly AgentType[];
  readonly names: Names;
  private readonly objects = new Map<string, string>();
  private readonly fields = new Map<SiteType, string>();
  private readonly states: ReadonlyMap<string, string>;
  private readonly stateType: string;
  private readonly ends = new Map<SiteType, BondEnd[]>();
  private readonly bonds: (Declaration & { kind: "object" })[] = [];
  private readonly siteNames: ReadonlyMap<string, readonly SiteType[]>;
  private readonly allotted = new Map<string, string>();
  private readonly lets: Declaration[] = [];

  constructor(types: readonly AgentType[], contacts: readonly Contact[], names: Names) {
    this.types = types;
    this.names = names;
    const objects = names.globals.freshAll(types.map(({ name }) => name));
    for (const [k, { name, sites }] of types.entries()) {
      this.objects.set(name, objects[k]);
      const fields = new Namespace([]).freshAll(sites.map((site) => site.name));
      for (const [i, site] of sites.entries()) this.fields.set(site, fields[i]);
    }
    const sites = types.flatMap((type) => type.sites);
    this.siteNames = groupBy(sites, ({ name }) => name);
    const states = [...new Set(sites.flatMap((site) => site.states))];
    this.states = new Map(names.globals.freshAll(states).map((name, k) => [states[k], name]));
    this.stateType = names.globals.fresh("State");

    const ranks = new Map(sites.map((site, rank) => [site, rank]));
    const rank = (site: SiteType) => ranks.get(site) ?? 0;
    const ordered = contacts.map(([a, b]): Contact => (rank(a) <= rank(b) ? [a, b] : [b, a]));
    const distinct = [...new Map(ordered.map((contact) => [contact.map(rank).join(), contact])).values()];
    for (const between of groupBy(distinct, ([a, b]) => JSON.stringify([a.agent, b.agent])).values()) {
      for (const contact of between) this.addBond(contact, between.length === 1);
    }
  }

  private addBond([a, b]: Contact, onlyOne: boolean): void {
    const words = onlyOne ? [a.agent, b.agent] : [a.agent, a.name, b.agent, b.name];
    const object = this.names.globals.fresh(words.join("_"));
    const homonyms = a === b ? [a.name, "partner"] : [`${a.agent}_${a.name}`, `${b.agent}_${b.name}`];
    const links = new Namespace([]).freshAll(a.name === b.name ? homonyms : [a.name, b.name]);
    this.ends.set(a, [...this.endsAt(a), { object, link: links[0], far: b, farLink: links[1] }]);
    if (a !== b) this.ends.set(b, [...this.endsAt(b), { object, link: links[1], far: a, farLink: links[0] }]);
    const fields = [a, b].map((site, k) => ({
      name: named(links[k]),
      type: named(this.object(site.agent)),
      unique: true,
    }));
    this.bonds.push({ kind: "object", name: named(object), fields, place });
  }

  object = (agent: string) => this.objects.get(agent) as string;
  field = (site: SiteType) => this.fields.get(site) as string;
  value = (value: string | number): Expr =>
    typeof value === "number" ? int(value) : ref(this.states.get(value) as string);

  /** The kinds of bond that a site can have. */
  endsAt = (site: SiteType): readonly BondEnd[] => this.ends.get(site) ?? [];
  end = (site: SiteType, far: SiteType) => this.endsAt(site).find((end) => end.far === far) as BondEnd;

  /** The parts of a bond of `agent`, to `partner` or else to any. The first is enough to tell that the bond is there. */
  bondAtoms(site: SiteType, far: SiteType, agent: Expr, partner?: Expr): Atom[] {
    const { object, link, farLink } = this.end(site, far);
    const part = (near?: Expr, other?: Expr) =>
      atom(object, [...(near ? [[link, near] as const] : []), ...(other ? [[farLink, other] as const] : [])]);
    return site === far ? [part(agent, partner), part(partner, agent)] : [part(agent, partner)];
  }

  /** The name for `key`. It is taken among the globals, which a variable may not hide. */
  name(wanted: string, key = wanted, whenNew?: (name: string) => void): string {
    let name = this.allotted.get(key);
    if (name === undefined) {
      name = this.names.globals.fresh(wanted);
      this.allotted.set(key, name);
      whenNew?.(name);
    }
    return name;
  }

  /** A variable for each agent: `a`, or `a1` and `a2` where a type repeats. */
  variables(agents: readonly AgentType[], prefix = ""): string[] {
    const alike = groupBy(agents, (type) => type);
    const seen = new Map<AgentType, number>();
    return agents.map((type) => {
      seen.set(type, (seen.get(type) ?? 0) + 1);
      const number = alike.get(type)?.length === 1 ? "" : seen.get(type);
      const wanted = `${prefix}${type.name.toLowerCase()}${number && /\d$/.test(type.name) ? "_" : ""}${number}`;
      return this.name(wanted, `variable ${prefix} ${type.name} ${number}`);
    });
  }

  /** A call of a `let` of agents of these types, which is declared at its first use. */
  define(
    words: readonly string[],
    types: readonly string[],
    body: (...agents: Expr[]) => Expr,
    args: readonly Expr[],
  ): Expr {
    const name = this.name(words.join("_"), JSON.stringify([words, types]), (name) => {
      const variables = this.variables(types.map((type) => this.typeNamed(type)));
      const parameters = variables.map((each, k) => ({ name: named(each), type: named(this.object(types[k])) }));
      const value = body(...variables.map(ref));
      this.lets.push({ kind: "let", name: named(name), parameters, value, place });
    });
    return call(name, ...args);
  }

  typeNamed = (name: string) => this.types.find((type) => type.name === name) as AgentType;

  isBoundTo = (site: SiteType, far: SiteType, agent: Expr) => exists([this.bondAtoms(site, far, agent)[0]]);

  isFree(site: SiteType, agent: Expr): Expr {
    const words = ["free", ...(this.siteNames.get(site.name)?.length === 1 ? [] : [site.agent]), site.name];
    const body = (a: Expr) => not(anyOf(this.endsAt(site).map(({ far }) => this.isBoundTo(site, far, a))));
    return this.define(words, [site.agent], body, [agent]);
  }

  bondObjects = () => this.bonds.map(({ name }) => name.text);

  /** Call this last, when it is known which helpers are used. */
  sections(): Section[] {
    const field = (site: SiteType): FieldDeclaration[] => {
      const first = site.counter?.min ?? site.states.at(0);
      const type = named(site.counter ? "int" : this.stateType);
      return first === undefined
        ? []
        : [{ name: named(this.field(site)), type, unique: false, initial: this.value(first) }];
    };
    const values = [...this.states.values()].map(named);
    const agents = this.types.map(
      ({ name, sites }): Declaration => ({
        kind: "object",
        name: named(this.object(name)),
        fields: sites.flatMap(field),
        place,
      }),
    );
    const twice = [...this.ends].some(([site, ends]) => ends.some(({ far }) => far === site));
    const both = twice ? ' One that has a "partner" joins two like sites, and is stored once in each direction.' : "";
    return [
      { declarations: values.length > 0 ? [{ kind: "enum", name: named(this.stateType), values, place }] : [] },
      { comment: "Agents, with the states of their sites.", declarations: agents },
      { comment: `Bonds. Each link is named after the site that it takes.${both}`, declarations: this.bonds },
      {
        comment: "Tests of bonds. If you add a kind of bond, add it to those that it concerns.",
        declarations: this.lets,
      },
    ];
  }
}
