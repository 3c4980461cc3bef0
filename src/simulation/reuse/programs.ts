// Runs that follow one another in one linked program. The JavaScript engine compiles a program's arrays into its code
// only while that has been linked just once, and what linking makes of a lattice need then be made only once.
import type { Dynamics, Linked } from "../../compiler/program.ts";
import { Random } from "../../random/random.ts";
import type { Memory } from "../../runtime/memory.ts";
import type { Table } from "../../runtime/store.ts";
import { isEqual } from "../../runtime/structures/arrays.ts";
import type { RunHost } from "../host.ts";
import { type SavedState, StateLayout } from "../particles/layout.ts";
import { MOST_COPIED } from "./builds.ts";

/** A program with all that it is bound to. */
export interface Linkage {
  readonly memory: Memory;
  readonly host: RunHost;
  readonly program: Dynamics & Linked;
}

interface KeptLinkage extends Linkage {
  readonly layout: StateLayout;
  /** By table, the births of the last world. Those of the next are the very same array only if the two share the table. */
  sources: readonly Float64Array[];
}

const sourcesOf = ({ store }: Memory) => store.tables.map(({ births }) => births);

const layoutOf = (memory: Memory, { prepared }: RunHost) =>
  new StateLayout(memory, prepared.compiled.plan.dynamics.tables, []);

export const link = (memory: Memory, host: RunHost): Linkage => ({
  memory,
  host,
  program: host.prepared.compiled.dynamics.link(memory, host),
});

/** Serves one run at a time. The last run must have reached its end without a failure, and may not be used again. */
export class ProgramCache {
  /** What the program draws from, and so what the streams of each run must turn. */
  readonly random = new Random();
  private kept: KeptLinkage | undefined;
  private readonly saved: SavedState = [];

  /** A program that is in the state of this new memory and host, though it may be bound to others. */
  link(memory: Memory, host: RunHost): Linkage {
    if (this.kept && this.load(this.kept, memory, host)) return this.kept;
    // An integrator remembers things that are not in the memory, such as what it has warned of.
    const layout =
      host.prepared.model.flows.length === 0 && memory.store.parts <= MOST_COPIED && layoutOf(memory, host);
    const sources = sourcesOf(memory);
    // Later worlds are written over this one.
    if (layout) for (const object of host.prepared.compiled.plan.onlyBuilt) memory.tables[object].detach();
    const linkage = link(memory, host);
    this.kept = layout ? { ...linkage, layout, sources } : undefined;
    return linkage;
  }

  /** False if the new world has another shape. That may leave `kept` spoilt. */
  private load(kept: KeptLinkage, memory: Memory, host: RunHost): boolean {
    const { prepared } = host;
    if (prepared.compiled !== kept.host.prepared.compiled) return false;
    const plans = prepared.compiled.plan.dynamics.tables;
    const fixed = memory.store.tables.flatMap((from, table) =>
      plans[table].grows || from.births === kept.sources[table]
        ? []
        : { from, to: kept.memory.tables[table], plan: plans[table] },
    );
    const fits = ({ from, to, plan }: (typeof fixed)[number]) =>
      from.capacity === to.capacity && (plan.mortal || (from.top === to.top && from.size === to.size));
    if (!fixed.every(fits)) return false;

    // The layout leaves out what never changes within a run.
    let differs = prepared !== kept.host.prepared || fixed.some(({ plan }) => plan.mortal);
    for (const { from, to, plan } of fixed) {
      const steady = ({ births, columns }: Table) => [births, ...columns.filter((_, i) => !plan.fields[i].varies)];
      const targets = steady(to);
      for (const [i, array] of steady(from).entries()) {
        if (isEqual(array, targets[i])) continue;
        targets[i].set(array);
        differs = true;
      }
    }
    kept.sources = sourcesOf(memory);
    layoutOf(memory, host).save(this.saved);
    kept.layout.load(this.saved);
    kept.memory.store.codes = memory.store.codes;
    kept.host.become(host);
    kept.program.rebind();
    return !differs || kept.program.rederive();
  }
}
