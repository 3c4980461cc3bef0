// Views that read only their root's own fields are kept by the writes themselves: a part leaves before a write
// and enters after it. They need no record of who is in, and no trigger.
import { groupBy } from "../../../model/group-by.ts";
import { isView, type MaterializedView, requiredOf } from "../../plan/matching/watchers.ts";
import { type FieldRef, fieldAt } from "../../plan/storage/storage.ts";
import { partition } from "../../plan/terms.ts";
import type { Emitter } from "../emitter.ts";
import { type Code, dispatch, type Js, named, run } from "../js/code.ts";

type Verb = "enter" | "leave";

/** A view, and the code that some field must have for a part to be in it. For an inverse, that is whether there is one. */
interface Requirement {
  readonly view: MaterializedView;
  readonly only?: number;
}

export class EagerViews {
  private readonly emitter: Emitter;
  private readonly byTable: Map<number, MaterializedView[]>;
  private readonly byField: Map<string, Requirement[]>;

  constructor(emitter: Emitter) {
    this.emitter = emitter;
    const views = emitter.plan.watchers.filter(isView).filter(({ upkeep }) => upkeep === "eager");
    this.byTable = groupBy(views, ({ table }) => table);
    const readers = views.flatMap((view) =>
      view.reads.flatMap((read) =>
        read.kind === "field" ? [{ ...this.requirement(view, read.ref.field), ...read.ref }] : [],
      ),
    );
    this.byField = groupBy(readers, ({ table, field }) => `${table} ${field}`);
  }

  reads({ table, field }: FieldRef): boolean {
    return this.byField.has(`${table} ${field}`);
  }

  /** A part enters or leaves the views of its table, as it comes or goes. */
  all(verb: Verb, table: number, part: Js): Code {
    const views = this.byTable.get(table) ?? [];
    // With many views, the value of the field that most of them fix says which can hold the part.
    const fixed = views
      .flatMap(({ requires }) => requires.map(([field]) => field))
      .filter((field) => fieldAt(this.emitter.plan, { table, field }).kind === "stored");
    const [field] = [...groupBy(fixed, (each) => each).values()].sort((a, b) => b.length - a.length)[0] ?? [];
    return this.call(
      verb,
      views.map((view) => this.requirement(view, field)),
      part,
      field === undefined ? "" : this.emitter.read({ table, field }, part),
    );
  }

  /** A part enters or leaves the views that read a field, whose code is `value` or is `known`, and is not `other`. */
  field(verb: Verb, { table, field }: FieldRef, part: Js, value: Js, known?: number, other?: number): Code {
    const mayHold = ({ only }: Requirement) =>
      only === undefined || (only !== other && (known === undefined || only === known));
    return this.call(verb, this.byField.get(`${table} ${field}`)?.filter(mayHold) ?? [], part, value, known);
  }

  /** Around a part's move to another slot, it leaves and enters the views that hold more than a count. */
  moved(verb: Verb, table: number, part: Js): Code {
    return this.byTable
      .get(table)
      ?.map(({ id, structure }) => !["table", "count", "counts"].includes(structure) && run(named(verb, id), part));
  }

  private requirement(view: MaterializedView, field: number): Requirement {
    const value = requiredOf(view, field);
    return { view, only: value === undefined ? value : this.emitter.encode({ table: view.table, field }, value) };
  }

  private call(verb: Verb, readers: readonly Requirement[], part: Js, value: Js, known?: number): Code {
    const calls = (those: readonly Requirement[]) =>
      those.map(({ view, only }) => {
        // A view whose one condition is decided by the value need not read the field again.
        const isDecided =
          only !== undefined && view.conditions.length === 1 && (known !== undefined || readers.length > 1);
        return run(named(isDecided ? `${verb}Surely` : verb, view.id), part);
      });
    if (known !== undefined || readers.length < 2) return calls(readers);
    const [always, guarded] = partition(readers, ({ only }) => only === undefined);
    const cases = [...groupBy(guarded, ({ only }) => only as number)].map(
      ([code, those]) => [code, calls(those)] as const,
    );
    return [dispatch(value, cases), calls(always)];
  }
}
