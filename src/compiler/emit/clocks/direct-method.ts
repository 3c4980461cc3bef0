// The sampler of a rule whose matches race as one channel. A draw that fails a condition across its roots is a null
// event. After 64 of those in a row, rejection sampling falls back to enumerating the matches, and the rule sleeps on
// their exact total until something that it reads changes. A negative or failing factor is settled by enumerating
// too, since it is an error only if a real match has such a rate.
import { contains } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { checkedRate, ThinningWindow, withSign } from "../../../runtime/scheduling/thinning.ts";
import type { DirectMethod } from "../../plan/clocks/direct-method.ts";
import type { Join } from "../../plan/matching/join-plan.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, call, firstOf, type Js, join, js, named, run, when } from "../js/code.ts";
import { allOf, eachMatch } from "../matching/join.ts";
import { timeFunction } from "../time-functions.ts";
import { addShares, type TermCode, termCode } from "./candidates.ts";
import { fireAlone } from "./firing.ts";
import { charge, type Sampler, type SamplerContext } from "./sampler.ts";

const [DRAWING, ASLEEP, ENUMERATING] = [0, 1, 2];
/** The first streak of null events after which enumerating is tried, with a budget in proportion. */
const STREAK = 64;
/** Rejections in a row after which a thinning window is chosen anew. */
const MISSES = 16;

const IS_RATE = "rate >= 0 && rate < Infinity";

export function directSampler(context: SamplerContext, rule: RulePlan, clocks: DirectMethod): Sampler {
  const { emitter, channels } = context;
  const { module, now } = emitter;
  const { index, subject } = rule;
  const { onWake, onBoundChange, onRateChange, inspection } = clocks;
  const scope = new Expressions(emitter);
  const stale = channels.rates.invalidate(index);
  const terms = clocks.terms.map((term) => termCode(scope, term, stale));
  const [{ total, scale }] = terms;
  const fire = fireAlone(context, rule);
  const [mode, streak] = [module.int(), module.real()];
  /** The exact total while the rule is not drawing, and each term's part of the total if there are several. */
  const [listed, ...shares] = [module.real(), ...(terms.length > 1 ? terms.map(() => module.real()) : [])];
  /** Of the factors that read atoms, under thinning: bit 0 if their product is positive for a match, and bit 1 if negative. */
  const signs = module.int();
  const onChange = (watcher: number | undefined, ...body: Code[]) =>
    watcher !== undefined && module.define(named("recheck", watcher), [], body);

  /** Sums `weight` over the matches, or gives -1 when `budget` runs out. It fires the one at which the sum passes `u`. */
  const enumerator = (weight: Expr, signed: boolean) =>
    module.shared(named(signed ? "enumerateSigned" : "enumerate", index), ["u", "budget"], () => {
      const add = signed
        ? [
            js`const weight = ${scope.value(weight)};`,
            js`${signs} |= weight < 0 ? 2 : weight > 0 ? 1 : 0;`,
            js`sum += ${module.call(checkedRate, "Math.abs(weight)")};`,
          ]
        : js`sum += ${module.call(checkedRate, scope.value(weight))};`;
      const found = [emitter.guard(subject, rule.firing.roots, add), when("sum > u", fire, "return sum;")];
      const loops = eachMatch(scope, clocks.join as Join, found, "if (--budget < 0) return -1;");
      return ["let sum = 0;", signed && assign(signs, 0), emitter.guard(subject, [], loops), "return sum;"];
    });
  const enumerate = (u: Js, budget: Js = Infinity) =>
    call(onBoundChange === undefined ? enumerator(clocks.rate, false) : enumerator(clocks.local, true), u, budget);

  /** The `rate` that `body` works out, or the enumerated total if that is bad or the rule sleeps. */
  const checked = (body: Code) => {
    // What seldom runs is kept out, so that the rest is small enough to be inlined in the event loop.
    const fallBack = module.define(
      "fallBack",
      [],
      assign(mode, ENUMERATING),
      js`return ${listed} = ${enumerate(Infinity)};`,
    );
    const sleeps = onWake !== undefined && js`if (${mode} === ${ASLEEP}) return ${listed};`;
    return call(
      module.define(
        "rate",
        [],
        sleeps,
        body,
        js`if (!(${IS_RATE})) return ${fallBack}();`,
        assign(mode, DRAWING),
        "return rate;",
      ),
    );
  };

  const steadyRate = (): Js => {
    const product = js`${total} * ${scope.value(scale)}`;
    if (!clocks.mayBeBad) return onWake === undefined ? product : js`(${mode} === ${ASLEEP} ? ${listed} : ${product})`;
    const weigh = (name: string, term: TermCode) => [
      `let ${name} = 0;`,
      when(js`${term.total} !== 0`, scope.attempt(name, term.scale, term.total)),
    ];
    const add = (term: TermCode, i: number) =>
      block("", weigh("share", term), assign(shares[i], "share"), "rate += share >= 0 ? share : NaN;");
    return checked(terms.length === 1 ? weigh("rate", terms[0]) : ["let rate = 0;", terms.map(add)]);
  };

  /** For a rate that follows time: its bound, the end of the bound's window, and statements that return unless a candidate is kept. */
  const thinnedRate = () => {
    const window = module.structure("window", () => new ThinningWindow());
    /** The `signs` for which the window is open, or 0 if it is not. */
    const [open, misses] = [module.int(), module.int()];
    const hazard = module.call(withSign, timeFunction(scope, scale), signs);
    const reopen = [assign(open, 0), stale];
    // The fault is the rule's only if it has a match, and enumerating names one.
    const blame = js`if (${call(enumerator(clocks.rate, false), Infinity, Infinity)} > 0 || ${enumerate(Infinity)} > 0) throw error;`;
    const bound = [
      js`const weight = ${checked([assign(signs, 1), js`const rate = ${total};`])};`,
      js`if (weight === 0) { ${open} = 0; return 0; }`,
      when(
        js`${open} !== ${signs}`,
        block("try", js`${window}.open(${hazard}, ${now}, 2 * ${window}.width, weight);`),
        block("catch (error)", blame, "return 0;"),
        assign(open, signs),
        assign(misses, 0),
      ),
      js`return weight * ${window}.bound;`,
    ];
    onChange(onBoundChange, reopen);
    const miss = [
      js`${tallied(index, "nulls")}++;`,
      when(js`!(${IS_RATE}) || ++${misses} === ${MISSES}`, reopen),
      "return;",
    ];
    return {
      rate: call(module.define("bound", [], channels.wakeups.invalidate(index), emitter.guard(subject, [], bound))),
      wakeup: { next: js`(${open} === 0 ? Infinity : ${window}.end)`, fire: reopen },
      thin: [
        "let rate = 0;",
        scope.attempt("rate", scale),
        js`if (${open} !== 1) rate = ${open} === 2 ? -rate : -Math.abs(rate);`,
        when(js`!(R.uniform() * ${window}.bound < rate && rate < Infinity)`, miss),
        assign(misses, 0),
      ],
    };
  };

  const draw = ({ draw, residual }: TermCode): Code => {
    if (residual.length === 0) return [draw, fire];
    const sleep = when("sum >= 0", assign(listed, "sum"), assign(mode, ASLEEP), assign(streak, 0), stale);
    const miss = [
      js`${tallied(index, "nulls")}++;`,
      when(
        js`++${streak} >= ${STREAK} && Number.isInteger(Math.log2(${streak}))`,
        js`const sum = ${enumerate(Infinity, js`8 * ${streak}`)};`,
        sleep,
      ),
      "return;",
    ];
    return [
      draw,
      emitter.guard(subject, rule.firing.roots, when(js`!(${allOf(scope, residual)})`, miss)),
      assign(streak, 0),
      fire,
    ];
  };

  const thinned = onBoundChange === undefined ? undefined : thinnedRate();
  const rate = thinned?.rate ?? steadyRate();
  onChange(onWake, when(js`${mode} !== ${DRAWING}`, assign(mode, DRAWING), stale));
  onChange(onRateChange, stale);
  const upTo = (i: number) => join(shares.slice(0, i + 1), " + ");
  const ring = module.define(
    "ring",
    [],
    charge(emitter, index),
    thinned?.thin,
    clocks.join && when(js`${mode} !== ${DRAWING}`, js`${enumerate(js`R.uniform() * ${listed}`)};`, "return;"),
    terms.length === 1
      ? draw(terms[0])
      : [
          js`const u = R.uniform() * (${upTo(terms.length)});`,
          firstOf(terms.map((term, i) => [js`u < ${upTo(i)}`, draw(term)])),
        ],
  );

  const shareOf = (term: TermCode, weight: Js) =>
    js`shares.push({ match: ${emitter.birthsOf(rule.atoms.slice(0, rule.basis))}, share: ${weight} * ${scope.value(term.scale)}, entire: ${scope.value(clocks.rate)} });`;
  const walks =
    inspection &&
    terms.map((term) =>
      block(
        "",
        term.each((weight) =>
          when(
            allOf(scope, [...inspection.gates, ...term.residual]),
            scope.defineAll(inspection.paths),
            shareOf(term, weight),
          ),
        ),
      ),
    );
  const isCount =
    terms.length === 1 &&
    clocks.local.kind === "constant" &&
    !contains(scale, (e) => e.kind === "apply" && e.op === "if");
  return {
    hooks: terms.flatMap(({ hooks }) => hooks ?? []),
    rate: { next: rate, fire: run(ring) },
    wakeup: thinned?.wakeup,
    each: walks && [
      "const shares = [];",
      emitter.guard(subject, [], walks),
      js`${module.call(addShares, "shares", "visit")};`,
    ],
    totalRate: thinned ? undefined : rate,
    count: isCount ? total : undefined,
  };
}
