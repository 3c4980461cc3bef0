// The copies that a clone makes of what points at its original, as in sesqui-pushout rewriting. A copy of a part is a
// choice, at each path of links from that part, of the part at the path's end or one of its clones.
import type { CloneLink } from "../model/cloning.ts";
import { Fault } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { RealList } from "./structures/arrays.ts";

export interface ObjectPaths {
  /**
   * Those out of the object, up to the equations. The first is empty, and each other is an earlier one and then a link.
   * `onward` gives, for each path out of its end, the one that is this path and then that.
   */
  readonly paths: readonly {
    readonly object: number;
    readonly from: number;
    readonly field: number;
    readonly onward: readonly number[];
  }[];
  /** `paths` gives, for each path out of the link's target, the one that is this link and then that. */
  readonly links: readonly { readonly field: number; readonly target: number; readonly paths: readonly number[] }[];
}

export interface CopyShape {
  /** By object, for those on a way to a cloned one. */
  readonly objects: readonly (ObjectPaths | undefined)[];
  /** Each clone's object, and its place among the rule's `written` creations. */
  readonly clones: readonly { readonly object: number; readonly creation: number }[];
  readonly stated: readonly CloneLink[];
  readonly written: number;
  /** The objects whose parts may be copied. */
  readonly copied: readonly number[];
}

export interface CopyWiring {
  birth(object: number, slot: number): number;
  fields(object: number, slot: number): number[];
  /** Visits each part of a copied object that points at this one. */
  eachSource(object: number, slot: number, visit: (object: number, slot: number) => void): void;
}

interface Original {
  readonly object: number;
  readonly slot: number;
  readonly fields: number[];
  /** Its own clones, numbered from 1. */
  readonly clones: number[];
  /** By their choices, joined. */
  readonly copies: Map<string, Copy>;
}

interface Copy {
  readonly of: Original;
  /** For each path, a clone's number, or 0 for the part that is there. */
  readonly choices: readonly number[];
  /** For each link, the copy that it leads to, or nothing if it leads where the original's does. */
  readonly targets: (Copy | undefined)[];
  /** A new part is encoded as -1 - its index among the new parts. 0 if it is not made. */
  reference: number;
}

export class Copier {
  /** For each copied object: how many copies were made, and where their fields start in the batch. */
  readonly counts: number[] = [];
  readonly firsts: number[] = [];
  private clones: Copy[] = [];
  private readonly originals = new Map<number, Original>();

  constructor(
    private readonly shape: CopyShape,
    private readonly wiring: CopyWiring,
  ) {}

  /** `cloned` has the slot of each clone's original. Clones are numbered from 0 for `isExcepted`. */
  run(
    batch: RealList,
    cloned: readonly number[],
    isDeleted: (object: number, slot: number) => boolean,
    isExcepted: (clone: number, object: number, slot: number) => boolean,
  ): void {
    const { shape, wiring } = this;
    this.originals.clear();
    const seeds = shape.clones.map(({ object }, i) => this.original(object, cloned[i]));
    for (const [i, seed] of seeds.entries()) seed.clones.push(i + 1);
    const reached = new Set(seeds);
    const reach = (object: number, slot: number) => isDeleted(object, slot) || reached.add(this.original(object, slot));
    for (const { object, slot } of reached) wiring.eachSource(object, slot, reach);

    this.clones = this.choicesOfClones(seeds).map((choices, i) =>
      this.add(seeds[i], choices, -1 - shape.clones[i].creation),
    );
    const copies = [...reached]
      .filter(({ clones }) => clones.length === 0)
      .sort((a, b) => wiring.birth(a.object, a.slot) - wiring.birth(b.object, b.slot))
      .flatMap((part) => this.copiesOf(part, isExcepted));
    for (const clone of this.clones) this.link(clone, isDeleted);
    for (const copy of copies) if (!this.link(copy, isDeleted)) copy.reference = 0;
    // A copy that links to one which is not made is not made either, so this runs to a fixed point.
    for (let dropped = true; dropped; ) {
      dropped = false;
      for (const copy of copies) {
        if (copy.reference === 0 || copy.targets.every((target) => target?.reference !== 0)) continue;
        copy.reference = 0;
        dropped = true;
      }
    }

    const made = shape.copied.map((object) => copies.filter(({ of, reference }) => of.object === object && reference));
    for (const [i, copy] of made.flat().entries()) copy.reference = -1 - shape.written - i;
    made.forEach((those, i) => {
      this.counts[i] = those.length;
      this.firsts[i] = batch.size;
      for (const copy of those) for (const value of this.fieldsOf(copy)) batch.push(value);
    });
  }

  /** A field of a clone, whose links may lead to copies where equations close a cycle. */
  field(clone: number, field: number): number {
    return this.fieldsOf(this.clones[clone])[field];
  }

  private pathsOf({ object }: Original): ObjectPaths {
    return this.shape.objects[object] as ObjectPaths;
  }

  private original(object: number, slot: number): Original {
    const key = slot * this.shape.objects.length + object;
    let part = this.originals.get(key);
    if (!part) {
      part = { object, slot, fields: this.wiring.fields(object, slot), clones: [], copies: new Map() };
      this.originals.set(key, part);
    }
    return part;
  }

  /** For each path, the clones of the part at its end. */
  private optionsOf(part: Original): number[][] {
    const ends: Original[] = [];
    for (const { object, from, field } of this.pathsOf(part).paths)
      ends.push(ends.length === 0 ? part : this.original(object, ends[from].fields[field]));
    return ends.map(({ clones }) => clones);
  }

  /**
   * A clone's paths end where its original's do, unless the rule states a clone or the equations forbid it. A cloned part has no copies but its
   * clones, so a path that goes through one and on to a clone must go through a clone of it, which shares those choices.
   */
  private choicesOfClones(seeds: readonly Original[]): number[][] {
    const chosen = seeds.map((seed, i) => this.pathsOf(seed).paths.map((_, path) => (path === 0 ? i + 1 : 0)));
    for (const { clone, field, to } of this.shape.stated) {
      const [path] = this.pathsOf(seeds[clone]).links.find((link) => link.field === field)?.paths ?? [];
      if (this.optionsOf(seeds[clone])[path]?.includes(to + 1)) chosen[clone][path] = to + 1;
    }
    for (let changed = true; changed; ) {
      changed = false;
      for (const [i, own] of chosen.entries()) {
        for (const [path, clones] of this.optionsOf(seeds[i]).entries()) {
          const { onward } = this.pathsOf(seeds[i]).paths[path];
          if (onward.every((each) => own[each] === 0)) continue;
          const theirs = clones
            .map((clone) => chosen[clone - 1])
            .find((other) => onward.every((each, k) => own[each] === 0 || other[k] === 0 || own[each] === other[k]));
          if (!theirs) continue;
          for (const [k, each] of onward.entries()) {
            if ((own[each] === 0) === (theirs[k] === 0)) continue;
            own[each] = theirs[k] = own[each] || theirs[k];
            changed = true;
          }
        }
      }
    }
    return chosen;
  }

  private add(of: Original, choices: readonly number[], reference: number): Copy {
    const copy = { of, choices, targets: [], reference };
    of.copies.set(choices.join(), copy);
    return copy;
  }

  private copiesOf(part: Original, isExcepted: (clone: number, object: number, slot: number) => boolean): Copy[] {
    const options = this.optionsOf(part);
    const allowed = this.clones.map(
      (_, i) => options.some((each) => each.includes(i + 1)) && !isExcepted(i, part.object, part.slot),
    );
    let all: number[][] = [[]];
    for (const each of options) {
      const here = [0, ...each.filter((clone) => allowed[clone - 1])];
      if (all.length * here.length > LIMITS.matches) throw new Fault("a part would have too many copies");
      all = all.flatMap((choices) => here.map((choice) => [...choices, choice]));
    }
    return all.slice(1).map((choices) => this.add(part, choices, -1));
  }

  /** Finds what a copy's links lead to, and says whether all of that can be there after the firing. */
  private link(copy: Copy, isDeleted: (object: number, slot: number) => boolean): boolean {
    let isWhole = true;
    for (const { field, target, paths } of this.pathsOf(copy.of).links) {
      const [slot, choices] = [copy.of.fields[field], paths.map((path) => copy.choices[path])];
      const isOld = choices.every((choice) => choice === 0);
      const found = isOld ? undefined : this.original(target, slot).copies.get(choices.join());
      copy.targets.push(found);
      if (isOld ? isDeleted(target, slot) : !found) isWhole = false;
    }
    return isWhole;
  }

  private fieldsOf({ of, targets }: Copy): number[] {
    const fields = [...of.fields];
    for (const [i, { field }] of this.pathsOf(of).links.entries())
      fields[field] = targets[i]?.reference || fields[field];
    return fields;
  }
}
