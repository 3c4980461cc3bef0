// Connected components under joints that come and go. Each part carries its component's label. A new joint relabels the
// smaller component, and a lost one starts two interleaved searches, of which the first to finish relabels its side. So
// neither costs more than about twice the smaller side, or than the way round a ring.
import { NO_REALS, RealList, widen } from "./arrays.ts";

/** A node is a part of any object, as one number. */
export interface ComponentWiring {
  /** 0 if the part is gone. */
  label(node: number): number;
  size(label: number): number;
  addMembers(label: number, nodes: RealList): void;
  addNeighbours(node: number, nodes: RealList): void;
  /** Gives a node a label, or with 0 a new one, and returns that. */
  relabel(node: number, label: number): number;
  resized(label: number): void;
}

/** In place of an anchor: the label is known to be that of one component. */
const WHOLE = -1;

/** It keeps nothing from one step of a run to the next. */
export class Components {
  /** The pairs of nodes that have been joined in this step, and the nodes that have lost a joint. */
  readonly joined = new RealList();
  readonly cut = new RealList();
  private readonly sides = [new RealList(), new RealList()];
  private readonly found = new RealList();
  private seen = NO_REALS;
  private stamp = 0;

  constructor(private readonly wiring: ComponentWiring) {}

  /** Brings the labels up to date once a step's writes are done. */
  update(): void {
    const { joined, cut, wiring } = this;
    for (let i = 0; i < joined.size; i += 2)
      this.unite(wiring.label(joined.items[i]), wiring.label(joined.items[i + 1]));
    joined.size = 0;
    if (cut.size === 0) return;
    // Every piece of a component holds a node that was cut. For each label, one such node stands for what is left of it.
    const anchors = new Map<number, number>();
    for (let i = 0; i < cut.size; i++) {
      const node = cut.items[i];
      const label = wiring.label(node);
      const anchor = anchors.get(label) ?? node;
      if (label === 0 || anchor === WHOLE) continue;
      const side = anchor === node ? undefined : this.separate(anchor, node);
      anchors.set(label, side?.items[0] === anchor ? node : anchor);
      if (side) anchors.set(this.move(side, label, 0), WHOLE);
    }
    cut.size = 0;
  }

  private unite(a: number, b: number): void {
    if (a === b || a === 0 || b === 0) return;
    const { wiring, found } = this;
    const isSmaller = wiring.size(a) < wiring.size(b);
    found.size = 0;
    wiring.addMembers(isSmaller ? a : b, found);
    this.move(found, isSmaller ? a : b, isSmaller ? b : a);
  }

  private move(nodes: RealList, from: number, to: number): number {
    const { wiring } = this;
    let label = to;
    for (let i = 0; i < nodes.size; i++) label = wiring.relabel(nodes.items[i], label);
    wiring.resized(from);
    wiring.resized(label);
    return label;
  }

  /** All the nodes on the side of one of the two, which comes first; or nothing if they are still connected. */
  private separate(a: number, b: number): RealList | undefined {
    const { sides, found, wiring } = this;
    this.stamp += 2;
    sides[0].size = sides[1].size = 0;
    this.reach(a, 0);
    this.reach(b, 1);
    for (let next = 0; ; next++) {
      for (let side = 0; side < 2; side++) {
        if (next === sides[side].size) return sides[side];
        found.size = 0;
        wiring.addNeighbours(sides[side].items[next], found);
        for (let i = 0; i < found.size; i++) if (this.reach(found.items[i], side)) return undefined;
      }
    }
  }

  /** Adds a node to a side, and says whether the other side had it. */
  private reach(node: number, side: number): boolean {
    if (node >= this.seen.length) this.seen = widen(this.seen, 2 * node + 8);
    if (this.seen[node] >= this.stamp) return this.seen[node] !== this.stamp + side;
    this.seen[node] = this.stamp + side;
    this.sides[side].push(node);
    return false;
  }
}
