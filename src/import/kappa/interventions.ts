// `%init` and `%mod` as blocks.
import type { Declaration, Expr, Statement } from "../../model/syntax.ts";
import {
  assign,
  bool,
  call,
  chain,
  declare,
  int,
  named,
  number,
  place,
  ref,
  type Section,
  set,
  TIME,
} from "../build.ts";
import type { Encoding } from "../site-graphs/encoding.ts";
import { applications } from "../site-graphs/statements.ts";
import { allOf, atom, count, provided } from "../site-graphs/syntax.ts";
import type { FormulaContext, FormulaTranslator } from "./formulas.ts";
import type { ResolvedRewrite } from "./mixtures.ts";
import { tokenChanges, withinRanges } from "./rules.ts";
import {
  type Intervention,
  type KappaEffect,
  type KappaFile,
  type KappaFormula,
  type KappaRewrite,
  refuse,
} from "./syntax.ts";
import { isTime } from "./variables.ts";

const isBool = (formula: KappaFormula | undefined, value: boolean) =>
  formula?.kind === "bool" && formula.value === value;

const init = (body: readonly Statement[]): Declaration => ({ kind: "init", body, place });

const block = (kind: "at" | "every" | "when", value: Expr, body: readonly Statement[]): Declaration => ({
  kind,
  value,
  body,
  place,
});

export class Interventions {
  private readonly encoding: Encoding;
  private readonly formulas: FormulaTranslator;
  private readonly rewrites: ReadonlyMap<KappaRewrite, ResolvedRewrite>;
  /** Whether any rule can fire at once. */
  private readonly immediates: boolean;
  /** The fixed times at which the file stops the run. */
  private readonly ends: Expr[] = [];
  /** The conditions of the `when` blocks. KaSim tests them after every event, so a rule that fires at once must yield to them. */
  readonly triggers: Expr[] = [];

  constructor(
    encoding: Encoding,
    formulas: FormulaTranslator,
    rewrites: ReadonlyMap<KappaRewrite, ResolvedRewrite>,
    immediates: boolean,
  ) {
    this.immediates = immediates;
    this.encoding = encoding;
    this.formulas = formulas;
    this.rewrites = rewrites;
  }

  firstState(inits: KappaFile["inits"]): Section {
    const body = inits.flatMap(({ guard, effect }) =>
      provided(guard ? [this.formulas.expression(guard)] : [], this.statements([effect], { time: int(0) })),
    );
    return { declarations: body.length > 0 ? [init(body)] : [] };
  }

  /** Call this after `section`. */
  schedule(): Section {
    if (this.ends.length === 0) return { declarations: [] };
    const until = this.ends.reduce((a, b) => call("min", a, b));
    const sample = until.kind === "number" ? number(until.value / 100) : chain("/", until, int(100));
    const entries = [
      { kind: "until", value: until, place } as const,
      { kind: "sample", value: sample, place } as const,
    ];
    return { comment: "The file stops the run then.", declarations: [{ kind: "schedule", entries, place }] };
  }

  /** KaSim applies a rule while a count that it takes 1 from is above 0. */
  private times(formula: KappaFormula, { left, deleted, created }: ResolvedRewrite, context: FormulaContext): Expr {
    const { variables } = this.formulas;
    const { whole, nonNegative, constant } = variables.facts(formula);
    const infinite = variables.mayBeInfinite(formula);
    let times = this.formulas.expression(formula, context);
    if (infinite) {
      if (deleted.length === 0 || created.length > 0) refuse(formula.place, "only a deletion can be applied INF times");
      times = call("min", times, count([atom(this.encoding.object(left.agents[deleted[0]].name))]));
    }
    if (!nonNegative) times = call("max", int(0), times);
    return whole && (constant || formula.kind === "count") ? times : call("ceil", times);
  }

  private statements(effects: readonly KappaEffect[], context: FormulaContext): Statement[] {
    const { formulas } = this;
    const stop = effects.findIndex(({ kind }) => kind === "stop");
    return effects.slice(0, stop < 0 ? undefined : stop + 1).flatMap((effect): readonly Statement[] => {
      switch (effect.kind) {
        case "stop":
          return [{ kind: "stop", place }];
        case "update":
          return set(formulas.update(effect.name, formulas.expression(effect.value, context)));
        case "token":
          return set([assign(formulas.token(effect.name), effect.op, formulas.expression(effect.value, context))]);
        default: {
          const rewrite = this.rewrites.get(effect.rewrite) as ResolvedRewrite;
          const times = this.times(effect.times, rewrite, context);
          return applications(
            this.encoding,
            withinRanges(rewrite),
            times,
            tokenChanges(formulas, effect.rewrite, { ...context, counters: new Map() }),
          );
        }
      }
    });
  }

  section(intervention: Intervention): Section {
    const idle = intervention.effects.length === 0 || isBool(intervention.condition, false);
    const declarations = idle ? [] : this.declarations(intervention);
    return {
      comment: intervention.text,
      declarations: declarations.map((each) => ({ ...each, place: intervention.place })),
    };
  }

  private declarations(intervention: Intervention): Declaration[] {
    const { alarm, condition, effects, repeat } = intervention;
    const once = !repeat || isBool(repeat, false);
    if (alarm !== undefined)
      return condition || repeat ? this.onAlarm(intervention, alarm) : this.at(number(alarm), effects);
    if (once && (!condition || isBool(condition, true))) return [init(this.statements(effects, { time: int(0) }))];
    const test = once && condition ? this.formulas.timeTest(condition) : undefined;
    return test?.after ? this.at(test.bound, effects) : this.onEvents(intervention, once);
  }

  private at(time: Expr, effects: readonly KappaEffect[]): Declaration[] {
    if (effects[0].kind !== "stop" || (time.kind === "number" && time.value === 0)) {
      return [block("at", this.formulas.justAfter(time), this.statements(effects, { time }))];
    }
    this.ends.push(time);
    return [];
  }

  /** The var that says whether the intervention may still fire, unless it always may. */
  private arming({ place, effects, repeat }: Intervention) {
    const needed = !isBool(repeat, true) && !effects.some(({ kind }) => kind === "stop");
    const names = needed ? [this.encoding.names.globals.fresh(`armed_${place.line}`)] : [];
    return {
      declarations: names.map((name) => declare("var", name, bool(true))),
      conditions: names.map(ref),
      renew: (context: FormulaContext) =>
        set(names.map((name) => assign(name, "=", repeat ? this.formulas.expression(repeat, context) : bool(false)))),
    };
  }

  private conditions({ condition }: Intervention, context: FormulaContext): Expr[] {
    return !condition || isBool(condition, true) ? [] : [this.formulas.expression(condition, context)];
  }

  /** An alarm rings at time 0 and at each multiple of its period. */
  private onAlarm(intervention: Intervention, alarm: number): Declaration[] {
    const arming = this.arming(intervention);
    const body = (time: Expr) =>
      provided(
        [...arming.conditions, ...this.conditions(intervention, { time })],
        [...this.statements(intervention.effects, { time }), ...arming.renew({ time })],
      );
    const period = number(alarm);
    const now = this.encoding.name("now");
    const rounded = chain("*", call("round", chain("/", TIME, period)), period);
    const clock: Statement[] = this.readsTime(intervention)
      ? [{ kind: "let", name: named(now), value: rounded, place }]
      : [];
    return [
      ...arming.declarations,
      ...(this.waits(intervention.condition) ? [] : [init(body(int(0)))]),
      block("every", this.formulas.justAfter(period), [...clock, ...body(ref(now))]),
    ];
  }

  private readsTime({ condition, effects, repeat }: Intervention): boolean {
    const formulas = effects.flatMap((effect) => {
      if (effect.kind !== "apply") return effect.kind === "stop" ? [] : [effect.value];
      const { left, right } = effect.rewrite;
      return [effect.times, ...[...left.tokens, ...(right?.tokens ?? [])].map(({ amount }) => amount)];
    });
    return [condition, repeat, ...formulas].some(
      (formula) => formula && this.formulas.variables.facts(formula).readsTime,
    );
  }

  /** Whether the condition is plainly false at time 0. */
  private waits(condition: KappaFormula | undefined): boolean {
    if (condition?.kind !== "apply") return false;
    const { op, args } = condition;
    if (op === "and") return args.some((arg) => this.waits(arg));
    return isTime(args[0]) && args[1]?.kind === "number" && (op === ">" || (op === "==" && args[1].value > 0));
  }

  private when(conditions: readonly Expr[], body: readonly Statement[]): Declaration {
    this.triggers.push(allOf(conditions));
    return block("when", allOf(conditions), body);
  }

  /** A block runs again only after its condition was seen false, so the next event must wait for one more look. */
  private pause(line: number): { statements: Statement[]; declarations: Declaration[] } {
    if (!this.immediates) return { statements: [], declarations: [] };
    const name = this.encoding.names.globals.fresh(`pausing_${line}`);
    const setTo = (value: boolean) => set([assign(name, "=", bool(value))]);
    return {
      statements: setTo(true),
      declarations: [declare("var", name, bool(false)), this.when([ref(name)], setTo(false))],
    };
  }

  /** With no alarm, the condition is tested at the start and after each event. */
  private onEvents(intervention: Intervention, once: boolean): Declaration[] {
    const { condition, effects, place } = intervention;
    const arming = this.arming(intervention);
    const conditions = [...arming.conditions, ...this.conditions(intervention, { time: "condition" })];
    const body = [...this.statements(effects, {}), ...arming.renew({})];
    if (once || effects.some(({ kind }) => kind === "stop"))
      return [...arming.declarations, this.when(conditions, body)];
    const last = this.encoding.names.globals.fresh(`last_event_${place.line}`);
    const events = this.formulas.events();
    // One that waits for a time and then puts that time off need not also wait for an event.
    const timed = condition && this.formulas.variables.facts(condition).readsTime;
    const note = provided(timed ? conditions : [], set([assign(last, "=", events)]));
    const pause = this.pause(place.line);
    return [
      ...arming.declarations,
      declare("var", last, int(-1)),
      this.when([...conditions, chain(">", events, ref(last))], [...body, ...note, ...pause.statements]),
      ...pause.declarations,
    ];
  }
}
