// SBML events. One that can meet no other is a block. The rest wait as parts between trigger and execution,
// which gives SBML's own rules for delays, priorities, persistence and values taken at trigger time.
import type { Assignment, Atom, Clause, Declaration, Expr, Statement } from "../../model/syntax.ts";
import {
  assign,
  bool,
  call,
  chain,
  declare,
  define,
  IMMEDIATE,
  int,
  named,
  not,
  place,
  priority,
  ref,
  rule,
  type Section,
  set,
  TIME,
  timer,
  when,
} from "../build.ts";
import type { Names } from "../names.ts";
import { children, type Element } from "../xml.ts";
import type { Counts } from "./counts.ts";
import { hasMath, type SbmlDocument } from "./document.ts";
import { captionOf, type SbmlSymbols } from "./symbols.ts";
import { Triggers } from "./triggers.ts";

interface Event {
  readonly element: Element;
  readonly id: string;
  readonly trigger: Element;
  readonly formula: Element;
  readonly instant?: Expr;
  /** The time of execution, if the file gives it as a number; otherwise NaN. */
  readonly literal: number;
  readonly delay?: Element;
  readonly rank?: Element;
  readonly values: ReadonlyMap<string, Element>;
  readonly reads: ReadonlySet<string>;
}

/**
 * Whether what `a` sets could change whether `b` happens or what it does at the same instant. Which of two writes
 * comes last is left open by SBML unless there are priorities.
 */
function disturbs(a: Event, b: Event): boolean {
  if (a === b || a.literal < b.literal || a.literal > b.literal) return false;
  return [...a.values.keys()].some((id) => b.reads.has(id) || (b.rank && b.values.has(id)));
}

class Events {
  private readonly document: SbmlDocument;
  private readonly symbols: SbmlSymbols;
  private readonly names: Names;
  private readonly triggers: Triggers;
  private readonly counts?: Counts;

  constructor(document: SbmlDocument, symbols: SbmlSymbols, names: Names, counts?: Counts) {
    this.counts = counts;
    this.document = document;
    this.symbols = symbols;
    this.names = names;
    this.triggers = new Triggers(document, symbols, names);
  }

  sections(): Section[] {
    const events = this.document.events.map((element, i) => this.read(element, i));
    const waits = (event: Event) =>
      event.delay || events.some((other) => disturbs(event, other) || disturbs(other, event));
    const settled = this.names.globals.fresh("triggers_seen");
    const agreements: Expr[] = [];
    // Without priorities, the file's order keeps a model that has no chance in it from depending on the seed.
    const ordered = !events.some(({ rank }) => rank) && events.filter(waits).length > 1;
    const rankOf = ({ rank }: Event, i: number) =>
      rank ? this.symbols.withClock(rank) : ordered ? int(events.length - i) : undefined;
    const sections = events.map((event, i) => ({
      comment: `Event ${captionOf(event.element, event.id)}`,
      declarations: waits(event) ? this.queued(event, rankOf(event, i), ref(settled), agreements) : [this.block(event)],
    }));
    const queue = () => ({
      comment:
        "An event that has a delay, or could meet another, is a pending part from its trigger to its execution. " +
        "None is executed until every trigger has been seen as it now is.",
      declarations: [define(settled, chain("and", ...agreements))],
    });
    return [{ declarations: this.triggers.declarations }, ...sections, ...(agreements.length > 0 ? [queue()] : [])];
  }

  private read(element: Element, index: number): Event {
    const { document } = this;
    const { file } = document;
    const trigger = file.needChild(element, "trigger");
    const formula = document.formula(trigger);
    const assignments = document.assignmentsOf(element);
    const values = new Map([...assignments].map(([id, assignment]) => [id, document.formula(assignment)]));
    const divisors = [...values.keys()].flatMap((id) => document.divisor(document.symbol(id)) ?? []);
    const [delay, rank] = ["delay", "priority"].map((tag) => children(element, tag).find(hasMath));
    const { ids } = document.reach([formula, ...values.values(), ...[delay, rank].flatMap((one) => one ?? [])]);
    return {
      element,
      id: element.attributes.id ?? `event${index + 1}`,
      trigger,
      formula,
      instant: this.triggers.instant(formula),
      literal: delay ? Number.NaN : this.triggers.literal(formula),
      delay: delay && document.formula(delay),
      rank: rank && document.formula(rank),
      values,
      reads: new Set([...ids, ...divisors]),
    };
  }

  /** What an event does, given the value that formulas are to read for each id. */
  private assignments({ element, id: name }: Event, values: ReadonlyMap<string, Expr>): Assignment[] {
    const { document, symbols, counts } = this;
    const plain: Assignment[] = [];
    const counted: Assignment[] = [];
    for (const [id, value] of symbols.stored(values)) {
      (counts && document.reacting.has(id) ? counted : plain).push(
        assign(symbols.holder(document.symbol(id)), "=", value),
      );
    }
    return [...plain, ...(counts?.kept(counted, element, name) ?? [])];
  }

  private values(event: Event): Map<string, Expr> {
    return new Map([...event.values].map(([id, value]) => [id, this.symbols.translate(value)]));
  }

  /** Whether the trigger counts as true before the run, so that being true at time 0 does not fire it. */
  private startsTrue({ trigger }: Event): boolean {
    return this.document.file.flag(trigger, "initialValue", true);
  }

  private block(event: Event): Declaration {
    const { instant } = event;
    const yes = set(this.assignments(event, this.values(event)));
    const later = chain(">", TIME, int(0));
    // A flowing value that starts on its threshold crosses it at time 0, which does trigger the event.
    const condition = () => (instant ? later : chain("or", later, not(this.symbols.initially(event.formula, "truth"))));
    const body: Statement[] =
      this.startsTrue(event) && !(event.literal > 0)
        ? [{ kind: "if", condition: condition(), yes, no: [], place }]
        : yes;
    if (instant) return { kind: "at", value: instant, body, place };
    return { kind: "when", value: this.triggers.condition(event.formula), body, place };
  }

  /** No event is executed until `settled` says that every trigger has been seen as it now is. */
  private queued(event: Event, rank: Expr | undefined, settled: Expr, agreements: Expr[]): Declaration[] {
    const { document, symbols } = this;
    const { file } = document;
    const { globals, rules } = this.names;
    const [trigger, seen, pending, part] = ["trigger", "seen", "pending", "next"].map((role) =>
      globals.fresh(`${event.id}_${role}`),
    );
    agreements.push(chain("==", ref(seen), ref(trigger)));

    const early = file.flag(event.element, "useValuesFromTriggerTime", true);
    const values = [...this.values(event)];
    const kept = (id: string) => `new_${symbols.holder(document.symbol(id))}`;
    const delay = event.delay && symbols.translate(event.delay);
    const fixed = delay?.kind === "number" && delay.value > 0 ? delay : undefined;
    const fields = [
      ...(early ? values.map(([id, value]) => ({ name: kept(id), type: "real", value })) : []),
      ...(delay && !fixed ? [{ name: "delay", type: "real", value: delay }] : []),
      ...(delay ? [{ name: "due", type: "bool", value: fixed ? bool(false) : chain("==", delay, int(0)) }] : []),
    ].map(({ name, type, value }) => ({ name: named(name), type: named(type), value }));
    const field = (name: string): Expr => ({ kind: "field", of: ref(part), field: named(name), place });
    const match = (kind: "keep" | "delete", due?: boolean): Clause => {
      const stated = event.delay && due !== undefined ? [{ name: named("due"), value: bool(due) }] : [];
      return { kind, pattern: { atoms: [{ name: named(part), object: named(pending), fields: stated }] }, place };
    };
    const made: Atom = { object: named(pending), fields };
    const step = (role: string, ...clauses: Clause[]) => rule(rules.fresh(`${event.id}${role}`), clauses);
    const persistent = file.flag(event.trigger, "persistent", true);
    // Until the trigger is rearmed no other event runs, so none can undo a cancellation.
    const noneWaiting: Clause = { kind: "forbid", pattern: { atoms: [{ object: named(pending), fields: [] }] }, place };
    return [
      define(trigger, this.triggers.condition(event.formula)),
      declare("var", seen, bool(this.startsTrue(event))),
      {
        kind: "object",
        name: named(pending),
        fields: fields.map(({ name, type }) => ({ name, type, unique: false })),
        place,
      },
      step(
        "_triggered",
        ...when(ref(trigger), not(ref(seen))),
        { kind: "create", creations: [{ atom: made }], place },
        ...set([assign(seen, "=", bool(true))]),
        IMMEDIATE,
      ),
      step(
        "_rearmed",
        ...when(ref(seen), not(ref(trigger))),
        ...(persistent ? [] : [noneWaiting]),
        ...set([assign(seen, "=", bool(false))]),
        IMMEDIATE,
      ),
      ...(persistent ? [] : [step("_cancelled", match("delete"), ...when(not(ref(trigger))), IMMEDIATE)]),
      ...(event.delay
        ? [
            step(
              "_due",
              match("keep", false),
              ...set([{ target: field("due"), op: "=", value: bool(true) }]),
              timer(call("DiscreteHazard", fixed ?? field("delay"))),
            ),
          ]
        : []),
      step(
        "",
        match("delete", true),
        ...when(settled),
        ...set(this.assignments(event, new Map(values.map(([id, value]) => [id, early ? field(kept(id)) : value])))),
        ...(rank ? [priority(rank)] : []),
        IMMEDIATE,
      ),
    ];
  }
}

/** `counts` is given if species are numbers of molecules. */
export function translateEvents(
  document: SbmlDocument,
  symbols: SbmlSymbols,
  names: Names,
  counts?: Counts,
): Section[] {
  return new Events(document, symbols, names, counts).sections();
}
