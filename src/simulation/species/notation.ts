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
  readonly states: readonly (readonly [name: string, text: string])[];
  readonly sites: Site[];
  /** Its text without bond numbers. */
  label: string;
}

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));
const stateText = (value: Value) => (/^[\p{L}\p{N}_.+-]+$/u.test(`${value}`) ? `${value}` : JSON.stringify(value));

/** The objects that hold undirected bonds as networks and imported Kappa models do: `src` and `tgt`, or a `partner`. */
export function undirectedIn({ schema, tables }: Instance, joints: readonly number[]): Set<number> {
  const all = links(schema);
  const isUndirected = (object: number) => {
    const [{ fields }, { size, columns }] = [schema.objects[object], tables[object]];
    const own = all.filter((link) => link.object === object);
    if (fields.length !== 2 || own.length !== 2 || own[0].target !== own[1].target) return false;
    if (all.some(({ target }) => target === object) || !["tgt", "partner"].includes(fields[1].name)) return false;
    const nodes = tables[own[0].target].size;
    const pairs = (from: number) =>
      new Float64Array(size)
        .map((_, row) => Number(columns[from][row]) * nodes + Number(columns[1 - from][row]))
        .sort();
    const backward = pairs(1);
    return pairs(0).every((pair, k) => pair === backward[k]);
  };
  return new Set(joints.filter(isUndirected));
}

export class Notation {
  /** By object. */
  private readonly linksOf: readonly (readonly Link[])[];
  /** Whether an object's parts are written as bonds: they have two links, and nothing else to show. */
  private readonly isBond: readonly boolean[];
  /** The name of the site that a link gives its target. */
  private readonly siteNames: ReadonlyMap<Link, string>;
  /** By object, the sites that hold at most one bond, and so can be free. */
  private readonly slots: readonly (readonly string[])[];

  /** Each bond of an `undirected` object is two parts, one each way, and is written once. */
  constructor(
    private readonly schema: Schema,
    private readonly undirected: ReadonlySet<number>,
  ) {
    const all = links(schema);
    const { objects } = schema;
    this.linksOf = objects.map((_, object) => all.filter((link) => link.object === object));
    this.isBond = objects.map(
      ({ fields }, object) =>
        fields.length === 2 && this.linksOf[object].length === 2 && !all.some(({ target }) => target === object),
    );
    const siteOf = ({ object, field, target }: Link) => {
      const { name, fields } = objects[object];
      if (undirected.has(object)) return fields[0].name === "src" ? name : fields[0].name;
      // Two links cannot have one name, so sites called x on both A and B have the links A_x and B_x.
      const prefix = `${objects[target].name}_`;
      const [near, far] = this.linksOf[object];
      const isPrefixed = fields[field].name.startsWith(prefix) && near.target !== far.target;
      return fields[field].name.slice(isPrefixed ? prefix.length : 0);
    };
    // A bond's links name its sites, unless two kinds of bond would then look alike.
    const ends = this.linksOf.map((own, object) =>
      this.isBond[object] ? String(own.map((link) => `${link.target}.${siteOf(link)}`).sort()) : undefined,
    );
    const isPlain = (object: number) => ends[object] && ends.indexOf(ends[object]) === ends.lastIndexOf(ends[object]);
    const nameOf = (link: Link) => {
      const { name, fields } = objects[link.object];
      return isPlain(link.object)
        ? siteOf(link)
        : `${name}.${fields[undirected.has(link.object) ? 0 : link.field].name}`;
    };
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
        fields.flatMap(({ name, type }, k) =>
          type.kind === "part" ? [] : [[name, `{${stateText(columns[k][row])}}`] as const],
        );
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
        if (this.undirected.has(object) && columns[0][row] > columns[1][row]) continue;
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
    const texts = new Map(states.map(([name, state]) => [name, name + state]));
    for (const site of sites) texts.set(site.name, `${texts.get(site.name) ?? site.name}[${numberOf(site)}]`);
    for (const name of this.slots[object])
      if (!sites.some((site) => site.name === name)) texts.set(name, `${texts.get(name) ?? name}[.]`);
    return `${this.schema.objects[object].name}(${[...texts.values()].sort().join(", ")})`;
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
