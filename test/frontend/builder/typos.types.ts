// Compiled, never run. Each marked line must be refused.
import {
  abmRule,
  bool,
  ContinuousHazard,
  DiscreteHazard,
  fn,
  Gamma,
  Geometric,
  identity,
  iff,
  model,
  Normal,
  partial,
  type Query,
  type Ref,
  real,
  rule,
  type SpecOf,
  schema,
  type TypedModel,
  typed,
} from "../../../src/index.ts";
import { Health, Town, tissue, town } from "./examples.ts";

type Spec = SpecOf<typeof Town>;
type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Names<M extends TypedModel<unknown>, K extends "observables" | "params"> =
  M extends TypedModel<unknown, infer O, infer P> ? { observables: O; params: P }[K] : never;

const [built, flowing, bare] = [town.build(), tissue.build(), model(Town).build()];
export const names: [
  Same<Names<typeof built, "params">, "r0" | "n" | "recovery" | "tick" | "beta">,
  Same<
    Names<typeof built, "observables">,
    "n_S" | "n_I" | "n_R" | `degree_${number}` | "died" | "age" | "giant" | "cost" | "policy"
  >,
  Same<Names<typeof flowing, "observables">, `c_${number}` | "halves">,
  Same<Names<typeof bare, "observables">, "Person" | "House" | "Contact" | "Mask">,
] = [true, true, true, true];

const degree = (q: Query<Spec>, p: Ref<Spec, "Person">) => q.count("Contact", { src: p });

town.rule("typos", (r, globals) => {
  const p = r.keep("Person");
  const { beta, deaths, policy, exposure, tick, ill } = globals;
  r.when(degree(r, p).gt(ill));
  // @ts-expect-error JavaScript's own comparison is a plain boolean
  r.when(p.state !== r.keep("Person").state);
  // @ts-expect-error the spec is a type alone
  Town.spec;
  // @ts-expect-error and so are a model's names
  built.types;
  // @ts-expect-error no such object
  r.keep("Persn");
  // @ts-expect-error no such field
  r.keep("Person", { stat: "S" });
  // @ts-expect-error no such value
  r.keep("Person", { state: "X" });
  // @ts-expect-error a link to the wrong object
  r.forbid("Mask", { wearer: p.home });
  // @ts-expect-error a link takes a part
  r.forbid("Mask", { wearer: 0 });
  // @ts-expect-error no such field along a link
  p.home.wram;
  // @ts-expect-error no such param
  globals.betta;
  // @ts-expect-error no such value
  r.set(p.state, "X");
  // @ts-expect-error no such value in a branch
  r.set(p.state, iff(p.age.gt(1), "S", "X"));
  // @ts-expect-error no such value of a var's enum
  policy.eq("closed");
  // @ts-expect-error an attribute of the wrong type
  r.set(p.age, p.home.warm);
  // @ts-expect-error a link to the wrong object
  r.set(p.home, p);
  // @ts-expect-error a param cannot change
  r.set(beta, 1);
  // @ts-expect-error nor can an atom
  r.set(p, p);
  // @ts-expect-error only numbers add up
  r.add(p.state, 1);
  // @ts-expect-error a number is no condition
  r.when(deaths);
  // @ts-expect-error an enum has no order
  p.state.lt(1);
  // @ts-expect-error parts of two objects
  p.eq(p.home);
  // @ts-expect-error JavaScript's operators
  beta * 2;
  // @ts-expect-error a field with no default is missing
  r.create("Person", { age: 1 });
  // @ts-expect-error all fields are missing
  r.create("Contact");
  // @ts-expect-error a let's argument is missing
  exposure({ p });
  // @ts-expect-error a rate is no timer
  r.timer(beta);
  // @ts-expect-error a timer is no rate
  ContinuousHazard(tick);
  // @ts-expect-error only a flow changes continuously
  r.change(p.age, 1);
  // @ts-expect-error a function is handed only what it reads
  fn(real, { age: p.age }, ({ state }) => state);
  // @ts-expect-error and gives its stated type
  fn(bool, { age: p.age }, ({ age }) => age);
  // @ts-expect-error and reads no part
  fn(real, { p }, () => 1);
});

// @ts-expect-error this model gives age no default
model(Town).init((b) => b.create("Person", { home: b.create("House") }));
// @ts-expect-error a link has no default
model(Town).default("Person", "home", () => 1);
// @ts-expect-error a Mask is no edge
town.init((b) => b.erdosRenyi("Person", "Mask", { degree: 1 }));
// @ts-expect-error a flow has no timer
town.flow("f", (f) => f.timer(DiscreteHazard(1)));
// @ts-expect-error a part is no column
town.observe("who", (q) => q.all("Person").pick());
// @ts-expect-error a param reads only params
town.params(({ deaths }) => ({ twice: deaths }));
// @ts-expect-error no such rule
town.schedule({ phases: [["infetc"]] });
town.view({ layout: "network", colour: ["Person.state", "Mask"] });
// @ts-expect-error no such attribute
town.view({ colour: ["Person.stat"] });
// @ts-expect-error a link gives no colour
town.view({ colour: ["Mask.wearer"] });
// @ts-expect-error a Mask is no edge between people
town.init((b) => b.contacts("Person", "Mask", "met.txt"));
// @ts-expect-error no such regime
town.schedule({ update: "synchronus" });
// @ts-expect-error no such value
typed(Health, "X");
// @ts-expect-error no such form
Gamma({ mean: 1, scale: 2 });
// @ts-expect-error a discrete distribution
ContinuousHazard(Geometric({ p: 0.5 }));
// @ts-expect-error a delay cannot be negative
ContinuousHazard(Normal({ mean: 1, sd: 1 }));

const stay = identity(partial(Town, { Person: 1 }));
const elsewhere = identity(partial(schema({ Cell: {} }), { Cell: 1 }));
town.rules(({ tick }) => [abmRule("stay", rule(stay, stay), tick)]).schedule({ phases: [["stay", "infect"]] });
// @ts-expect-error a span on another schema
town.rules([abmRule("r", rule(elsewhere, elsewhere), DiscreteHazard(1))]);
// @ts-expect-error no such field of a matched part
abmRule("r", rule(stay, stay), (match) => DiscreteHazard(match.part("Person").agee));

let growing = model(Town);
for (const k of [1, 2]) growing = growing.rule(`r${k}`, (r) => r.timer(DiscreteHazard(k)));

town.rule("r", (r) => {
  const [person, mask] = [r.keep("Person"), r.keep("Mask")];
  r.merge(r.clone(person, { state: "I" }, { except: ["Mask", r.all("Mask", { wearer: person })] }), person);
  // @ts-expect-error only parts of one object merge
  r.merge(person, mask);
  // @ts-expect-error no such field
  r.clone(person, { stat: "I" });
});
town.observe("n", { who: "Person", h: Health, k: [1, 2] }, (_, { who, h, k }) => iff(who.state.eq(h), k, 0));
town.observe("reported", (q) => Gamma({ mean: q.count("Person"), sd: 1 }));
// @ts-expect-error no such object
town.observe("n", { who: "Persn" }, () => 1);
