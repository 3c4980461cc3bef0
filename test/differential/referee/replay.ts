// Replays the engine's choices in a round, and checks that each was open to it.
import type { Value } from "../../../src/algebra/csets/schema.ts";
import type { Firing, State } from "../../../src/model/state.ts";
import { breaksUnique } from "../../../src/reference/effect.ts";
import {
  accept,
  attempt,
  fire,
  firstToLast,
  inPolicyOrder,
  type PendingFiring,
  type Ring,
  type RoundResult,
} from "../../../src/reference/round.ts";
import { chanceOf, completions } from "../../../src/reference/rules.ts";
import { insist, insistSame, near } from "./compare.ts";
import { renumbered } from "./copies.ts";
import type { Rung } from "./engine.ts";
import type { Clock, Ledger } from "./ledger.ts";
import type { Tally } from "./tally.ts";

export const ringText = ({ model }: Ledger, { rule, matched }: Ring) => `${model.rules[rule].name}(${matched.join()})`;

/** Tests one ring for a completion, then `chance`, then `unique`. Gives its attempt if it passed. */
function screen(ledger: Ledger, ring: Ring, fate: string, tally: Tally): PendingFiring | undefined {
  const { model, scope } = ledger;
  const rule = model.rules[ring.rule];
  const complaint = (but: string) => () => `${ringText(ledger, ring)} ended as "${fate}", but ${but}`;
  const open = completions(rule, (ledger.clockOf(ring) as Clock).matched, scope);
  const listed = () =>
    complaint(`its completions are ${open.map(({ match }) => match.join()).join(" | ") || "none"}`)();
  if (fate === "no_completion") return void insist(open.length === 0, listed);

  const chosen = open.findIndex(({ match }) => match.join() === ring.matched.join());
  insist(chosen >= 0, listed);
  if (open.length > 1) tally.add("a choice of completions");
  const weights = open.map(({ weight }) => weight);
  tally.choice("completions", weights, chosen);

  const chance = chanceOf(rule, ring.matched, scope);
  insist(fate === "chance" ? chance < 1 : chance > 0, complaint(`its chance is ${chance}`));
  tally.bet("chance", fate !== "chance", chance);
  if (fate === "chance") return undefined;

  const tried = attempt(model, ring, scope);
  const breaks = breaksUnique(scope.state, tried.effect);
  insist(breaks === (fate === "unique"), complaint(`it ${breaks ? "breaks" : "keeps"} unique`));
  return breaks ? undefined : tried;
}

/** Orders the firings so that the first to give each var a value gives the one in `vars`, if their priorities allow. */
function explaining(vars: readonly Value[], firings: readonly PendingFiring[], { model, scope }: Ledger, tally: Tally) {
  const left = [...inPolicyOrder(model, firings, scope)];
  const given = new Map<number, Value>();
  const records = ({ effect }: PendingFiring) => effect.writes.filter(({ of, op }) => !of && op === "=");
  const fits = (firing: PendingFiring) =>
    records(firing).every(
      ({ index, value }) => given.has(index) || near(vars[index], value, model.flows.length > 0 ? 1e-4 : 0),
    );
  return firings.map(() => {
    const [next] = left.splice(Math.max(0, left.findIndex(fits)), 1);
    for (const { index, value } of records(next)) {
      if (!given.has(index)) given.set(index, value);
      else if (given.get(index) !== value) tally.add("two firings record different values");
    }
    return next;
  });
}

/** `theirs` is the engine's state after the round. */
export function replay(ledger: Ledger, { kind, firings, rejected }: Rung, theirs: State, tally: Tally): RoundResult {
  const { model, scope } = ledger;
  insist(kind === "round" || rejected.length === 0, () => "an Immediate firing was rejected");
  const passed = [
    ...firings.map((firing) => screen(ledger, firing, "fired", tally)),
    ...rejected.map((rejection) => screen(ledger, rejection, rejection.reason, tally)),
  ].filter((tried) => tried !== undefined);
  for (const { reason } of rejected)
    tally.add(`rejected: ${reason === "conflict" ? `conflict ${model.schedule.conflict}` : reason}`);
  if (firings.length > 1) tally.add("a round of several firings");

  // If any order of ties gives the engine's outcome, then so does the order with its winners first.
  const order = [
    ...explaining(theirs.vars, passed.slice(0, firings.length), ledger, tally),
    ...passed.slice(firings.length),
  ];
  const { state, firings: expected } = fire(model, scope.state, accept(model, order, scope));
  if (expected.some(({ rule }) => model.rules[rule].clones)) {
    const names = (some: readonly Firing[]) => some.map((firing) => ringText(ledger, firing));
    insistSame("the accepted firings differ", names(firings), names(expected));
    const written = passed
      .slice(0, firings.length)
      .toSorted(firstToLast)
      .map(({ effect }) => effect.created.filter(({ atom }) => atom.id >= 0).length);
    const createdBy = (some: readonly Firing[]) =>
      some.toSorted(firstToLast).flatMap(({ created }, i) => created.slice(0, written[i]));
    if (expected.some(({ created }, i) => created.length > written[i])) tally.add("a clone copies what points at it");
    return { state: renumbered(scope.state, [state, createdBy(expected)], [theirs, createdBy(firings)]), firings };
  }
  const text = (firing: Firing) => `${ringText(ledger, firing)} creating [${firing.created.join()}]`;
  insistSame("the accepted firings differ", firings.toSorted(firstToLast).map(text), expected.map(text));
  return { state, firings: expected };
}
