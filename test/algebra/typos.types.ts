// Compiled, never run.
import {
  addParts,
  type CSet,
  enumeration,
  extend,
  extendSchema,
  functor,
  homomorphism,
  type Instance,
  instance,
  int,
  matches,
  migrate,
  migrateRule,
  partial,
  pattern,
  pushout,
  rewrite,
  rows,
  rule,
  type Schema,
  schema,
  setFields,
  sigma,
  span,
  toTotal,
  unique,
  variable,
  withDefault,
} from "../../src/algebra/index.ts";
import { abmRule, DiscreteHazard } from "../../src/index.ts";

const Health = enumeration("Health", ["S", "I"]);
const S = schema(
  { Home: {}, Person: { state: withDefault(Health, "S"), age: int, home: "Home", spouse: unique("Person") } },
  {
    equations: {
      Person: [
        ["spouse.spouse", ""],
        ["spouse.home", "home"],
      ],
    },
  },
);
const X = instance(S, { Home: 1, Person: [{ age: 1, home: 0, spouse: 0 }] });
const I = partial(S, { Person: 1 });
const birthday = rule(homomorphism(I, partial(S, { Person: [{ age: variable("a") }] })), extend(I, { Home: 1 }));
const [match] = matches(birthday, X);

export const plainSchema: Schema = S;
export const plainInstance: Instance = rewrite(birthday, X, match).result;
export const untyped: CSet = instance(plainSchema, { Anything: [{ goes: 1 }] });
export const state: "S" | "I" = rows(rewrite(birthday, X, match).result, "Person")[0].state;
export const home: number = rows(toTotal(I), "Person")[0].home;
export const glued: number = rows(pushout(extend(X, {}), extend(X, {})).apex, "Person")[0].home;

// @ts-expect-error
schema({ Person: { home: "Hme" }, Home: {} });
// @ts-expect-error
schema({ Person: { home: unique("Hme") }, Home: {} });
// @ts-expect-error
schema({ E: { inv: "E" } }, { equations: { E: [["inv.ivn", ""]] } });
// @ts-expect-error
withDefault(Health, "R");
// @ts-expect-error
instance(S, { Persn: [] });
// @ts-expect-error
instance(S, { Home: [{ size: 1 }] });
// @ts-expect-error
instance(S, { Person: 1 });
// @ts-expect-error
instance(S, { Person: [{ home: 0, spouse: 0 }] });
// @ts-expect-error
instance(S, { Person: [{ age: 1, home: 0, spouse: 0, state: "R" }] });
// @ts-expect-error
partial(S, { Person: [{ aeg: 1 }] });
// @ts-expect-error
partial(S, { Person: [{ home: variable("h") }] });
// @ts-expect-error
extend(I, { Person: [{ age: "old" }] });
// @ts-expect-error
addParts(X, { Person: [{ age: variable("a"), home: 0, spouse: 0 }] });
// @ts-expect-error
setFields(X, "Person", 0, { age: true });
// @ts-expect-error
rows(X, "Persn");
// @ts-expect-error
rows(X, "Person")[0].aeg;
// @ts-expect-error
export const open: number = rows(I, "Person")[0].home;
// @ts-expect-error
homomorphism(X, X, { Persn: [0] });
// @ts-expect-error
matches(birthday, instance(schema({ Other: {} })));
// @ts-expect-error
functor(schema({ A: { n: int } }), S, { A: ["Person", { n: "spouse.aeg" }] });

const Town = extendSchema(S, { Person: { pet: "Pet" }, Pet: { vet: "Person" } });
const resident = pattern(S, { Home: ["h"], Person: { p: { home: "h", age: variable("a") } } });
const moved = pattern(resident, { Home: ["far"], Person: { p: { home: "far" } } });
const move = span(resident, moved, { monic: { Home: ["h"] } });
const wider = sigma(functor(S, Town));
export const pet: number | undefined = rows(migrate(wider, resident), "Person")[0].pet;
export const age: number = rows(migrate(functor(S, Town), instance(Town)), "Person")[0].age;
abmRule("move", migrateRule(wider, move), (at) => DiscreteHazard(at.part("Person", "p").pet.vet.age));

// @ts-expect-error
extendSchema(S, { Pet: { owner: "Persn" } });
// @ts-expect-error
extendSchema(S, { Pet: { owner: "Person" } }, { equations: { Pet: [["owner.hme", ""]] } });
// @ts-expect-error
pattern(S, { Persn: ["p"] });
// @ts-expect-error
pattern(S, { Person: { p: { aeg: 1 } } });
// @ts-expect-error
pattern(S, { Person: { p: { state: "R" } } });
// @ts-expect-error
pattern(resident, { Person: { q: { home: "far" } } });
// @ts-expect-error
pattern(resident, { Person: { q: { home: "p" } } });
// @ts-expect-error
span(resident, moved, { clone: { far: "hh" } });
// @ts-expect-error
span(resident, moved, { monic: { Home: ["far"] } });
// @ts-expect-error
span(resident, pattern(schema({ Other: {} }), {}));
// @ts-expect-error
abmRule("move", move, DiscreteHazard(1), { per: { Person: ["h"] } });
// @ts-expect-error
abmRule("move", move, (at) => DiscreteHazard(at.part("Person", "q").age));
// @ts-expect-error
migrate(functor(S, Town), resident);
// @ts-expect-error
export const petless: number = rows(migrate(wider, resident), "Person")[0].pet;
