// Agents and their sites, in both notations.
import type { KappaAgent, KappaLink, KappaSite, Mixture } from "./syntax.ts";
import type { KappaTokens } from "./tokens.ts";

function integer(tokens: KappaTokens): number {
  const sign = tokens.take("-") ? -1 : 1;
  return /^\d{1,15}$/.test(tokens.peek().text) ? sign * Number(tokens.next().text) : tokens.fail("a whole number");
}

function link(tokens: KappaTokens): KappaLink {
  if (tokens.take(".")) return { kind: "free" };
  if (tokens.take("_")) return { kind: "bound" };
  if (tokens.take("#")) return { kind: "any" };
  if (tokens.peek().type === "number") return { kind: "label", label: integer(tokens) };
  const site = tokens.name('a number, ".", "_", "#" or "site.Agent"', "id");
  tokens.expect(".");
  return { kind: "type", site, agent: tokens.name("an agent", "id") };
}

/** Items up to a closing mark, which is left. Commas between them are optional. */
function items<T>(tokens: KappaTokens, item: () => T, ...closers: readonly string[]): T[] {
  const all: T[] = [];
  do {
    all.push(item());
    tokens.take(",");
  } while (!tokens.at(...closers));
  return all;
}

function counter(tokens: KappaTokens): Partial<KappaSite> {
  const delta = () => {
    const sign = (tokens.take("+", "-") ?? tokens.fail('"+=" or "-="')).text === "+" ? 1 : -1;
    tokens.expect("=");
    return { delta: sign * integer(tokens) };
  };
  if (tokens.at("+", "-")) return delta();
  const op = tokens.take(">") ? ">=" : tokens.take("<") ? "<=" : "==";
  tokens.expect("=");
  const test: Partial<KappaSite> =
    op === "==" && tokens.peek().type === "id" ? { variable: tokens.next() } : { test: { op, value: integer(tokens) } };
  return { ...test, ...(tokens.take("/") && delta()) };
}

function site(tokens: KappaTokens): KappaSite {
  let site: KappaSite = { name: tokens.name('a site or ")"', "id"), states: [], links: [] };
  const state = () => tokens.name("a state", "id", "number");
  const unused = new Set(["[", "{"]);
  while (tokens.at(...unused)) {
    const { text } = tokens.next();
    unused.delete(text);
    if (text === "[") {
      const links = items(tokens, () => link(tokens), "]", "/");
      site = { ...site, links, ...(tokens.take("/") && { newLink: link(tokens) }) };
    } else if (tokens.at("=", ">", "<", "+", "-")) site = { ...site, ...counter(tokens) };
    else {
      const states = items(tokens, () => tokens.take("#") ?? state(), "}", "/");
      site = { ...site, states, ...(tokens.take("/") && { newState: state() }) };
    }
    tokens.expect(text === "[" ? "]" : "}");
  }
  return site;
}

export const atAgent = (tokens: KappaTokens) =>
  tokens.at(".") || (tokens.peek().type === "id" && ["(", ":"].includes(tokens.peek(1).text));

export function parseAgent(tokens: KappaTokens): KappaAgent {
  let name = tokens.name("an agent", "id");
  // A snapshot may number its agents: `x12:A(...)`.
  if (tokens.take(":")) name = tokens.name("an agent", "id");
  tokens.expect("(");
  const sites = tokens.at(")") ? [] : items(tokens, () => site(tokens), ")");
  tokens.expect(")");
  const edit = tokens.take("+", "-")?.text as KappaAgent["edit"];
  return { name, sites, ...(edit && { edit }) };
}

export function parseMixture(tokens: KappaTokens): Mixture {
  const agents: Mixture[number][] = [];
  do agents.push(tokens.take(".") ? undefined : parseAgent(tokens));
  while (tokens.take(",", "\\"));
  return agents;
}
