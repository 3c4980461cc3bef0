// Clocks that ring together: which of them fire, and the state that they leave. A lone firing is a round of one.
import { Fault } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { Firing, State } from "../model/state.ts";
import type { Random } from "../random/random.ts";
import {
  breaksUnique,
  type CellWrite,
  clash,
  commit,
  effectOf,
  type FiringEffect,
  numbered,
  pointersMade,
  refuseClashes,
  removed,
  uniqueTargets,
} from "./effect.ts";
import { type EvalScope, type MatchedParts, randomOf } from "./evaluate.ts";
import type { Pointer } from "./parts.ts";
import { chanceOf, completions, priorityOf, varsRead, type WeightedMatch } from "./rules.ts";

/** A rule's index, with a match of its basis or of all L. */
export interface Ring {
  readonly rule: number;
  readonly matched: MatchedParts;
}

/** A firing that is worked out and not yet committed. */
export interface PendingFiring extends Ring {
  readonly effect: FiringEffect;
  /** The links that it points at parts that are already there. */
  readonly pointed: readonly Pointer[];
  /** The parts that it clones, and the old parts that the clones and their copies link to. */
  readonly cloned: readonly number[];
  readonly copiesLinkTo: readonly number[];
}

export interface RejectedRing extends Ring {
  readonly reason: "no_completion" | "chance" | "unique" | "conflict";
}

export interface RoundResult {
  readonly state: State;
  /** In the order in which they create their parts. */
  readonly firings: readonly Firing[];
}

export function attempt(model: Model, { rule, matched }: Ring, scope: EvalScope): PendingFiring {
  const effect = effectOf(model.rules[rule], matched, scope);
  refuseClashes(effect);
  const { pattern, clones = [] } = model.rules[rule];
  const pointed = pointersMade(scope.state, effect).filter(({ to }) => to <= scope.state.born);
  const cloned = clones.map(({ of }) => matched[pattern.atoms.findIndex(({ id }) => id === of)]);
  const copies = effect.created.filter(({ atom }) => atom.id < 0 || clones.some(({ as }) => as === atom.id));
  const copiesLinkTo = pointed.filter(({ from }) => copies.some(({ part }) => part === from)).map(({ to }) => to);
  return { rule, matched, effect, pointed, cloned, copiesLinkTo };
}

/** By the rules' file order, then oldest parts first. */
export function firstToLast(a: Ring, b: Ring): number {
  return a.rule - b.rule || (a.matched.map((part, i) => part - b.matched[i]).find((gap) => gap !== 0) ?? 0);
}

export function conflict(model: Model, state: State, a: PendingFiring, b: PendingFiring): boolean {
  // Each firing numbers its new parts alike, but they are its own.
  const old = (part = 0) => part <= state.born;
  const isRecord = (x: CellWrite, y: CellWrite) =>
    !x.of && x.op === "=" && y.op === "=" && [a, b].every(({ rule }) => !varsRead(model.rules[rule]).has(x.index));
  /** Whether the one takes away or copies a part that the other needs as it is. */
  const undercuts = (one: PendingFiring, other: PendingFiring) => {
    const gone = removed(one.effect).filter(old);
    const guarded =
      model.rules[one.rule].dangling === "block" ? gone : gone.filter((part) => one.effect.merged.has(part));
    return (
      other.pointed.some(({ to }) => guarded.includes(to)) ||
      [...removed(other.effect), ...other.effect.merged.values()].some((part) => gone.includes(part)) ||
      other.copiesLinkTo.some((part) => gone.includes(part) || one.cloned.includes(part))
    );
  };
  return (
    a.effect.writes.some(
      (write) => old(write.of?.part) && b.effect.writes.some((other) => clash(write, other) && !isRecord(write, other)),
    ) ||
    uniqueTargets(a.pointed).some((target) => uniqueTargets(b.pointed).includes(target)) ||
    undercuts(a, b) ||
    undercuts(b, a)
  );
}

/** In the order of the model's conflict policy. What that leaves to chance follows the order given. */
export function inPolicyOrder<R extends Ring>(model: Model, rings: readonly R[], scope: EvalScope): readonly R[] {
  const priority = ({ rule, matched }: Ring) => priorityOf(model.rules[rule], matched, scope);
  const { conflict } = model.schedule;
  if (conflict === "first") return rings.toSorted(firstToLast);
  return conflict === "priority" ? rings.toSorted((a, b) => priority(b) - priority(a)) : rings;
}

/** The attempts that the conflict policy accepts, in its order. */
export function accept(model: Model, attempts: readonly PendingFiring[], scope: EvalScope): PendingFiring[] {
  const accepted: PendingFiring[] = [];
  const rivals = model.schedule.conflict === "reject" ? attempts : accepted;
  for (const a of inPolicyOrder(model, attempts, scope))
    if (!rivals.some((b) => b !== a && conflict(model, scope.state, a, b))) accepted.push(a);
  return accepted;
}

/** Commits attempts that do not conflict, all at once. Of the values that they give one var, the first stands. */
export function fire(model: Model, state: State, accepted: readonly PendingFiring[]): RoundResult {
  const records = accepted.flatMap(({ effect }) => effect.writes.filter(({ of, op }) => !of && op === "="));
  const effects: FiringEffect[] = [];
  const firings: Firing[] = [];
  let { born } = state;
  for (const { rule, matched, effect } of accepted.toSorted(firstToLast)) {
    const moved = numbered(state, effect, born + 1);
    born += effect.created.length;
    effects.push(moved);
    firings.push({ rule, matched, created: moved.created.map(({ part }) => part) });
  }
  const together = {
    created: effects.flatMap(({ created }) => created),
    writes: [...effects.flatMap(({ writes }) => writes), ...records.toReversed()],
    deleted: effects.flatMap(({ deleted }) => deleted),
    merged: new Map(effects.flatMap(({ merged }) => [...merged])),
  };
  return { state: commit(model, state, together), firings };
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const order = items.map((_, i) => i);
  random.shuffle(order, order.length);
  return order.map((i) => items[i]);
}

/** The winner of a race of exponentials is drawn in proportion to its rate. */
function choose(options: readonly WeightedMatch[], random: Random): MatchedParts | undefined {
  const race = options.map(({ match, weight }) => ({ match, time: random.exponential() / weight }));
  return race.sort((a, b) => a.time - b.time).at(0)?.match;
}

/** Rings these clocks together, making each random choice from the scope's stream. */
export function round(
  model: Model,
  rings: readonly Ring[],
  scope: EvalScope,
): RoundResult & { rejected: RejectedRing[] } {
  const random = randomOf(scope);
  const rejected: RejectedRing[] = [];
  const attempts: PendingFiring[] = [];
  for (const ring of rings) {
    const rule = model.rules[ring.rule];
    const matched = choose(completions(rule, ring.matched, scope), random);
    if (!matched) {
      rejected.push({ ...ring, reason: "no_completion" });
    } else if (random.uniform() >= chanceOf(rule, matched, scope)) {
      rejected.push({ ...ring, matched, reason: "chance" });
    } else {
      const tried = attempt(model, { ...ring, matched }, scope);
      if (!breaksUnique(scope.state, tried.effect)) attempts.push(tried);
      else if (rule.timer.kind !== "immediate") rejected.push({ ...ring, matched, reason: "unique" });
      else throw new Fault(`${rule.name} would leave two parts on one unique target`);
    }
  }
  const accepted = accept(model, shuffled(attempts, random), scope);
  for (const { rule, matched } of attempts.filter((tried) => !accepted.includes(tried)))
    rejected.push({ rule, matched, reason: "conflict" });
  return { ...fire(model, scope.state, accepted), rejected };
}
