import { describe, expect, test } from "vitest";
import { checked, faults, said } from "./checked.ts";

const WORLD = `
enum Health { S, I }
object Site { x: int = 0, c: real = 0 }
object Edge { src: Site, tgt: Site }
object Cell { at: Site unique, state: Health = S, energy: int = 1 }
param beta = 0.5
var stock = 1
`;
const T = "timer DiscreteHazard(1)";

/** `§` marks the place of the one fault. */
function expectFault(marked, words) {
  const found = faults(WORLD + marked.replace("§", ""));
  expect(found.map(said)).toEqual([expect.stringContaining(words)]);
  expect(found[0].place).toEqual({ file: "m.rules", line: 8, column: marked.indexOf("§") + 1 });
  expect(found[0].mend).toBeTruthy();
}

const CASES = {
  names: [
    ["observe a = §btea", 'did you mean "beta"?'],
    ["observe a = count(§cell)", 'did you mean "Cell"?'],
    ["observe a = count(Cell(§enrgy = 1))", 'did you mean "energy"?'],
    ["observe a = §sqr(2)", 'did you mean "sqrt"?'],
    ["observe a = count(c: Cell where §energy > 0)", 'write "c.energy"'],
    ["observe a = §Cell", "count(Cell)"],
    ["observe a = count(§S)", "not an object"],
    ["observe a = count(Cell(state = §Health.S))", "S, I"],
    ["param §stock = 2  observe a = stock and true", "already a var (line 7)"],
    ["observe a = count(§beta: Cell where beta > 0)", "already a param"],
    ["observe a = count(c: Cell where exists(§c: Site))", "already a variable"],
    ["object A { x: §Int }  init { create A(x = 1), A }", 'did you mean "int"?'],
    ["object A { x: int, §x: real = 0 }  init { create A(x = 1) }", "two fields"],
    ["object A { §x: int unique }", "only a link"],
    ["object A { at: Site = §1 }", "no default"],
    ["object §real", "built-in type"],
    ["param §a = b  param b = a", "a -> b -> a"],
    ["let §f(x: int) = f(x - 1)  observe a = f(1)", "f -> f"],
    [`rule r { ${T} }  rule §r { ${T} }`, "already a rule"],
    ["observe a_1 = 1  observe §a[k = 1 to 2] = k", 'column "a_1"'],
    ["init { if stock > 0 { create s: Site }  create Cell(at = §s) }", "not defined"],
  ],
  types: [
    ["init { set stock = §1 / 2 }", "round"],
    ["init { set stock += §0.5 }", "must be an int"],
    ["init { create §2.5 of Site }", "must be an int"],
    ["observe a = sum(§c.state == S for c: Cell)", "then 1 else 0"],
    ["observe a = count(c: Cell where §c.state < 1)", "compares numbers"],
    ["observe a = count(c: Cell, s: Site where c == §s)", "a part of Cell"],
    ["observe a = if stock > 0 then 1 else §S", "must be an int"],
    ["observe a = stock.§x", "no fields"],
    ["observe a = §min(1, 2, 3)", "2 arguments"],
    ["invariant §stock", "> 0"],
    ["init { for c: Cell { set §c.state += 1 } }", 'use "="'],
    ["init { set §beta = 1 }", "var beta"],
    ["let alias = stock  init { set §alias = 1 }", "cannot change"],
    ["let f(x: real) = x  init { set stock = §f(stock) }", "must be an int"],
    ["init { set stock = §if true then stock else 0.5 }", "must be an int"],
    ["param n: int = §1.5", "must be an int"],
    ["param n = §1 % 0", "% 0"],
    ["param n = §9007199254740991 + 1", "2^53"],
    ["init { delete §stock }", "only a part"],
    ["init { create §Edge }", "src and tgt"],
    ["init { create Site(x = 1, §x = 2) }", "twice"],
    ["equation e: Edge => §e.src.x + 1 == e.tgt.x", "two paths"],
    ["observe a[k: §real] = k", "not an enum"],
  ],
  "where a form may stand": [
    [`rule r { when §random() < 1  ${T} }`, "chance"],
    [`let coin = random() < 0.5  rule r { when §coin  ${T} }`, 'in "coin"'],
    [`let a = time  let b = a  rule r { forbid s: Site where §b > 1  ${T} }`, "time"],
    [`rule r { when if false then §time > 1 else true  ${T} }`, "time"],
    [`rule r { keep c: Cell  set c.at = §pick(Site)  ${T} }`, "pick"],
    [`object A { x: int = pick(Site).x }  init { create A }  rule r { create §A  ${T} }`, "default of A.x"],
    [`rule r { chance §random()  ${T} }`, "random"],
    [`rule r { chance §elapsed  ${T} }`, "elapsed"],
    [`rule r { priority §time  ${T} }`, "time"],
    [`rule r { per Cell  keep Site  prefer §random()  ${T} }`, "random"],
    [`rule r { per Cell  keep Site  weight §time  ${T} }`, "time"],
    ["rule r { timer DiscreteHazard(§random()) }", "distribution itself"],
    [`rule r { keep s: Site  when §components(Site by Edge) > 1  ${T} }`, "components"],
    ["observe a = §random()", "an observable"],
    ["observe a = §sum(delta(s.c) for s: Site)", "outside"],
    ["let d(s: Site) = delta(s.c)  observe a = §sum(d(s) for s: Site)", "outside"],
    ["invariant §delta(stock) >= 0", "delta"],
    ["when §time > 1 { stop }", "at T"],
    ["param n = §stock", "only params"],
    ["var v = §count(Cell)", "only params"],
    ["at §stock { stop }", "only params"],
    ["object A { t: real = §elapsed }", "a default"],
  ],
  rules: [
    ["rule §r { keep Cell }", "no timer"],
    [`rule r { ${T}  §${T} }`, "already has"],
    [`rule r { delete §Site  ${T} }`, "dangling cascade"],
    [`rule r { delete Site  dangling §blok  ${T} }`, '"block"'],
    [`rule r { keep §c: Cell  delete c  ${T} }`, "both kept and deleted"],
    [`rule r { keep s: Site  §prefer s.x  ${T} }`, 'no "per"'],
    ["rule r { per Cell  keep s: Site  timer ContinuousHazard(§s.c) }", 'atoms of "per"'],
    [`rule r { per Cell  keep s: Site  priority §s.c  ${T} }`, 'atoms of "per"'],
    [`rule r { let k = 1  when §k > 0  ${T} }`, "as the rule fires"],
    [`rule r { let a = §b  let b = 1  ${T} }`, "later lets"],
    [`rule r { create s: Site  set stock = §s.x  ${T} }`, "being created"],
    [`rule r { create s: Site  set §s.x = 1  ${T} }`, "being created"],
    [`rule r { create s: Site  let t = §s  ${T} }`, "being created"],
    [`rule r { create s: Site  set stock = count(Cell(at = §s))  ${T} }`, "being created"],
    [`rule r { keep a: Site  create s: Site(x = (if stock > 0 then §s else a).x)  ${T} }`, "being created"],
    ["init { create s: Site, Site(x = §s.x) }", "being created"],
    ["rule r { §chance 0.5  timer Immediate }", "no chance"],
    [
      `rule r { keep a: Site, c: Cell  delete b: Site  let t = if random() < 0.5 then a else b  set c.at = t  §dangling block  ${T} }`,
      "may not be random",
    ],
    [
      `rule r { keep a: Site  delete Site  create draw(Poisson(mean = 1)) of Cell(at = a)  §dangling block  ${T} }`,
      "random",
    ],
    [`rule r { L { c: Cell }  I { c }  R { c }  §keep Site  ${T} }`, "one way or the other"],
    [`rule §r { L { c: Cell }  R { c }  ${T} }`, "lacks I"],
    [`rule r { L { c: Cell }  I { §d }  R { }  ${T} }`, 'no atom "d"'],
    [`rule r { L { c: Cell }  I { §c }  R { }  ${T} }`, "not in R"],
    [`rule r { L { c: Cell }  I { }  R { §c }  ${T} }`, "not in I"],
    [`rule r { L { c: Cell }  I { c }  R { c: §Site }  ${T} }`, "keeps its object"],
    [`rule r { §change stock by 1  ${T} }`, "flow"],
  ],
  timers: [
    ["rule r { timer §beta }", "ContinuousHazard"],
    ["rule r { timer §ContinousHazard(1) }", 'did you mean "ContinuousHazard"?'],
    ["rule r { timer §Exponential(rate = 1) }", "not a distribution"],
    ["rule r { timer ContinuousHazard(Exponential(§4)) }", "mean = "],
    ["rule r { timer ContinuousHazard(§Gamma(shape = 1, sd = 2)) }", "Gamma(mean = ..., sd = ...)"],
    ["rule r { timer ContinuousHazard(§Gamma(mean = 1, sd = -beta)) }", "sd = -0.5"],
    ["rule r { timer ContinuousHazard(§Normal(mean = 1, sd = 2)) }", "LogNormal"],
    ["rule r { timer §ContinuousHazard(Poisson(mean = 1)) }", "DiscreteHazard(Poisson"],
    ["rule r { timer §DiscreteHazard(Uniform(min = 1, max = 2)) }", "ContinuousHazard(Uniform"],
    ["param t = ContinuousHazard(§time)", "a param"],
    ["param d = Poisson(mean = 1)  init { set stock = §d }", "draw(d)"],
  ],
  builders: [
    ["init { §gird(Site, Edge) }", 'did you mean "grid"?'],
    ["init { grid(Site, Edge, width = 2, height = 2, §neighbors = 4) }", 'did you mean "neighbours"?'],
    ["init { grid(Site, Edge, width = 2, height = 2, neighbours = §6) }", "4 or 8"],
    ["init { §grid(Site, Edge, width = 2, neighbours = 4) }", '"height"'],
    ["init { §erdos_renyi(Site, Edge, 3) }", "degree = k"],
    ["object E { src: Site, tgt: Cell }  init { §erdos_renyi(Site, E, degree = 3) }", "tgt: Site"],
    ["object E { src: Site, tgt: Site, w: real }  init { §barabasi_albert(Site, E, m = 3) }", "E.w"],
    ['init { §edges(Site, Edge, "f") }', "id: string"],
    ['var f = "a"  init { table(Site, §f) }', "only params"],
    ['init { let f = "a"  table(Site, §f) }', "only params"],
  ],
  "flows and schedules": [
    ["§flow f { keep s: Site  change s.c by 1 }  schedule { integrator euler }", "step"],
    ["flow f { change §stock by 1 }  schedule { step 1 }", "real"],
    [`flow f { keep s: Site  change s.c by 1  §${T} }  schedule { step 1 }`, 'no "timer"'],
    ["schedule { until 1 }  schedule { §until 2 }", "already has"],
    ["schedule { sample §0 }", "above 0"],
    ["every §0 { stop }", "above 0"],
    ["schedule { update §syncronous }", '"synchronous"'],
    [`rule move { ${T} }  schedule { phase §mvoe }`, '"move"'],
    [`rule a { ${T} }  rule b { ${T} }  schedule { §phase a }`, "no phase lists b"],
    [`rule a { ${T} }  schedule { phase a  phase §a }`, "already in a phase"],
    ["rule a { timer Immediate }  schedule { phase §a }", "Immediate"],
    [`rule a { ${T} }  schedule { phase a (§events) }`, "synchronous"],
  ],
};

for (const [topic, cases] of Object.entries(CASES)) {
  describe(topic, () => test.each(cases)("%s", expectFault));
}

test("all faults come at once, top to bottom, and a faulty declaration has no echoes", () => {
  const found = faults(`observe a = one + two + p + f(1) + v
    rule r { keep x: Nothing, y: A(n = x.n)  when x.z > 0  set y.m = 1, y.n = p  timer tick }
    param p = three
    var v = p
    let f(k: int) = k + four
    object A { n: int }
    param tick = DiscreteHazard(p)
    init { let b = five  create a: A(n = b)  set a.n = b  create A }
    schedule { phase r }`);
  expect(found.map(({ message }) => message.match(/"(\w+)"|for (n)/).at(1) ?? "n")).toEqual([
    "one",
    "two",
    "Nothing",
    "m",
    "three",
    "four",
    "five",
    "n",
  ]);
});

test("values in a branch that the params rule out need not make sense", () => {
  const text = `param sd = 0
    param wait = if sd > 0 then ContinuousHazard(Gamma(mean = 1, sd = sd)) else DiscreteHazard(1)
    param even = sd != 0 and 4 % sd == 0`;
  expect(checked(text).params.map(({ value }) => value)).toEqual([0, "DiscreteHazard(1)", false]);
  expect(checked(text, { set: ["sd=2"] }).params.map(({ value }) => value)).toEqual([
    2,
    "ContinuousHazard(Gamma(mean = 1, sd = 2))",
    true,
  ]);
});
