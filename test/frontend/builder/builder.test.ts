import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import {
  bool,
  ContinuousHazard,
  DiscreteHazard,
  fn,
  Immediate,
  InputError,
  iff,
  int,
  model,
  parseModel,
  printModel,
  real,
  schema,
  string,
  time,
  typed,
  withDefault,
} from "../../../src/index.ts";
import { prepare } from "../../../src/simulation/prepare.ts";
import { Run } from "../../../src/simulation/run.ts";
import { Health, Town, tissue, town } from "./examples.ts";

const rows = (built, seed = 1, data = new Map()) => [...new Run(prepare(built, data), { seed }).rows()];
const last = (built, seed = 1) => rows(built, seed).at(-1).values;

const TOWN = `
enum Health { S, I, R }
enum Policy { open, shut }
object Person { state: Health = S, age: int = draw(UniformInt(min = 0, max = 80)), id: string = "S", home: House }
object House { warm: bool = true }
object Contact { src: Person, tgt: Person }
object Mask { wearer: Person unique }
param r0 = 2.5  param n: int = 60  param recovery = Gamma(mean = 5, sd = 2)  param tick = DiscreteHazard(1)
param beta = r0 / 10
var deaths = 0  var spent: real = 0  var policy = open
let ill = count(Person(state = I))
let exposure(p: Person, state: Health) = count(c: Contact(tgt = p), o: Person(state = state) where c.src == o)
rule infect {
  keep p: Person(state = S)  forbid Mask(wearer = p)  when policy == open or not p.home.warm
  set p.state = I  timer ContinuousHazard(beta * exposure(p, I) + tanh(elapsed) / 100)
}
rule recover {
  keep p: Person(state = I)  let luck = random()
  set p.state = if luck < 0.8 then R else S, spent += luck  timer ContinuousHazard(recovery)
}
rule die {
  per p: Person(state = I)  delete p  dangling cascade  set deaths += 1
  chance max((p.age / 1000) ^ 1.5, 0.01)  priority -p.age  timer tick
}
rule move {
  per p: Person  keep h: House  require Contact(src = p)  weight count(Person(home = h)) + 1
  set p.home = if h.warm then h else p.home  timer DiscreteHazard(Geometric(p = 0.1))
}
rule befriend {
  per a: Person(id = "S")  keep b: Person  overlap  prefer abs(b.age - a.age) % 7
  create Contact(src = a, tgt = b)  timer ContinuousHazard(0.01)
}
rule unmask { keep p: Person(state = R)  delete Mask(wearer = p)  set spent -= 0.5  timer Immediate }
init {
  create 5 of House(warm = random() < 0.7)
  create n of Person(home = pick(House))
  erdos_renyi(Person, Contact, degree = 4)
  for 5 of p: Person { set p.state = I }
}
at 3 {
  for p: Person where not exists(Mask(wearer = p)) {
    if p.age >= 60 { create Mask(wearer = p) } else { set p.age += 1 }
  }
}
every 10 { let p = pick(Person)  delete p cascade }
when ill > 25 { set policy = shut }
at 28 { stop }
observe n[g: Health] = count(Person(state = g))
observe degree[k = 0 to 2] = count(p: Person where count(Contact(src = p)) == k)
observe died = delta(deaths)
observe age = mean(p.age for p: Person)
observe giant = max(component_size(p, Contact) for p: Person)
observe cost = spent / (time + 1)
observe policy = policy
invariant count(Person) <= n
schedule { until 30  sample 2  conflict random }`;

const TISSUE = `
object Site { c: real = 0, x: int, y: int }
object Edge { src: Site, tgt: Site }
object Half { twin: Half }
equation h: Half => h.twin.twin == h
param width = 3
flow diffuse { keep e: Edge  change e.tgt.c by (e.src.c - e.tgt.c) * 0.1 }
rule pulse { keep s: Site(x = 0)  set s.c += 1  create a: Half(twin = b), b: Half(twin = a)  timer ContinuousHazard(1) }
init { grid(Site, Edge, width = width, height = 2, neighbours = 4) }
observe c[x = 0 to width - 1] = sum(s.c for s: Site(x = x))
observe halves = count(Half)
schedule { until width  step 0.5  update uniform  rule_order shuffled  phase pulse (ordered)  phase diffuse }`;

test.each([
  ["town", town, TOWN],
  ["tissue", tissue, TISSUE],
])("%s runs as the file that says the same, and as its own printed form", (_, builder, text) => {
  const [built, file] = [builder.build(), parseModel(text)];
  expect([built.schema, built.schedule, built.vars]).toEqual([file.schema, file.schedule, file.vars]);
  expect(built.observables.map(({ name }) => name)).toEqual(file.observables.map(({ name }) => name));
  for (const seed of [1, 2]) {
    expect(rows(built, seed)).toEqual(rows(file, seed));
    expect(rows(parseModel(printModel(built)), seed)).toEqual(rows(file, seed));
  }
  expect(rows(built, 1)).not.toEqual(rows(built, 2));
});

test("the other builders write their statements, and data is found beside the module", () => {
  const Net = schema({ V: { id: withDefault(string, "") }, E: { src: "V", tgt: "V" } });
  const built = model(Net)
    .init((b) => {
      b.table("V", "nodes.csv", { columns: "id" });
      b.edges("V", "E", "edges.csv", { directed: true });
      b.barabasiAlbert("V", "E", { m: 1 });
      b.wattsStrogatz("V", "E", { degree: 2, rewire: 0.5 });
    })
    .build();
  expect(printModel(built)).toContain(`init {
  table(V, "nodes.csv", columns = "id")
  edges(V, E, "edges.csv", directed = true)
  barabasi_albert(V, E, m = 1)
  watts_strogatz(V, E, degree = 2, rewire = 0.5)
}`);
  expect(built.blocks[0].body[0].builder.file.path).toMatch(/test\/frontend\/builder\/nodes\.csv$/);
});

test("a builder is a value: extending it leaves it as it was", () => {
  const base = model(Town).params({ rate: 1 });
  const extended = base.params({ other: 2 });
  expect([base, extended].map((builder) => builder.build().params.length)).toEqual([1, 2]);
});

test("names are the user's own: variables avoid them, and any field is a property", () => {
  const Odd = schema({ P: { ["__proto__"]: int, eq: int, constructor: int }, p2: {} });
  const built = model(Odd)
    .rule("r", (r, { p }) => {
      const part = r.keep("P");
      // biome-ignore lint/suspicious/noProto: it is a field's name here
      r.set(part.eq, part.__proto__.plus(part.constructor).plus(p));
      r.timer(DiscreteHazard(1));
    })
    .params({ p: 100 })
    .init((b) => b.create("P", { ["__proto__"]: 1, eq: 0, constructor: 10 }))
    .observe("eq", (q) => q.all("P").sum((part) => part.eq))
    .schedule({ until: 1 })
    .build();
  expect(last(built)).toEqual([111]);
});

test("a selection may be used inside itself", () => {
  const built = model(schema({ A: { x: int } }))
    .init((b) => [3, 1, 2].map((x) => b.create("A", { x })))
    .observe("inversions", (q) => {
      const everyone = q.all("A");
      return everyone.sum((a) => everyone.where((b) => b.x.lt(a.x)).count());
    })
    .schedule({ until: 0 })
    .build();
  expect(last(built)).toEqual([3]);
});

const Counter = schema({ C: { n: withDefault(int, 0), state: withDefault(Health, "S") } });

test("plain functions serve as guard, rate and effect, and are handed just what they read", () => {
  const handed = [];
  const counter = (guard, rate, effect) =>
    model(Counter)
      .rule("count", (r) => {
        const c = r.keep("C");
        r.when(guard(c));
        r.set(c.n, effect(c));
        r.timer(ContinuousHazard(rate(c)));
      })
      .init((b) => b.createMany(3, "C"))
      .observe("total", (q) => q.all("C").sum((c) => c.n))
      .schedule({ until: 20 })
      .build();
  const plain = counter(
    (c) => fn(bool, { n: c.n, state: c.state }, (values) => handed.push(values) > 0 && values.n < 9),
    (c) => fn(real, { n: c.n }, ({ n }) => 1 + n),
    (c) => fn(int, { n: c.n }, ({ n }) => n + 2),
  );
  const stated = counter(
    (c) => c.n.lt(9),
    (c) => c.n.plus(1),
    (c) => c.n.plus(2),
  );
  expect(rows(plain)).toEqual(rows(stated));
  expect([last(plain), handed[0]]).toEqual([[30], { n: 0, state: "S" }]);
  expect(() => printModel(plain)).toThrow(/builder\.test\.ts:\d+:\d+: a TypeScript function cannot be written/);
});

test("a function of time needs a bound, keeps to it, and gives the integral of its rate", () => {
  const arrivals = (options) =>
    model(Counter)
      .rule("arrive", (r) => {
        r.create("C");
        r.timer(ContinuousHazard(fn(real, { time }, ({ time }) => 2000 * time, options)));
      })
      .schedule({ until: 2 })
      .build();
  expect(() => arrivals({})).toThrow("in rule arrive: a function that reads the clock in a rate needs a bound");
  expect(Math.abs(last(arrivals({ bound: 5000 }))[0] - 4000)).toBeLessThan(4 * Math.sqrt(4000));
  expect(() => rows(arrivals({ bound: 1000 }))).toThrow(/bound/);
});

test("typed makes a whole number, or an int expression, real", () => {
  const { params } = model(Counter)
    .params({ a: 1, b: typed(real, 1) })
    .params(({ a }) => ({ c: typed(real, a).plus(1) }))
    .build();
  expect(params.map(({ sort }) => sort.kind)).toEqual(["int", "real", "real"]);
});

const leaked = [];

test.each([
  [(r) => r.set(r.keep("Person").age, 0.5), "Person.age must be an int, but this is a real"],
  [(r) => r.keep("Persn"), 'there is no object "Persn"\n  did you mean "Person"?'],
  [(r) => r.keep("Person", { stat: "S" }), 'Person has no field "stat"'],
  [(r) => r.keep("Person", { state: undefined }), "a value or an expression is needed here, not undefined"],
  [(r) => r.when(r.keep("Person").age !== r.per("Person").age), "plain boolean true"],
  [(r) => r.forbid(r.all("Person").where((p) => p.age === 3)), "plain boolean false"],
  [(r) => r.when(r.keep("Person").age.gt(1).and(true)), "plain boolean"],
  [(r) => r.priority(iff(r.keep("Person").age === 3, 1, 2)), "plain boolean"],
  [(r) => r.when(() => true), "wrap a plain function in fn"],
  [(r) => r.when(r.keep("Person").age < 3), "JavaScript's operators cannot take it"],
  [(r) => r.when(time.lt(3)), "time is not allowed in the condition of a rule"],
  [(r) => r.when(r.exists("Mask") && r.count("Person").gt(1)), "never used"],
  [(r) => r.timer(DiscreteHazard(r.keep("House").warm ? 1 : 2)), "never used"],
  [(r) => r.when(!r.keep("Person").age.lt(3)), "plain boolean false"],
  [(r) => r.delete("Person"), 'add "dangling block"'],
  [(r) => r.delete(r.keep("Person").home), "a rule deletes only its atoms"],
  [(r) => r.set(leaked[0].age, 1), "belongs to another rule or block"],
])("a fault names its rule and its line: %#", (write, message) => {
  const builder = model(Town)
    .init((b) => {
      leaked.push(b.create("Person", { age: 1, home: b.create("House") }));
    })
    .rule("faulty", (r) => {
      r.timer(DiscreteHazard(1));
      write(r);
    });
  expect(() => builder.build()).toThrow(InputError);
  expect(() => builder.build()).toThrow(/^\S*builder\.test\.ts:\d+:\d+: in rule faulty: /);
  expect(() => builder.build()).toThrow(message);
});

test("a schedule's unknown entry is refused", () => {
  expect(() => model(Town).schedule({ untill: 3 }).build()).toThrow('did you mean "until"?');
});

test("a typo is a compile error", () => {
  const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "test/frontend/builder"]);
  expect([String(tsc.stdout), tsc.status]).toEqual(["", 0]);
});

test("a param or a field that JavaScript tests is refused, and not taken as true", () => {
  const base = model(Town).params({ closed: false, plan: "none" });
  const ruled = (write) => () =>
    base
      .rule("r", (r, globals) => {
        write(r, globals);
        r.timer(Immediate);
      })
      .build();
  expect(ruled((r, { closed }) => closed && r.keep("Person"))).toThrow("never used");
  expect(ruled((r, { plan }) => plan === "none" && r.keep("Person"))).toThrow("never used");
  expect(ruled((r) => r.priority(r.keep("Person").state === "S" ? 1 : 0))).toThrow("never used");
  expect(() => base.params(({ closed }) => ({ beta: closed ? 0.1 : 0.3 }))).toThrow("never used");
  expect(ruled((r, { closed, plan }) => r.when(closed.and(plan.eq("none"))))().rules).toHaveLength(1);
});
