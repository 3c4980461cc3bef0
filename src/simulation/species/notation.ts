// A complex in Kappa's notation: `A(state{p}, x[1]), B(y[1], z[.])`. The text determines the complex.
import type { Instance } from "../../algebra/csets/instance.ts";
import { type Link, links, type Schema, type Value } from "../../algebra/csets/schema.ts";
import { groupBy } from "../../model/group-by.ts";

interface Site {
  readonly name: string;
  readonly partner: Agent;
  /** The same at both ends of a bond. */
  readonly bond: number;
}

/** A part that is written out. */
interface Agent {
  readonly object: number;
  readonly states: readonly string[];
  readonly sites: Site[];
  /** Its text without bond numbers. */
  label: string;
}

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));
const stateText = (value: Value) => (/^[\p{L}\p{N}_.+-]+$/u.test(`${value}`) ? `${value}` : JSON.stringify(value));

export class Notation {
  /** By object. */
  private readonly linksOf: readonly (readonly Link[])[];
  /** Whether an object's parts are written as bonds: they have two links, and nothing else to show. */
  private readonly isBond: readonly boolean[];
  /** The name of the site that a link gives its target. */
  private readonly siteNames: ReadonlyMap<Link, string>;
  /** By object, the sites that hold at most one bond, and so can be free. */
  private readonly slots: readonly (readonly string[])[];

  constructor(private readonly schema: Schema) {
    const all = links(schema);
    const { objects } = schema;
    const fieldName = ({ object, field }: Link) => objects[object].fields[field].name;
    this.linksOf = objects.map((_, object) => all.filter((link) => link.object === object));
    this.isBond = objects.map(
      ({ fields }, object) =>
        fields.length === 2 && this.linksOf[object].length === 2 && !all.some(({ target }) => target === object),
    );
    // A bond's links name its sites, unless two kinds of bond would then look alike.
    const ends = this.linksOf.map((own) => String(own.map((link) => `${link.target}.${fieldName(link)}`).sort()));
    const isPlain = ({ object }: Link) =>
      this.isBond[object] && ends.every((other, k) => k === object || !this.isBond[k] || other !== ends[object]);
    const nameOf = (link: Link) =>
      isPlain(link) ? fieldName(link) : `${objects[link.object].name}.${fieldName(link)}`;
    this.siteNames = new Map(all.map((link) => [link, nameOf(link)]));
    this.slots = objects.map((_, object) => [
      ...new Set(all.filter(({ target, unique }) => target === object && unique).map(nameOf)),
    ]);
  }

  /** The text starts from an agent of the rarest kind. Of up to `tries` such agents, the one that gives the first text. */
  text(complex: Instance, tries: number): string {
    const kinds = [...groupBy(this.agentsOf(complex), ({ label }) => label)];
    const [[, roots]] = kinds.sort(([a, some], [b, others]) => some.length - others.length || compare(a, b));
    const texts = roots.slice(0, tries).map((root) => this.textFrom(root));
    return texts.sort()[0];
  }

  private agentsOf({ tables }: Instance): Agent[] {
    const agents = tables.map(({ size, columns }, object) => {
      const { fields } = this.schema.objects[object];
      const statesOf = (row: number) =>
        fields.flatMap(({ name, type }, k) => (type.kind === "part" ? [] : `${name}{${stateText(columns[k][row])}}`));
      const own: Agent[] = [];
      if (!this.isBond[object])
        for (let row = 0; row < size; row++) own.push({ object, states: statesOf(row), sites: [], label: "" });
      return own;
    });
    let bond = 0;
    const bind = ([a, site]: readonly [Agent, string], [b, other]: readonly [Agent, string]) => {
      a.sites.push({ name: site, partner: b, bond });
      b.sites.push({ name: other, partner: a, bond: bond++ });
    };
    for (const [object, { size, columns }] of tables.entries()) {
      const [own, { fields }] = [this.linksOf[object], this.schema.objects[object]];
      for (let row = 0; row < size; row++) {
        const end = (link: Link) =>
          [agents[link.target][columns[link.field][row] as number], this.siteNames.get(link) as string] as const;
        if (this.isBond[object]) bind(end(own[0]), end(own[1]));
        else for (const link of own) bind([agents[object][row], fields[link.field].name], end(link));
      }
    }
    const all = agents.flat();
    for (const agent of all) {
      agent.sites.sort((a, b) => compare(a.name, b.name));
      agent.label = this.agentText(agent, () => "_");
    }
    for (const { sites } of all)
      sites.sort((a, b) => compare(a.name, b.name) || compare(a.partner.label, b.partner.label));
    return all;
  }

  private agentText({ object, states, sites }: Agent, numberOf: (site: Site) => number | string): string {
    const free = this.slots[object].filter((name) => !sites.some((site) => site.name === name));
    const bound = sites.map((site) => ({ name: site.name, to: numberOf(site) }));
    const all = [...bound, ...free.map((name) => ({ name, to: "." }))].sort((a, b) => compare(a.name, b.name));
    return `${this.schema.objects[object].name}(${[...states, ...all.map(({ name, to }) => `${name}[${to}]`)].join(", ")})`;
  }

  /** Breadth first, with bonds numbered as they appear. */
  private textFrom(root: Agent): string {
    const [reached, numbers] = [new Set([root]), new Map<number, number>()];
    const texts: string[] = [];
    const numberOf = ({ bond, partner }: Site) => {
      reached.add(partner);
      if (!numbers.has(bond)) numbers.set(bond, numbers.size + 1);
      return numbers.get(bond) as number;
    };
    for (const agent of reached) texts.push(this.agentText(agent, numberOf));
    return texts.join(", ");
  }
}
