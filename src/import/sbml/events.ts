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
import { children, type Element, title } from "../xml.ts";
import { listed, type SbmlDocument } from "./document.ts";
import type { SbmlSymbols } from "./symbols.ts";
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
  readonly values: ReadonlyMap<string, Element>;
  readonly reads: ReadonlySet<string>;
}

/** Whether what `a` sets could change whether `b` happens or what it does at the same instant. */
function disturbs(a: Event, b: Event): boolean {
  if (a === b || a.literal < b.literal || a.literal > b.literal) return false;
  return [...a.values.keys()].some((id) => b.reads.has(id) || b.values.has(id));
}

class Events {
  private readonly document: SbmlDocument;
  private readonly symbols: SbmlSymbols;
  private readonly names: Names;
  private readonly triggers: Triggers;

  constructor(document: SbmlDocument, symbols: SbmlSymbols, names: Names) {
    this.document = document;
    this.symbols = symbols;
    this.names = names;
    this.triggers = new Triggers(document, symbols, names.globals);
  }

  sections(): Section[] {
    const events = listed(this.document.model, "Events").map((element, i) => this.read(element, i));
    const waits = (event: Event) =>
      event.delay || events.some((other) => disturbs(event, other) || disturbs(other, event));
    const settled = this.names.globals.fresh("triggers_seen");
    const agreements: Expr[] = [];
    const sections = events.map((event) => ({
      comment: `Event ${event.id}`,
      declarations: waits(event) ? this.queued(event, ref(settled), agreements) : [this.block(event)],
    }));
    const shared = [
      ...this.triggers.declarations,
      ...(agreements.length > 0 ? [define(settled, chain("and", ...agreements))] : []),
    ];
    return [{ declarations: shared }, ...sections];
  }

  private read(element: Element, index: number): Event {
    const { document } = this;
    const { file } = document;
    const trigger = file.needChild(element, "trigger");
    const formula = document.formula(trigger);
    const assignments = document.assignmentsOf(element);
    const values = new Map([...assignments].map(([id, assignment]) => [id, document.formula(assignment)]));
    const divisors = [...values.keys()].flatMap((id) => document.divisor(this.symbols.symbol(id)) ?? []);
    if (divisors.some((id) => values.has(id))) {
      file.refuse(element, `${title(element)} sets both a concentration and its compartment, which has no translation`);
    }
    const timing = children(element, "delay", "priority").map((owner) => document.formula(owner));
    const { ids } = document.reach([formula, ...values.values(), ...timing]);
    const delay = file.child(element, "delay");
    return {
      element,
      id: element.attributes.id ?? `event${index + 1}`,
      trigger,
      formula,
      instant: this.triggers.instant(formula),
      literal: delay ? Number.NaN : this.triggers.literal(formula),
      delay: delay && document.formula(delay),
      values,
      reads: new Set([...ids, ...divisors]),
    };
  }

  private assignment(id: string, value: Expr): Assignment {
    const symbol = this.symbols.symbol(id);
    return assign(this.symbols.nameOf(symbol), "=", this.symbols.stored(symbol, value));
  }

  /** Whether the trigger counts as true before the run, so that being true at time 0 does not fire it. */
  private startsTrue({ trigger }: Event): boolean {
    return this.document.file.flag(trigger, "initialValue", true);
  }

  private block(event: Event): Declaration {
    const { instant } = event;
    const yes = set([...event.values].map(([id, value]) => this.assignment(id, this.symbols.translate(value))));
    const late = event.literal > 0;
    const body: Statement[] =
      this.startsTrue(event) && !late ? [{ kind: "if", condition: chain(">", TIME, int(0)), yes, no: [], place }] : yes;
    if (instant) return { kind: "at", value: instant, body, place };
    return { kind: "when", value: this.triggers.condition(event.element, event.formula), body, place };
  }

  /** No event is executed until `settled` says that every trigger has been seen as it now is. */
  private queued(event: Event, settled: Expr, agreements: Expr[]): Declaration[] {
    const { document, symbols } = this;
    const { file } = document;
    const { globals, rules } = this.names;
    const [trigger, seen, pending, part] = ["trigger", "seen", "pending", "next"].map((role) =>
      globals.fresh(`${event.id}_${role}`),
    );
    agreements.push(chain("==", ref(seen), ref(trigger)));

    const early = file.flag(event.element, "useValuesFromTriggerTime", true);
    const values = [...event.values].map(([id, value]) => ({ id, value: symbols.translate(value) }));
    const kept = (id: string) => `new_${symbols.nameOf(symbols.symbol(id))}`;
    const fields = [
      ...(early ? values.map(({ id, value }) => ({ name: kept(id), type: "real", value })) : []),
      ...(event.delay
        ? [
            { name: "delay", type: "real", value: symbols.translate(event.delay) },
            { name: "due", type: "bool", value: chain("==", symbols.translate(event.delay), int(0)) },
          ]
        : []),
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
    const rank = file.child(event.element, "priority");
    return [
      define(trigger, this.triggers.condition(event.element, event.formula)),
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
              timer(call("DiscreteHazard", field("delay"))),
            ),
          ]
        : []),
      step(
        "",
        match("delete", true),
        ...when(settled),
        ...set(values.map(({ id, value }) => this.assignment(id, early ? field(kept(id)) : value))),
        ...(rank ? [priority(symbols.translate(document.formula(rank)))] : []),
        IMMEDIATE,
      ),
    ];
  }
}

export function translateEvents(document: SbmlDocument, symbols: SbmlSymbols, names: Names): Section[] {
  return new Events(document, symbols, names).sections();
}
