// The sampler of a rule whose matches race as one channel. A draw that fails a condition across its roots is a null
// event. After 64 of those in a row, rejection sampling falls back to enumerating the matches, and the rule sleeps on
// their exact total until something that it reads changes. A factor that fails, or signs that could make a rate
// negative, are settled by enumerating too, since that is an error only if a real match has such a rate.
import { contains } from "../../../model/expressions.ts";
import { checkedRate } from "../../../runtime/scheduling/thinning.ts";
import type { DirectMethod } from "../../plan/clocks/direct-method.ts";
import type { Join } from "../../plan/matching/join-plan.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, call, firstOf, type Js, join, js, named, run, when } from "../js/code.ts";
import { allOf, eachMatch } from "../matching/join.ts";
import { addShares, scaleOf, type TermCode, termCode } from "./candidates.ts";
import { fireAlone } from "./firing.ts";
import { charge, type Sampler, type SamplerContext } from "./sampler.ts";
import { thinningOf } from "./thinning.ts";

const [DRAWING, ASLEEP, ENUMERATING] = [0, 1, 2];
/** The first streak of null events after which enumerating is tried, with a budget in proportion. */
const STREAK = 64;

export function directSampler(context: SamplerContext, rule: RulePlan, clocks: DirectMethod): Sampler {
  const { emitter, channels } = context;
  const { module } = emitter;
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
  const onChange = (watcher: number | undefined, ...body: Code[]) =>
    watcher !== undefined && module.define(named("recheck", watcher), [], body);
  const wake = when(js`${mode} !== ${DRAWING}`, assign(mode, DRAWING), stale);
  const thinning = clocks.thinned ? thinningOf(context, rule, clocks, terms) : undefined;
  const countNull = js`${tallied(index, "nulls")}++;`;

  /** Sums the rates of the matches, or gives -1 when `budget` runs out. It fires the one at which the sum passes `u`. */
  const enumerate = (u: Js, budget: Js = Infinity) => {
    const body = () => {
      const add = js`sum += ${module.call(checkedRate, scope.value(clocks.rate))};`;
      const found = [emitter.guard(subject, rule.firing.roots, add), when("sum > u", fire, "return sum;")];
      const loops = eachMatch(scope, clocks.join as Join, found, "if (--budget < 0) return -1;");
      return ["let sum = 0;", emitter.guard(subject, [], loops), "return sum;"];
    };
    return call(module.shared(named("enumerate", index), ["u", "budget"], body), u, budget);
  };
  /** Statements that stop drawing, given the matches' present total. One that follows time is replaced by its bound. */
  const sleep = (sum: Js) => [assign(listed, thinning?.boundOfAll() ?? sum), assign(mode, ASLEEP)];

  const totalRate = (): Js => {
    const product = js`${total} * ${scope.value(scale)}`;
    if (!clocks.mayBeBad) return onWake === undefined ? product : js`(${mode} === ${ASLEEP} ? ${listed} : ${product})`;
    const weigh = (name: string, term: TermCode) => {
      const bound = thinning?.boundOfScale(term);
      const scaled = [
        bound ? assign(name, bound) : scope.attempt(name, term.scale),
        js`${name} = ${term.total} * ${scaleOf(scope, term, name)};`,
      ];
      return [`let ${name} = 0;`, when(js`${term.total} !== 0`, scaled)];
    };
    const add = (term: TermCode, i: number) =>
      block("", weigh("share", term), assign(shares[i], "share"), "rate += share >= 0 ? share : NaN;");
    // What seldom runs is kept out, so that the rest is small enough to be inlined in the event loop.
    const fallBack = module.define(
      "fallBack",
      [],
      thinning ? sleep("") : [assign(mode, ENUMERATING), assign(listed, enumerate(Infinity))],
      js`return ${listed};`,
    );
    const body = [
      thinning && channels.wakeups.invalidate(index),
      onWake !== undefined && js`if (${mode} === ${ASLEEP}) return ${listed};`,
      terms.length === 1 ? weigh("rate", terms[0]) : ["let rate = 0;", terms.map(add)],
      js`if (!(rate >= 0 && rate < Infinity)) return ${fallBack}();`,
      assign(mode, DRAWING),
      "return rate;",
    ];
    return call(module.define("rate", [], body));
  };

  const draw = (term: TermCode): Code => {
    const { residual } = term;
    const miss = () => [
      countNull,
      when(
        js`++${streak} >= ${STREAK} && Number.isInteger(Math.log2(${streak}))`,
        js`const sum = ${enumerate(Infinity, js`8 * ${streak}`)};`,
        when("sum >= 0", sleep("sum"), assign(streak, 0), stale),
      ),
      "return;",
    ];
    return [
      thinning?.thinScale(term),
      term.draw,
      residual.length > 0 && [
        emitter.guard(subject, rule.firing.roots, when(js`!(${allOf(scope, residual)})`, miss())),
        assign(streak, 0),
      ],
      thinning?.thinRoots(term),
      fire,
    ];
  };

  const rate = totalRate();
  onChange(onWake, wake);
  onChange(onBoundChange, thinning?.closeScales);
  onChange(onRateChange, stale);
  const upTo = (i: number) => join(shares.slice(0, i + 1), " + ");
  const ring = module.define(
    "ring",
    [],
    charge(emitter, index),
    clocks.join &&
      when(
        js`${mode} !== ${DRAWING}`,
        js`const u = R.uniform() * ${listed};`,
        js`if (${enumerate("u")} <= u) ${countNull}`,
        "return;",
      ),
    terms.length === 1
      ? draw(terms[0])
      : [
          js`const u = R.uniform() * (${upTo(terms.length)});`,
          firstOf(terms.map((term, i) => [js`u < ${upTo(i)}`, draw(term)])),
        ],
  );

  const shareOf = (term: TermCode, weight: Js) => [
    "let scale = 0;",
    scope.attempt("scale", term.scale),
    js`const share = ${join([weight, scaleOf(scope, term, "scale"), ...(thinning?.sharesOf(term) ?? [])], " * ")};`,
    js`shares.push({ match: ${emitter.birthsOf(rule.atoms.slice(0, rule.basis))}, share, entire: ${scope.value(clocks.rate)} });`,
  ];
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
    wakeup: thinning?.wakeup(js`${mode} === ${ASLEEP}`, wake),
    each: walks && [
      "const shares = [];",
      emitter.guard(subject, [], walks),
      js`${module.call(addShares, "shares", "visit")};`,
    ],
    totalRate: thinning ? undefined : rate,
    count: isCount ? total : undefined,
  };
}
