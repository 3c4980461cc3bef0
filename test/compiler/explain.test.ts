import { expect, test } from "vitest";
import { explain, prepare } from "../../src/simulation/prepare.ts";
import { listingsOf } from "../support/listings.ts";
import { modelOf } from "../support/models.ts";

const SCHEMA = `
  var mood = 0.0  var open = true
  object Town  object Person { town: Town, sick: bool = false, x: real = 0, limit: real = random() }  object Germ { in: Person }
  rule drift { keep p: Person  set mood += 1, p.x += 1, open = not open  timer ContinuousHazard(1) }`;

const costsOf = (rule) => prepare(modelOf(`${SCHEMA}  rule r { ${rule} }`)).warnings.map(({ message }) => message);

test("a rule is shown as its span, with I forgetting what is set", () => {
  const text = explain(
    modelOf(`${SCHEMA}
      rule catch { keep p: Person(sick = false)  delete Germ(in = p)  forbid Town  create Town  set p.sick = true  ties together  timer DiscreteHazard(2) }`),
  );
  expect(text).toMatch(
    /L +p: Person\(sick = false\), Germ\(in = p\)\n +I +p: Person\n +R +p: Person\(sick = true\), Town\n/,
  );
  expect(text).toMatch(/when +not exists\(Town\)/);
  expect(text).toMatch(/roots +Germ; links give p/);
  expect(text).toMatch(/clocks +a first-in first-out queue/);
});

test("the contributor's page shows what explain prints for its rule", () => {
  const [[rules], texts] = ["rules", "text"].map((language) => listingsOf("docs/architecture.md", language));
  expect(explain(modelOf(rules))).toContain(texts[1].trimEnd());
});

test("a flow is shown with how often its matches are listed", () => {
  const flows =
    "flow all { keep p: Person  change p.x by 1 }  flow ill { keep p: Person where p.x > 1  change p.x by 2 }";
  expect(explain(modelOf(`${SCHEMA}  ${flows}  schedule { step 1  integrator split }`))).toMatch(
    /flow all\n.*\n +change +p.x by 1\n +matches +listed once.*\n\nflow ill\n(.*\n)+ +matches +listed at each step: p by a scan/,
  );
  expect(explain(modelOf(`${SCHEMA}  ${flows}`))).toMatch(/system +Person.x: each part steps on its own/);
});

test.each([
  "keep a: Person, b: Person(town = a.town)  timer ContinuousHazard(a.x * b.x * mood / count(Person))",
  "keep a: Person, b: Person  timer ContinuousHazard(a.x + b.x + mood)",
  "per p: Person  keep q: Person  prefer -q.x  timer ContinuousHazard(1)",
  "keep p: Person  when open and mood > 3  timer DiscreteHazard(1)",
  "keep p: Person  when mood / 2 > p.limit  timer DiscreteHazard(1)",
  "per p: Person  keep q: Person  weight q.x  timer ContinuousHazard(max(o.x for o: Person))",
])("no warning where an event costs what it changes: %s", (rule) => {
  expect(costsOf(rule).filter((message) => !message.includes("var open"))).toEqual([]);
});

test.each([
  [
    "keep p: Person  timer ContinuousHazard(abs(p.x - mood))",
    "every Person is looked at again whenever the var mood changes",
  ],
  ["keep p: Person  when exists(o: Person where o.x > p.x)  timer ContinuousHazard(1)", "a field of any Person"],
  ["keep p: Person  when mood > p.x  timer DiscreteHazard(1)", "every Person is looked at again"],
  [
    "keep p: Person, g: Germ  when p.x == min(o.x for o: Person)  timer ContinuousHazard(1)",
    "only the least or the greatest part matches",
  ],
  ["keep a: Person, b: Person  timer ContinuousHazard(abs(a.x - b.x))", "its matches are listed"],
  [
    "per a: Person  keep b: Person  prefer a.x - b.x  timer ContinuousHazard(1)",
    "each completion goes through every Person",
  ],
])("a warning says why the cost must grow: %s", (rule, why) => {
  expect(costsOf(rule).join("\n")).toContain(why);
});

test.each([
  ["when exists(p: Person where p.x > 20 * mean(q.x for q: Person)) { stop }", 'this "when" block slows'],
  [
    "every 1 { for p: Person { set p.sick = p.x > mean(q.x for q: Person) } }",
    "for each Person it goes through every Person",
  ],
  ["init { for p: Person { set p.sick = count(Person(sick = true)) < 3 } }", undefined],
  ["init { for p: Person(sick = true) { for q: Person(sick = false) { set q.x += p.x } } }", "for each Person"],
  ["init { for a: Town { for b: Town { create Person(town = b) } } }", undefined],
  ["observe gini = sum(abs(a.x - b.x) for a: Person, b: Person)", "observable gini slows"],
  [
    "every 1 { let m = mean(q.x for q: Person)  for p: Person { set p.sick = p.x > m, p.town = pick(Town) } }",
    undefined,
  ],
  ["init { for t: Town { for p: Person(town = t) { set p.x = count(Person(town = t)) } } }", undefined],
  ["init { for p: Person { for 3 of q: Person where q != p { set q.x += 1 } } }", undefined],
])("blocks and observables are warned of too: %s", (text, why) => {
  const messages = prepare(modelOf(`${SCHEMA}  ${text}`)).warnings.map(({ message }) => message);
  expect(messages).toEqual(why ? [expect.stringContaining(why)] : []);
});

test("each of two rules that share a slow view is warned of", () => {
  const rule = (name) => `rule ${name} { keep p: Person  timer ContinuousHazard(abs(p.x - mood)) }`;
  const messages = prepare(modelOf(`${SCHEMA}  ${rule("a")}  ${rule("b")}`)).warnings.map(({ message }) => message);
  expect(messages).toEqual([expect.stringMatching(/^rule a slows/), expect.stringMatching(/^rule b slows/)]);
});

test("a distance between parts that flow is given as the reason for listing, and its mend works", () => {
  const warningsWith = (schedule) =>
    prepare(
      modelOf(`
        space { x wrap 10 }
        object C { x: real = 10 * random(), met: int = 0 }
        flow glide { keep c: C  change c.x by 3 }
        rule meet { keep a: C, b: C where distance(a, b) < 1  set a.met += 1  timer ContinuousHazard(0.3) }
        schedule { ${schedule} }`),
    ).warnings.map(({ message }) => message);
  expect(warningsWith("until 1")).toEqual([expect.stringMatching(/listed, since a condition .* value that flows/)]);
  expect(warningsWith("integrator split  step 0.1")).toEqual([]);
});
