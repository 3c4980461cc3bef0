// Often only the far end of an edge is wanted, which a packed row gives with no look at the edge itself.
import type { JoinStep } from "../../plan/matching/join-plan.ts";
import type { FieldRef } from "../../plan/storage/storage.ts";
import type { FieldExpr } from "../../plan/terms.ts";
import type { Emitter } from "../emitter.ts";
import type { Name } from "../js/code.ts";
import { canProject, type Projected } from "../storage/rows.ts";

/** Gives a name to each such link as code reads it. The loop around that code then declares the names. */
export class Projections {
  readonly links: { readonly atom: number; readonly link: FieldExpr; readonly name: Name }[] = [];
  private readonly emitter: Emitter;
  private readonly hops: ReadonlyMap<number, FieldRef>;

  constructor(emitter: Emitter, steps: readonly Pick<JoinStep, "atom" | "access">[]) {
    this.emitter = emitter;
    this.hops = new Map(steps.flatMap(({ atom, access }) => (access.kind === "hop" ? [[atom.id, access.via]] : [])));
  }

  nameOf(link: FieldExpr): Name | undefined {
    const atom = link.of.kind === "variable" ? link.of.id : Number.NaN;
    const via = this.hops.get(atom);
    if (!via || !canProject(this.emitter, via, link.field)) return undefined;
    if (!this.of(atom).has(link.field)) this.links.push({ atom, link, name: this.emitter.module.fresh("end") });
    return this.of(atom).get(link.field);
  }

  of(id: number): Projected {
    return new Map(this.links.flatMap(({ atom, link, name }) => (atom === id ? [[link.field, name]] : [])));
  }
}
