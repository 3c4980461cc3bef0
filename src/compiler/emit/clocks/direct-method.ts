// A rule whose matches race as one channel. A draw that fails a condition across its roots is a null event.
// After a long streak of those the matches are listed, and the rule sleeps on their exact total until
// something that it reads changes. A bad factor is settled by listing too: it is an error only on a real match.

import { contains } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { checkedRate, Window } from "../../../runtime/scheduling/thinning.ts";
import type { Basics, Raced } from "../../plan/clocks/plan.ts";
import { isGlobal } from "../../plan/matching/terms.ts";
import type { Watcher } from "../../plan/matching/watchers.ts";
import { tallied } from "../../tally.ts";
import { bindPaths, type Context, charge, subjectOf } from "../context.ts";
import { attempt, Expressions } from "../expressions.ts";
import type { Inspection } from "../inspection.ts";
import { block, type Code } from "../js/code.ts";
import { drawnRoots } from "../matching/product.ts";
import { allOf, eachMatch } from "../matching/search.ts";
import { addShares, type Candidates, candidatesOf } from "../passes/candidates.ts";
import { fire } from "./firing.ts";
import type { Field } from "./race.ts";
import { emitHazard } from "./rate-bounds.ts";

const [DRAWING, ASLEEP, DOUBTFUL] = [0, 1, 2];
/** The first streak of null events after which listing is tried, with a budget in proportion. */
const STREAK = 64;
/** Rejections in a row after which a thinning window is chosen anew. */
const MISSES = 16;

const isRate = (value: string) => `${value} >= 0 && ${value} < Infinity`;

class Channel {
  private readonly context: Context;
  private readonly plan: Basics;
  private readonly clocks: Raced;
  private readonly scope: Expressions;
  private readonly stale: Code;
  private readonly terms: Candidates[];
  private readonly fires: string;
  private readonly mode: string;
  private readonly streak: string;
  /** The exact total, while the rule is asleep or doubtful. */
  private readonly listed: string;
  /** Each term's part of the total, if there are several. */
  private readonly shares: string[];
  /** Whether the total can never be bad. */
  private readonly isSound: boolean;

  constructor(context: Context, plan: Basics, clocks: Raced, stale: Code) {
    const { g } = context;
    this.context = context;
    this.plan = plan;
    this.clocks = clocks;
    this.stale = stale;
    this.scope = new Expressions(g, "ring");
    this.terms = clocks.terms.map((term) => candidatesOf(context, plan, term, stale));
    const [first, second] = clocks.terms;
    this.fires = fire(context, plan, !second && "product" in first ? drawnRoots(first.product) : undefined);
    this.mode = g.unit.int();
    this.streak = g.unit.real();
    this.listed = g.unit.real();
    this.shares = second ? this.terms.map(() => g.unit.real()) : [];
    const fixed = first.scale.kind === "constant" ? Number(first.scale.value) : Number.NaN;
    this.isSound = !second && fixed >= 0 && fixed < Infinity && !this.terms[0].weighted;
  }

  /** An expression for the total of a rate that reads no clock. */
  steadyRate(): string {
    const { g } = this.context;
    const { scope, terms, shares } = this;
    const product = ({ total, scale }: Candidates) => `${total} * ${scope.value(scale)}`;
    if (this.isSound)
      return this.clocks.waker
        ? `(${this.mode} === ${ASLEEP} ? ${this.listed} : ${product(terms[0])})`
        : product(terms[0]);
    const weigh = (name: string, term: Candidates) => [
      `let ${name} = 0;`,
      block(
        `if (${term.total} !== 0)`,
        attempt(g, name, () => product(term)),
      ),
    ];
    const add = (term: Candidates, i: number) =>
      block("", weigh("share", term), `${shares[i]} = share;`, "rate += share >= 0 ? share : NaN;");
    const body = terms.length === 1 ? weigh("rate", terms[0]) : ["let rate = 0;", terms.map(add)];
    return `${this.checked(`rate${this.plan.index}`, body)}()`;
  }

  /** For a rate that follows time: an expression for its bound, and statements that return unless a candidate is kept. */
  thinnedRate(rebounder: Watcher, wakes: Field): { rate: string; thin: Code } {
    const { g } = this.context;
    const { unit } = g;
    const { index, rule } = this.plan;
    const [{ total, scale }] = this.terms;
    const window = unit.structure("window", () => new Window());
    const [open, misses] = [unit.int(), unit.int()];
    const hazard = emitHazard(this.scope, scale)("0");
    const weight = this.checked(`weight${index}`, `const rate = ${total};`);
    const reopen = [`${open} = 0;`, this.stale];
    // The fault is the rule's only if it has a match, and listing names one.
    const blame = `if (${this.lister(this.clocks.rate)}(Infinity, Infinity) > 0 || ${this.list("Infinity")} > 0) throw error;`;
    const body = () => [
      `const weight = ${weight}();`,
      `if (weight === 0) { ${open} = 0; return 0; }`,
      block(
        `if (${open} === 0)`,
        block("try", g.mayThrow(`${window}.open(${hazard}, ${g.now}, 2 * ${window}.width, weight);`)),
        block("catch (error)", blame, "return 0;"),
        `${open} = 1;`,
        `${misses} = 0;`,
      ),
      `return weight * ${window}.bound;`,
    ];
    const rate = `${unit.define(`rate${index}`, [], wakes.stale, g.guard(subjectOf(rule), [], body))}()`;
    wakes.add(`(${open} === 0 ? Infinity : ${window}.end)`, reopen);
    unit.define(`look${rebounder.id}`, [], reopen);
    const thin = [
      "let rate = 0;",
      attempt(g, "rate", () => this.scope.value(scale)),
      block(
        `if (!(R.uniform() * ${window}.bound < rate && rate < Infinity))`,
        `${tallied(index, "nulls")}++;`,
        block(`if (!(${isRate("rate")}) || ++${misses} === ${MISSES})`, reopen),
        "return;",
      ),
      `${misses} = 0;`,
    ];
    return { rate, thin };
  }

  /** Defines what happens when the rule wins the race, and what wakes it. */
  ring(thin: Code): string {
    const { context, mode, shares, terms } = this;
    const { unit } = context.g;
    const { waker, staler } = this.clocks;
    if (waker)
      unit.define(`look${waker.id}`, [], block(`if (${mode} !== ${DRAWING})`, `${mode} = ${DRAWING};`, this.stale));
    if (staler) unit.define(`look${staler.id}`, [], this.stale);
    const upTo = (i: number) => shares.slice(0, i + 1).join(" + ");
    const byShare = () => [
      `const u = R.uniform() * (${upTo(terms.length)});`,
      terms.map((term, i) => block(`${i > 0 ? "else " : ""}if (u < ${upTo(i)})`, this.draw(term))),
    ];
    return unit.define(
      `ring${this.plan.index}`,
      [],
      charge(context, this.plan.index),
      thin,
      (waker || !this.isSound) &&
        block(`if (${mode} !== ${DRAWING})`, `${this.list(`R.uniform() * ${this.listed}`)};`, "return;"),
      terms.length === 1 ? this.draw(terms[0]) : byShare(),
    );
  }

  inspect(): Inspection {
    const { g } = this.context;
    const { scope, terms, clocks } = this;
    const { rooted, clock } = this.plan;
    const gates = rooted.conditions.filter(isGlobal).map((gate) => g.planner.lower(gate, "ring"));
    const walk = ({ each, residual, scale }: Candidates) =>
      each((weight) =>
        block(
          `if (${allOf(scope, [...gates, ...residual])})`,
          bindPaths(g, rooted),
          `shares.push({ match: ${g.birthsOf(clock.atoms)}, share: ${weight} * ${scope.value(scale)}, whole: ${scope.value(clocks.rate)} });`,
        ),
      );
    const [{ total, scale }] = terms;
    const isCount =
      terms.length === 1 &&
      clocks.local.kind === "constant" &&
      !contains(scale, (e) => e.kind === "apply" && e.op === "if");
    return {
      held: isCount ? total : undefined,
      // Every candidate is walked, which only the log's readers ask for.
      each: g.logs && [
        "const shares = [];",
        g.guard(subjectOf(this.plan.rule), [], () => terms.map((term) => block("", walk(term)))),
        `${g.unit.constant(addShares)}(shares, visit);`,
      ],
    };
  }

  private draw({ draw, residual }: Candidates): Code {
    if (residual.length === 0) return [draw, this.fires];
    const { streak } = this;
    const { index, rule, rooted } = this.plan;
    const miss = [
      `${tallied(index, "nulls")}++;`,
      block(
        `if (++${streak} >= ${STREAK} && Number.isInteger(Math.log2(${streak})))`,
        `const sum = ${this.list("Infinity", `8 * ${streak}`)};`,
        block("if (sum >= 0)", `${this.listed} = sum;`, `${this.mode} = ${ASLEEP};`, `${streak} = 0;`, this.stale),
      ),
      "return;",
    ];
    const test = () => block(`if (!(${allOf(this.scope, residual)}))`, miss);
    return [draw, this.context.g.guard(subjectOf(rule), rooted.roots, test), `${streak} = 0;`, this.fires];
  }

  /** Defines a function for the `rate` that `body` works out, or for the listed total if that is bad or the rule sleeps. */
  private checked(name: string, body: Code): string {
    const { mode, listed } = this;
    const { unit } = this.context.g;
    // What seldom runs is kept out, so that the rest is small enough to be inlined in the event loop.
    const doubt = unit.define(
      unit.fresh("doubt"),
      [],
      `${mode} = ${DOUBTFUL};`,
      `return ${listed} = ${this.list("Infinity")};`,
    );
    return unit.define(
      name,
      [],
      this.clocks.waker && `if (${mode} === ${ASLEEP}) return ${listed};`,
      body,
      `if (!(${isRate("rate")})) return ${doubt}();`,
      `${mode} = ${DRAWING};`,
      "return rate;",
    );
  }

  /** Sums `weight` over the matches, or gives -1 when `budget` runs out. It fires the one at which the sum passes `u`. */
  private lister(weight: Expr): string {
    const { g } = this.context;
    const { index, rule, rooted } = this.plan;
    return g.unit.shared(`list${index}${weight === this.clocks.rate ? "" : "Local"}`, ["u", "budget"], () => {
      const add = g.guard(
        subjectOf(rule),
        rooted.roots,
        () => `sum += ${g.risky(checkedRate, this.scope.value(weight))};`,
      );
      const found = [add, block("if (sum > u)", this.fires, "return sum;")];
      const loops = () => eachMatch(this.scope, this.clocks.search(), found, "if (--budget < 0) return -1;");
      return ["let sum = 0;", g.guard(subjectOf(rule), [], loops), "return sum;"];
    });
  }

  private list(u: string, budget = "Infinity"): string {
    const { rebounder, local, rate } = this.clocks;
    return `${this.lister(rebounder ? local : rate)}(${u}, ${budget})`;
  }
}

export function emitRaced(context: Context, plan: Basics, clocks: Raced, rates: Field, wakes: Field): Inspection {
  const channel = new Channel(context, plan, clocks, rates.stale);
  const { rebounder } = clocks;
  const { rate, thin } = rebounder ? channel.thinnedRate(rebounder, wakes) : { rate: channel.steadyRate(), thin: [] };
  rates.add(rate, `${channel.ring(thin)}();`);
  return { ...channel.inspect(), totalRate: rebounder ? undefined : rate };
}
