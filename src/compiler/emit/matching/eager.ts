// Views that read only their root's own fields are kept by the writes themselves: a part leaves before a write
// and enters after it. They need no record of who is in, and no trigger.

import type { Value } from "../../../algebra/csets/schema.ts";
import { groupBy } from "../../../model/group-by.ts";
import { factOf, partition } from "../../plan/matching/terms.ts";
import { ownerFactOf, type View } from "../../plan/matching/watchers.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import type { Emitter } from "../emitter.ts";
import { type Code, dispatch } from "../js/code.ts";
import { holderOf } from "../storage/holders.ts";

/** The roots that a firing has just drawn, by their views. Each can leave once with no search for its place. */
export type Drawn = Map<View, string>;

interface Reader {
  readonly view: View;
  /** The code that the field must have for a part to be in; for an owner, whether there is one. */
  readonly only?: number;
}

export class EagerViews {
  private readonly g: Emitter;
  private readonly byTable: Map<number, View[]>;
  private readonly byField: Map<string, Reader[]>;

  constructor(g: Emitter) {
    this.g = g;
    const views = g.planner.views.filter(({ eager }) => eager);
    this.byTable = groupBy(views, ({ table }) => table);
    const readers = views.flatMap((view) =>
      view.reads.flatMap((read) =>
        read.kind === "field" ? [{ view, field: read.ref.field, only: this.only(view, read.ref.field) }] : [],
      ),
    );
    this.byField = groupBy(readers, ({ view, field }) => `${view.table} ${field}`);
  }

  reads({ table, field }: FieldRef): boolean {
    return this.byField.has(`${table} ${field}`);
  }

  /** A part enters or leaves the views of its table, as it comes or goes. */
  whole(verb: "enter" | "leave", table: number, part: string): Code {
    const views = this.byTable.get(table) ?? [];
    // With many views, the value of the field that most of them fix says which can hold the part.
    const fixed = views.flatMap((view) => view.conditions.flatMap((condition) => factOf(condition)?.of.field ?? []));
    const [field] = [...groupBy(fixed, (each) => each).values()].sort((a, b) => b.length - a.length)[0] ?? [];
    const readers = views.map((view) => ({ view, only: field === undefined ? undefined : this.only(view, field) }));
    return this.call(verb, readers, part, field === undefined ? "" : this.g.read({ table, field }, part));
  }

  /** A part enters or leaves the views that read a field, whose code is `value` or is `known`, and is not `other`. */
  field(verb: "enter" | "leave", ref: FieldRef, part: string, value: string, known?: number, other?: number): Code {
    return this.call(verb, this.mayHold(ref, known, other), part, value, known);
  }

  /** Notes that a part may leave the views that read this field, as it turns from `known` to `other`. */
  mayLeaveField(ref: FieldRef, part: string, known: number | undefined, other?: number, drawn?: Drawn): void {
    for (const { view } of this.mayHold(ref, known, other)) this.mayLeave(view, part, drawn);
  }

  /** Around a part's move to another slot, it leaves and enters the views that hold more than a count. */
  moved(verb: "enter" | "leave", table: number, part: string): Code {
    const holdsSlots = (view: View) => !["table", "count", "counts"].includes(holderOf(this.g, view).kind);
    return (this.byTable.get(table) ?? []).filter(holdsSlots).map((view) => {
      this.g.planner.indexes(view);
      return `${verb}${view.id}(${part});`;
    });
  }

  /** Notes that a part with these facts may leave the views of its table. */
  mayLeaveTable(table: number, part: string, facts?: ReadonlyMap<number, Value>, drawn?: Drawn): void {
    const { codes, layout } = this.g;
    for (const view of this.byTable.get(table) ?? []) {
      const differs = ([field, value]: [number, Value]) => {
        const only = this.only(view, field);
        return only !== undefined && only !== codes.encode(layout.plan({ table, field }).type, value);
      };
      if (![...(facts ?? [])].some(differs)) this.mayLeave(view, part, drawn);
    }
  }

  private mayLeave(view: View, part: string, drawn?: Drawn): void {
    if (drawn?.get(view) === part) drawn.delete(view);
    else this.g.planner.indexes(view);
  }

  private only({ conditions }: View, field: number): number | undefined {
    for (const condition of conditions) {
      const fact = factOf(condition) ?? ownerFactOf(this.g.layout, condition);
      if (fact?.of.field === field) return this.g.codes.encode(fact.of.type, fact.value);
    }
    return undefined;
  }

  private mayHold({ table, field }: FieldRef, known: number | undefined, other?: number): Reader[] {
    const readers = this.byField.get(`${table} ${field}`) ?? [];
    return readers.filter(
      ({ only }) => only === undefined || (only !== other && (known === undefined || only === known)),
    );
  }

  private call(verb: string, readers: readonly Reader[], part: string, value: string, known?: number): Code {
    const calls = (those: readonly Reader[]) =>
      those.map(({ view, only }) => {
        // A view whose one condition is settled by the value need not read the field again.
        const isSettled =
          only !== undefined && view.conditions.length === 1 && (known !== undefined || readers.length > 1);
        return `${verb}${isSettled ? "Surely" : ""}${view.id}(${part});`;
      });
    if (known !== undefined || readers.length < 2) return calls(readers);
    const [always, guarded] = partition(readers, ({ only }) => only === undefined);
    const byValue = [...groupBy(guarded, ({ only }) => only as number)];
    return [
      dispatch(
        value,
        byValue.map(([code, those]) => [code, calls(those)]),
      ),
      calls(always),
    ];
  }
}
