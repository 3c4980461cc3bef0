// Follows flowing values with the reference's integrator. They agree only within a tolerance, so once the engine's have
// been seen to be near enough the ledger takes them over, and all that is discrete stays exact.
import { memoize } from "../../../src/algebra/csets/cset.ts";
import { Fault } from "../../../src/model/errors.ts";
import { patternExprs, readsClock } from "../../../src/model/expressions.ts";
import { groupBy } from "../../../src/model/group-by.ts";
import type { Expr, Flow, Model } from "../../../src/model/model.ts";
import type { State } from "../../../src/model/state.ts";
import { bind, evaluate, numeric } from "../../../src/reference/evaluate.ts";
import {
  type BoundExpr,
  cellKey,
  comparisonsIn,
  type DerivativeTerm,
  everyBinding,
  PlainOde,
  readsFlowing,
  termsOf,
} from "../../../src/reference/flows.ts";
import { caught, insist, json, valuesOf } from "./compare.ts";
import { Ended } from "./ending.ts";
import type { Ledger } from "./ledger.ts";
import type { Tally } from "./tally.ts";

/** The error allowed in a value over one wait, relative to 1 + its size. */
export const TOLERANCE = 2e-5;
/** A crossing whose time is less certain than this grazes its threshold. */
const LONGEST_WINDOW = 2e-3;
/** No value of a random model moves much faster, for each term that it has. */
const TOP_SPEED = 4;
const MOST = { terms: 200, termsOfAValue: 24, comparisons: 600 };

export const RATES_THAT_FLOW = "the number of rings at rates that follow flows";

const exprsOf = ({ pattern, changes }: Flow) => [...patternExprs(pattern), ...changes.map(({ by }) => by)];

/** Every comparison whose turning could start or stop a clock, or change a rate, a term or a `when` condition. */
const watchedIn = memoize((model: Model): Expr[] => {
  const ofRules = model.rules.flatMap(({ pattern, timer, choice, assignments, creations, dangling }) => [
    ...patternExprs(pattern),
    ...(timer.kind === "rate" ? [timer.rate] : []),
    ...(timer.kind === "immediate" && choice ? [choice.value] : []),
    ...(dangling === "block"
      ? [...assignments, ...creations.flatMap(({ atom }) => atom.fields)].map(({ value }) => value)
      : []),
    ...(dangling === "block" ? creations.flatMap(({ count }) => count ?? []) : []),
  ]);
  const ofBlocks = model.blocks.flatMap((block) => (block.kind === "when" ? [block.condition] : []));
  return [
    ...[...ofRules, ...ofBlocks].flatMap(comparisonsIn).filter((each) => readsFlowing(model, each)),
    ...model.flows
      .flatMap(exprsOf)
      .flatMap(comparisonsIn)
      .filter((each) => readsFlowing(model, each) || readsClock(each)),
  ];
});

/** The most terms that one value has. Each is tame, so this bounds how stiff the system is. */
function loadOf(terms: readonly DerivativeTerm[]): number {
  const load = Math.max(1, ...[...groupBy(terms, ({ cell }) => cellKey(cell)).values()].map(({ length }) => length));
  if (terms.length > MOST.terms || load > MOST.termsOfAValue) throw new Ended("size");
  return load;
}

const stepFor = (load: number) => Math.min(1 / 16, 0.1 / load);

const sidesOf = ({ expr }: BoundExpr) => (expr as Extract<Expr, { kind: "apply" }>).args;

/** The same for two comparisons of the same two sides, whatever their variables are called. */
const sidesKey = (comparison: BoundExpr) =>
  JSON.stringify(sidesOf(comparison), (key, value) =>
    key === "id" ? (comparison.bound?.get(value) ?? 0) : key === "name" ? undefined : value,
  );

export class FlowFollower {
  /** Up to this time two things have come within tolerance of a tie, so the engine may order them otherwise. */
  tiedUntil = -1;
  /** Whether a flow has moved a value. */
  moved = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly tally: Tally,
  ) {}

  /**
   * The engine's state if it is near enough to `ours`, and otherwise `ours`. But a value that is exactly at a threshold
   * does not show which side it counts as, so `ours`, which is just past it, is kept then too.
   */
  reconciled(theirs: State, ours: State): State {
    const { ledger } = this;
    const [a, b] = [valuesOf(theirs), valuesOf(ours)];
    if (!ledger.isLike(a, b)) return ours;
    const truth = ({ expr, bound }: BoundExpr, state: State) => evaluate(expr, { ...ledger.scope, state, bound });
    const isAlike = (each: BoundExpr) => truth(each, theirs) === truth(each, ours) || this.gap(each, theirs) !== 0;
    if (ledger.isExact && a.some((value, i) => value !== b[i]) && !this.comparisons(ours).every(isAlike)) return ours;
    ledger.slack = 0;
    return theirs;
  }

  /** The state after these flows have advanced from `from` to now, with their matches held. */
  afterStep(flows: readonly Flow[], from: number): State {
    const { model, time: until } = this.ledger;
    const terms = termsOf(flows, this.ledger.scope);
    const load = loadOf(terms);
    const isEuler = model.schedule.integrator === "euler";
    const sites = flows.flatMap(({ changes }) => changes.flatMap(({ by }) => comparisonsIn(by)));
    let scope = { ...this.ledger.scope, time: from };
    this.moved ||= terms.length > 0;
    this.ledger.slack = isEuler ? 0 : TOLERANCE;
    while (scope.time < until) {
      const ode = new PlainOde(model, scope, terms);
      if (isEuler) ode.euler(until);
      else
        for (const { speed } of ode.advance(until, stepFor(load), this.comparisons(scope.state, sites)))
          this.widen(this.windowOf(speed), load);
      scope = { ...scope, state: ode.state, time: ode.time };
    }
    return scope.state;
  }

  /** Whether a mode of these flows could decay too fast for an Euler step. */
  mayBeUnstable(flows: readonly Flow[]): boolean {
    const { integrator, step } = this.ledger.model.schedule;
    return integrator === "euler" && loadOf(termsOf(flows, this.ledger.scope)) * step > 1;
  }

  /**
   * Lets the values flow to the time of the engine's next step, and throws if it has passed over a crossing that starts
   * or stops a clock or turns a `when`. `announced` says that the step is a crossing; `mayTie`, that it could be at one
   * by chance. `visit` is called after each crossing on the way.
   */
  flowTo(time: number, { announced = false, mayTie = false, visit = () => {} }): void {
    const { ledger, tally } = this;
    if (time === ledger.time && !announced) return;
    const start = ledger.state;
    ledger.slack += TOLERANCE;
    let isAtCrossing = false;
    while (ledger.time < time) {
      const { window, load, before } = this.leg(time);
      if (window === undefined) break;
      const matters = this.discrete(before) !== this.discrete(ledger.state);
      isAtCrossing = time - ledger.time <= window && (announced || (matters && mayTie));
      this.widen(isAtCrossing ? time - ledger.time : window, load);
      if (isAtCrossing) break;
      insist(
        !matters,
        () => `a condition turns at ${ledger.time}, and the engine logs no crossing there: its next step is at ${time}`,
      );
      visit();
    }
    if (announced && !isAtCrossing) isAtCrossing = this.crossesSoon(time);
    ledger.time = time;
    if (isAtCrossing) tally.add("a crossing is at its time");

    const gap = this.gap;
    const isClose = (each: BoundExpr) =>
      Math.abs(gap(each, ledger.state)) < ledger.slack &&
      caught(Fault, () => gap(each, start)) !== gap(each, ledger.state);
    const close = this.comparisons(ledger.state).filter(isClose);
    // A value that has stopped at its threshold on the way is there for good.
    const isPassing = (each: BoundExpr) => isAtCrossing || Math.abs(gap(each, ledger.state)) > 1e-10;
    const distinct = new Set(close.filter(isPassing).map(sidesKey)).size;
    if (distinct > Number(announced && isAtCrossing)) this.tiedUntil = time + LONGEST_WINDOW;
  }

  /** How far apart the two sides of a comparison are, relative to 1 + their size. */
  private readonly gap = (comparison: BoundExpr, state: State): number => {
    const scope = { ...this.ledger.scope, state, bound: comparison.bound };
    const [a, b] = sidesOf(comparison).map((side) => numeric(side, scope));
    return (a - b) / (1 + Math.abs(b));
  };

  /** The engine's crossing may come a little before the reference's. */
  private crossesSoon(time: number): boolean {
    const { ledger } = this;
    const { ode, window, load } = this.integrated(time + LONGEST_WINDOW);
    if (window === undefined || ode.time - time > window) return false;
    this.widen(ode.time - time, load);
    ledger.state = ode.state;
    return true;
  }

  /** Moves the ledger's time and values to `until`, or to a crossing before that. Its clocks stay. */
  private leg(until: number) {
    const { ledger } = this;
    const before = ledger.state;
    const { ode, window, load } = this.integrated(until);
    this.tally.wager(RATES_THAT_FLOW, -ode.integral, ode.integral);
    [ledger.state, ledger.time] = [ode.state, ode.time];
    return { window, load, before };
  }

  private integrated(until: number) {
    const { ledger } = this;
    const { model, scope } = ledger;
    const terms = termsOf(model.flows, scope);
    const load = loadOf(terms);
    const rates = ledger.running(ledger.followsOnlyFlows).map(({ rule, matched }) => {
      const { timer, pattern } = model.rules[rule];
      return { expr: (timer as { rate: Expr }).rate, bound: bind(scope, pattern.atoms, matched).bound };
    });
    const ode = new PlainOde(model, scope, terms, rates);
    const crossings = ode.advance(until, stepFor(load), this.comparisons(scope.state));
    this.moved ||= terms.length > 0;
    const window = crossings.length > 0 ? this.windowOf(Math.min(...crossings.map(({ speed }) => speed))) : undefined;
    return { ode, window, load };
  }

  /** How far the time of a crossing may be out, if the values are out by the tolerance. */
  private windowOf(speed: number): number {
    const window = TOLERANCE / speed;
    if (window > LONGEST_WINDOW) throw new Ended("a near tie");
    return window;
  }

  /** A crossing that is out by this time puts the values out too. */
  private widen(time: number, load: number): void {
    this.ledger.slack += time * TOP_SPEED * load;
  }

  /** The comparisons that have a value in this state. */
  private comparisons(state: State, sites = watchedIn(this.ledger.model)): BoundExpr[] {
    const all = sites.flatMap((site) => everyBinding(site, state));
    if (all.length > MOST.comparisons) throw new Ended("size");
    const scope = { ...this.ledger.scope, state };
    return all.filter(
      ({ expr, bound }) => !(caught(Fault, () => evaluate(expr, { ...scope, bound })) instanceof Fault),
    );
  }

  /** Which clocks run and which `when` conditions hold, as text. */
  private discrete(state: State): string {
    const { ledger } = this;
    const scope = { ...ledger.scope, state };
    const whens = ledger.model.blocks.map((block) => block.kind === "when" && evaluate(block.condition, scope));
    return json([ledger.clocksAfter(state, []).map((clocks) => [...clocks.keys()]), whens]);
  }
}
