// A stochastic Petri net as a model: a var for each place and a rule for each transition.
import type { Assignment, Declaration, Expr } from "../../model/syntax.ts";
import {
  assign,
  atRate,
  call,
  chain,
  choice,
  declare,
  define,
  IMMEDIATE,
  int,
  priority,
  real,
  ref,
  rule,
  type Section,
  set,
  when,
} from "../build.ts";
import type { Names } from "../names.ts";

export interface Arc {
  /** An index into the net's places. */
  readonly place: number;
  /** A `read` arc needs its tokens and leaves them; an `inhibitor` needs fewer; a `reset` empties the place. */
  readonly kind: "input" | "output" | "read" | "inhibitor" | "reset";
  readonly weight: number;
}

export interface Transition {
  readonly name: string;
  /** How often it fires: at its rate, times its enabling degree, times its choices of tokens, or at once. */
  readonly timing: "single server" | "infinite server" | "mass action" | "immediate";
  /** For an immediate transition, its weight. */
  readonly rate: number;
  readonly priority: number;
  readonly arcs: readonly Arc[];
}

export interface Net {
  readonly places: readonly { readonly name: string; readonly tokens: number; readonly capacity?: number }[];
  readonly transitions: readonly Transition[];
}

interface Firing extends Transition {
  readonly conditions: readonly Expr[];
  readonly changes: readonly Assignment[];
  readonly inputs: readonly { readonly tokens: Expr; readonly weight: number }[];
}

/** Nothing, if no marking enables the transition. */
function firingOf(transition: Transition, net: Net, vars: readonly string[]): Firing | undefined {
  const conditions: Expr[] = [];
  const changes: Assignment[] = [];
  const inputs: Firing["inputs"][number][] = [];
  for (const place of new Set(transition.arcs.map((arc) => arc.place))) {
    const weights = (kind: Arc["kind"]) =>
      transition.arcs.filter((arc) => arc.place === place && arc.kind === kind).map(({ weight }) => weight);
    const [taken, given] = [weights("input"), weights("output")].map((all) => all.reduce((a, b) => a + b, 0));
    const resets = weights("reset").length > 0;
    const { capacity = Infinity } = net.places[place];
    const gain = resets ? 0 : given - taken;
    const least = Math.max(taken, ...weights("read"));
    const most = Math.min(gain > 0 ? capacity - gain : Infinity, ...weights("inhibitor").map((weight) => weight - 1));
    if (least > most || given > capacity) return undefined;

    const tokens = ref(vars[place]);
    if (least === most) conditions.push(chain("==", tokens, int(least)));
    else if (least > 0) conditions.push(chain(">=", tokens, int(least)));
    if (least < most && most < Infinity) conditions.push(chain("<=", tokens, int(most)));
    if (resets) changes.push(assign(vars[place], "=", int(given)));
    else if (gain !== 0) changes.push(assign(vars[place], gain > 0 ? "+=" : "-=", int(Math.abs(gain))));
    if (taken > 0) inputs.push({ tokens, weight: taken });
  }
  return { ...transition, conditions, changes, inputs };
}

/** What multiplies a timed transition's rate. */
function factors({ timing, inputs }: Firing): Expr[] {
  if (timing === "mass action") {
    return inputs.flatMap(({ tokens, weight }) =>
      Array.from({ length: weight }, (_, k) => (k === 0 ? tokens : chain("-", tokens, int(k)))),
    );
  }
  if (timing !== "infinite server" || inputs.length === 0) return [];
  const degrees = inputs.map(({ tokens, weight }) =>
    weight === 1 ? tokens : call("floor", chain("/", tokens, int(weight))),
  );
  return [degrees.reduce((a, b) => call("min", a, b))];
}

/** Immediate transitions of one priority. The engine breaks ties evenly, so unequal weights need a draw of their own. */
function immediates(level: readonly Firing[], ranked: boolean, { globals, rules }: Names): Section {
  const timing = [...(ranked ? [priority(int(level[0].priority))] : []), IMMEDIATE];
  if (level.every(({ rate }) => rate === level[0].rate)) {
    return {
      declarations: level.map(({ name, conditions, changes }) =>
        rule(name, [...when(...conditions), ...set(changes), ...timing]),
      ),
    };
  }
  const lot = globals.fresh("lot");
  const [weights, ends] = ["weight", "end"].map((role) => level.map(({ name }) => globals.fresh(`${name}_${role}`)));
  const total = ref(ends[ends.length - 1]);
  return {
    comment: `Each enabled transition has a stretch as long as its weight. The one that ${lot} falls in fires.`,
    declarations: [
      ...level.map(({ rate }, i) => declare("param", weights[i], real(rate))),
      declare("var", lot, real(-1)),
      ...level.map(({ conditions }, i) => {
        const weight = ref(weights[i]);
        const stretch = conditions.length > 0 ? choice(chain("and", ...conditions), weight, int(0)) : weight;
        return define(ends[i], i > 0 ? chain("+", ref(ends[i - 1]), stretch) : stretch);
      }),
      rule(rules.fresh(`draw_${lot}`), [
        ...when(chain("<", ref(lot), int(0)), chain(">", total, int(0))),
        ...set([assign(lot, "=", chain("*", call("random"), total))]),
        ...timing,
      ]),
      ...level.map(({ name, changes }, i) =>
        rule(name, [
          ...when(chain(">=", ref(lot), i > 0 ? ref(ends[i - 1]) : int(0)), chain("<", ref(lot), ref(ends[i]))),
          ...set([...changes, assign(lot, "=", int(-1))]),
          ...timing,
        ]),
      ),
    ],
  };
}

export function translateNet(net: Net, names: Names): Section[] {
  const { globals } = names;
  const labels = net.places.map(({ name }) => name);
  const vars = globals.freshAll(labels);
  const starts = vars.map((name) => globals.fresh(`${name}_0`));
  const ruleNames = names.rules.freshAll(net.transitions.map(({ name }) => name));
  const firings = net.transitions.map((transition, i) => firingOf({ ...transition, name: ruleNames[i] }, net, vars));
  const dead = ruleNames.filter((_, i) => !firings[i]);
  const live = firings.filter((firing) => firing !== undefined);
  const timed = live.filter(({ timing }) => timing !== "immediate");
  const instant = live.filter(({ timing }) => timing === "immediate");
  const priorities = [...new Set(instant.map((firing) => firing.priority))].sort((a, b) => b - a);
  const rates = timed.map(({ name }) => globals.fresh(`${name}_rate`));
  const timedRule = (firing: Firing, i: number): Declaration =>
    rule(firing.name, [
      ...when(...firing.conditions),
      ...set(firing.changes),
      atRate(chain("*", ref(rates[i]), ...factors(firing))),
    ]);
  const { columns, comment } = names.columns(labels);
  return [
    { declarations: timed.map(({ rate }, i) => declare("param", rates[i], real(rate))) },
    { declarations: net.places.map(({ tokens }, i) => declare("param", starts[i], int(tokens))) },
    { declarations: vars.map((name, i) => declare("var", name, ref(starts[i]))) },
    { declarations: timed.map(timedRule) },
    ...priorities.map((level) =>
      immediates(
        instant.filter((firing) => firing.priority === level),
        priorities.length > 1,
        names,
      ),
    ),
    ...(dead.length > 0
      ? [{ comment: `No marking enables these, so they have no rule: ${dead.join(", ")}.`, declarations: [] }]
      : []),
    { comment, declarations: vars.map((name, i) => declare("observe", columns[i], ref(name))) },
  ];
}
