// Models that use every form of the builder. builder.test.ts has each as a file.
import {
  bool,
  ContinuousHazard,
  DiscreteHazard,
  delta,
  draw,
  elapsed,
  enumeration,
  Gamma,
  Geometric,
  Immediate,
  iff,
  int,
  model,
  random,
  real,
  schema,
  string,
  time,
  typed,
  UniformInt,
  unique,
  withDefault,
} from "../../../src/index.ts";

export const Health = enumeration("Health", ["S", "I", "R"]);
const Policy = enumeration("Policy", ["open", "shut"]);

export const Town = schema({
  Person: { state: withDefault(Health, "S"), age: int, id: withDefault(string, "S"), home: "House" },
  House: { warm: withDefault(bool, true) },
  Contact: { src: "Person", tgt: "Person" },
  Mask: { wearer: unique("Person") },
});

export const town = model(Town)
  .params({ r0: 2.5, n: typed(int, 60), recovery: Gamma({ mean: 5, sd: 2 }), tick: DiscreteHazard(1) })
  .params(({ r0 }) => ({ beta: r0.div(10) }))
  .vars({ deaths: 0, spent: typed(real, 0), policy: typed(Policy, "open") })
  .let("ill", (q) => q.count("Person", { state: "I" }))
  .let("exposure", { p: "Person", state: Health }, (q, { p, state }) =>
    q
      .all("Contact", { tgt: p })
      .and("Person", { state })
      .where((contact, other) => contact.src.eq(other))
      .count(),
  )
  .default("Person", "age", () => draw(UniformInt({ min: 0, max: 80 })))
  .rule("infect", (r, { beta, exposure, policy }) => {
    const p = r.keep("Person", { state: "S" });
    r.forbid("Mask", { wearer: p });
    r.when(policy.eq("open").or(p.home.warm.not()));
    r.set(p.state, "I");
    r.timer(ContinuousHazard(beta.times(exposure({ p, state: "I" })).plus(elapsed.tanh().div(100))));
  })
  .rule("recover", (r, { recovery, spent }) => {
    const p = r.keep("Person", { state: "I" });
    const luck = r.let(random());
    r.set(p.state, iff(luck.lt(0.8), "R", "S"));
    r.add(spent, luck);
    r.timer(ContinuousHazard(recovery));
  })
  .rule("die", (r, { deaths, tick }) => {
    const p = r.per("Person", { state: "I" });
    r.delete(p);
    r.dangling("cascade");
    r.add(deaths, 1);
    r.chance(p.age.div(1000).pow(1.5).max(0.01));
    r.priority(p.age.neg());
    r.timer(tick);
  })
  .rule("move", (r) => {
    const p = r.per("Person");
    const house = r.keep("House");
    r.require("Contact", { src: p });
    r.weight(r.count("Person", { home: house }).plus(1));
    r.set(p.home, iff(house.warm, house, p.home));
    r.timer(DiscreteHazard(Geometric({ p: 0.1 })));
  })
  .rule("befriend", (r) => {
    const a = r.per("Person", { id: "S" });
    const b = r.keep("Person");
    r.overlap();
    r.prefer(b.age.minus(a.age).abs().mod(7));
    r.create("Contact", { src: a, tgt: b });
    r.timer(ContinuousHazard(0.01));
  })
  .rule("unmask", (r, { spent }) => {
    r.delete("Mask", { wearer: r.keep("Person", { state: "R" }) });
    r.subtract(spent, 0.5);
    r.timer(Immediate);
  })
  .init((b, { n }) => {
    b.createMany(5, "House", { warm: random().lt(0.7) });
    b.createMany(n, "Person", { home: b.all("House").pick() });
    b.erdosRenyi("Person", "Contact", { degree: 4 });
    b.forSome(5, "Person", (p) => b.set(p.state, "I"));
  })
  .at(3, (b) => {
    const unmasked = b.all("Person").where((p) => b.exists("Mask", { wearer: p }).not());
    b.forEach(unmasked, (p) =>
      b.if(
        p.age.ge(60),
        () => b.create("Mask", { wearer: p }),
        () => b.add(p.age, 1),
      ),
    );
  })
  .every(10, (b) => b.delete(b.let(b.all("Person").pick()), { cascade: true }))
  .when(
    (_, { ill }) => ill.gt(25),
    (b, { policy }) => b.set(policy, "shut"),
  )
  .at(28, (b) => b.stop())
  .observe("n", { state: Health }, (q, { state }) => q.count("Person", { state }))
  .observe("degree", { k: [0, 2] }, (q, { k }) =>
    q
      .all("Person")
      .where((p) => q.count("Contact", { src: p }).eq(k))
      .count(),
  )
  .observe("died", (_, { deaths }) => delta(deaths))
  .observe("age", (q) => q.all("Person").mean((p) => p.age))
  .observe("giant", (q) => q.all("Person").max((p) => q.componentSize(p, "Contact")))
  .observe("cost", (_, { spent }) => spent.div(time.plus(1)))
  .observe("policy", (_, { policy }) => policy)
  .invariant((q, { n }) => q.count("Person").le(n))
  .schedule({ until: 30, sample: 2, conflict: "random" });

const Tissue = schema(
  {
    Site: { c: withDefault(real, 0), x: int, y: int },
    Edge: { src: "Site", tgt: "Site" },
    Half: { twin: "Half" },
  },
  { equations: { Half: [["twin.twin", ""]] } },
);

export const tissue = model(Tissue)
  .params({ width: 3 })
  .flow("diffuse", (f) => {
    const e = f.keep("Edge");
    f.change(e.tgt.c, e.src.c.minus(e.tgt.c).times(0.1));
  })
  .rule("pulse", (r) => {
    const s = r.keep("Site", { x: 0 });
    r.add(s.c, 1);
    r.create("Half", (self) => ({ twin: r.create("Half", { twin: self }) }));
    r.timer(ContinuousHazard(1));
  })
  .init((b, { width }) => b.grid("Site", "Edge", { width, height: 2, neighbours: 4 }))
  .observe("c", { x: ({ width }) => [0, width.minus(1)] }, (q, { x }) => q.all("Site", { x }).sum((s) => s.c))
  .observe("halves", (q) => q.count("Half"))
  .schedule(({ width }) => ({
    until: width,
    step: 0.5,
    update: "uniform",
    rule_order: "shuffled",
    phases: [{ members: ["pulse"], update: "ordered" }, ["diffuse"]],
  }));
