import { atomRef, objectOf } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Step } from "../../plan/matching/search.ts";
import type { FieldExpr } from "../../plan/matching/terms.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { canProject } from "../storage/rows.ts";

interface Hop {
  readonly atom: Atom;
  readonly via: FieldRef;
}

export const hopsOf = (steps: readonly Step[]): Hop[] =>
  steps.flatMap(({ atom, access }) => (access.kind === "hop" ? [{ atom, via: access.via }] : []));

/** The links that are read of the atoms which a search takes from packed rows. Each gets a name beside its atom's. */
export class Projections {
  readonly links: { readonly source: number; readonly link: FieldExpr; readonly target: Atom }[] = [];
  private readonly g: Emitter;
  private readonly hops: readonly Hop[];

  constructor(g: Emitter, hops: readonly Hop[]) {
    this.g = g;
    this.hops = hops;
  }

  /** The same value, with those names for those links. */
  apply(expr: Expr): Expr {
    if (expr.kind === "apply") return { ...expr, args: expr.args.map((arg) => this.apply(arg)) };
    if (expr.kind !== "field") return expr;
    const { of, field } = expr;
    const hop = this.hops.find(({ atom }) => of.kind === "variable" && atom.id === of.id);
    if (!hop || !canProject(this.g, hop.via, field)) return { ...expr, of: this.apply(of) };
    const source = hop.atom.id;
    const known = this.links.find((each) => each.source === source && each.link.field === field);
    const target = known?.target ?? this.g.planner.atom(objectOf(expr));
    if (!known) this.links.push({ source, link: expr, target });
    return atomRef(target);
  }

  /** By field. */
  namesFor({ id }: Atom): Map<number, string> {
    return new Map(
      this.links.flatMap(({ source, link, target }) => (source === id ? [[link.field, nameOf(target)]] : [])),
    );
  }
}
