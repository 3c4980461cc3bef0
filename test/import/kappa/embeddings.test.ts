// Random rules on random mixtures, against the definition: list the embeddings, and edit the sites of each.
import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesOf, starterOf } from "./models.ts";

const RULES = Number(process.env.KAPPA_RULES ?? 25);
const SITES = { A: ["x", "y"], B: ["x"] };
const KINDS = ["x.A", "y.A", "x.B"];
const SIGNATURE = "%agent: A(x{u p}, y)\n%agent: B(x{u p})\n";

const sitesOf = (types) =>
  types.flatMap((type, agent) => SITES[type].map((name) => ({ agent, name, kind: `${name}.${type}` })));

/** Gives sites that ask for a bond a label, two by two. */
function paired(sites, key, wants, leftOver) {
  const asking = sites.filter(wants).sort((a, b) => a.order - b.order);
  for (const [k, site] of asking.entries())
    site[key] = (k ^ 1) < asking.length ? (k >> 1) + (key === "link" ? 1 : 10) : leftOver;
}

const types = (most) => fc.array(fc.constantFrom("A", "A", "B"), { minLength: 1, maxLength: most });
const choices = (record) => fc.array(fc.record({ order: fc.nat(9), ...record }), { minLength: 12, maxLength: 12 });

const mixtures = fc
  .tuple(types(6), choices({ link: fc.constantFrom(".", "bond", "bond"), state: fc.constantFrom("u", "p") }))
  .map(([types, chosen]) => {
    const sites = sitesOf(types).map((site, k) => ({ ...site, ...chosen[k] }));
    paired(sites, "link", ({ link }) => link === "bond", ".");
    return { types, sites };
  });

const rules = fc
  .tuple(
    types(2),
    fc.array(fc.constantFrom("", "", "", "-"), { minLength: 2, maxLength: 2 }),
    fc.constantFrom([], [], ["B"]),
    choices({
      link: fc.constantFrom("#", "#", "#", "#", "#", "_", "_", ".", "bond", "bond", "bond", ...KINDS),
      state: fc.constantFrom("#", "#", "#", "u"),
      newLink: fc.constantFrom(undefined, ".", "bond"),
      newState: fc.constantFrom(undefined, "p"),
    }),
  )
  .map(([matched, fates, created, chosen]) => {
    const types = [...matched, ...created];
    const edits = [...fates.slice(0, matched.length), ...created.map(() => "+")];
    const sites = sitesOf(types).map((site, k) => ({ ...site, ...chosen[k], edit: edits[site.agent] }));
    paired(sites, "link", ({ link, edit }) => link === "bond" && edit !== "+", "_");
    for (const site of sites) {
      const broken = sites.some((end) => end.link === site.link && (end.edit === "-" || end.newLink));
      if (site.edit === "+" || (typeof site.link === "number" && broken)) site.newLink ??= ".";
    }
    for (const site of sites.filter(({ edit }) => edit === "-"))
      Object.assign(site, { newLink: undefined, newState: undefined });
    paired(sites, "newLink", ({ newLink }) => newLink === "bond", ".");
    return { types, edits, sites, size: matched.length };
  })
  // Four sites that may be bound to anything can pass the limit on cases.
  .filter(({ sites }) => sites.filter(({ edit, link, newLink }) => !edit && newLink && /[#_]/.test(link)).length < 4);

function written({ types, edits = [], sites }) {
  const site = ({ name, edit, link, newLink, state, newState }) => {
    const both = (old, changed, first) => (edit === "+" ? (changed ?? first) : changed ? `${old}/${changed}` : old);
    return `${name}[${both(link, newLink, ".")}]${name === "x" ? `{${both(state, newState, "u")}}` : ""}`;
  };
  return types
    .map((type, k) => `${type}(${sites.filter(({ agent }) => agent === k).map(site)})${edits[k] ?? ""}`)
    .join();
}

const partner = (sites, site) => sites.find((other) => other !== site && site.link !== "." && other.link === site.link);

function embeddings(rule, { types, sites }) {
  const agents = [...types.keys()];
  const maps =
    rule.size === 1 ? agents.map((a) => [a]) : agents.flatMap((a) => agents.flatMap((b) => (a === b ? [] : [[a, b]])));
  return maps.filter((map) => {
    if (map.some((agent, k) => types[agent] !== rule.types[k])) return false;
    const image = (site) => sites.find(({ agent, name }) => agent === map[site.agent] && name === site.name);
    const tests = rule.sites.filter(({ edit }) => edit !== "+");
    return tests.every((test) => {
      const other = partner(sites, image(test));
      if (test.name === "x" && test.state !== "#" && test.state !== image(test).state) return false;
      if (typeof test.link === "number") return other === image(partner(tests, test));
      return { "#": true, _: !!other, ".": !other }[test.link] ?? other?.kind === test.link;
    });
  });
}

function applied(rule, mixture, map) {
  const sites = mixture.sites.map((site) => ({ ...site }));
  for (const edit of rule.sites) {
    const site = sites.find(({ agent, name }) => agent === map[edit.agent] && name === edit.name);
    if (!site) sites.push({ ...edit, agent: -1, link: edit.newLink, state: edit.newState ?? "u" });
    else if (edit.edit === "-") sites.splice(sites.indexOf(site), 1);
    else Object.assign(site, { link: edit.newLink ?? site.link, state: edit.newState ?? site.state });
  }
  return sites;
}

// A bond that has lost an end counts as none.
const LINKS = KINDS.flatMap((kind) => [".", ...KINDS].map((link) => [kind, link]));
const census = (sites) => [
  ...LINKS.map(
    ([kind, link]) => sites.filter((site) => site.kind === kind && (partner(sites, site)?.kind ?? ".") === link).length,
  ),
  sites.filter(({ kind, state }) => kind === "x.A" && state === "p").length,
];
const PLOTS = `${LINKS.map(([kind, link]) => `%plot: |${kind[2]}(${kind[0]}[${link}])|\n`).join("")}%plot: |A(x{p})|\n`;

test("a rule has a clock for each embedding, and a firing or an $APPLY edits one of them", {
  timeout: 1000 * RULES + 30_000,
}, () => {
  const property = fc.property(rules, mixtures, (rule, mixture) => {
    const results = embeddings(rule, mixture).map((map) => census(applied(rule, mixture, map)));
    fc.pre(results.length > 0 || rule.size === 1);
    const head = `${SIGNATURE}%init: 1 ${written(mixture)}\n${PLOTS}`;
    const run = starterOf(`${head}${written(rule)} @ 1`)();
    expect(Object.values(matchesOf(run)).reduce((a, b) => a + b, 0)).toBe(results.length);
    if (results.length === 0) return;
    while (run.stats().events === 0) run.work(Infinity, 1);
    expect(results).toContainEqual([...run.observe()]);
    const once = starterOf(`${head}%mod: do $APPLY 1 ${written(rule)};`)();
    once.advance(0);
    expect(results).toContainEqual([...once.observe()]);
  });
  fc.assert(property, { seed: 1, numRuns: RULES, endOnFailure: true });
});
