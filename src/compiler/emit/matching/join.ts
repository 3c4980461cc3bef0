// The two ways to run a join: nested loops over all its matches, and rejection sampling of one.
import { effects } from "../../../model/effects.ts";
import type { Expr } from "../../../model/model.ts";
import { branches, type Join, type JoinStep } from "../../plan/matching/join-plan.ts";
import { backOf, type GridPlan, gridAt, targetOf } from "../../plan/storage/storage.ts";
import { LONG_LOOP } from "../../tally.ts";
import { component, componentNode } from "../components.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { and, block, type Code, define, type Js, js, type Name, uses, when } from "../js/code.ts";
import { eachAround, gridOf, inThreeAxes } from "../storage/nearby.ts";
import { hop, rowOf } from "../storage/rows.ts";
import { drawFrom, memberOf, totalOf } from "../storage/structures.ts";
import { Projections } from "./projections.ts";
import { separationOf } from "./separation.ts";

/** Writes lowered expressions, as JavaScript values and as the numbers that are stored. */
export interface ExpressionWriter {
  readonly emitter: Emitter;
  value(expr: Expr): Js;
  number(expr: Expr): Js;
  /** Whether a slot holds a part. */
  isPart(table: number, slot: Js): Js;
  projecting(projections: Projections): this;
  /** With names for some offsets and distances, by their signatures. */
  knowing(names: Iterable<readonly [string, Name]>): this;
}

export const allOf = (scope: ExpressionWriter, conditions: readonly Expr[]): Js =>
  and(conditions.map((c) => scope.value(c)));

type Body<Scope> = Code | ((scope: Scope) => Code);

/** How the candidates of one step are gone through, and how one is drawn. Each runs `body` with the step's atom named. */
interface Candidates {
  /** `measure` is first given the length of the loop, if there is one. */
  each(body: Code, measure?: (length: Js) => Code): Code;
  /** `among` is given their number and the code that draws one, unless there is at most one. Only a drawable join needs it. */
  draw?(body: Code, among: (count: Js, draw: (count: Js) => Code) => Code): Code;
}

/** A search by distance also defines `limit`, above which no squared distance can match. */
function candidatesOf(
  scope: ExpressionWriter,
  projections: Projections,
  { atom, access }: JoinStep,
  limit: Name,
): Candidates {
  const { emitter } = scope;
  const { plan, module } = emitter;
  const part = nameOf(atom);
  const i = module.fresh("i");
  switch (access.kind) {
    case "scan": {
      const ifPart = (body: Code) => when(scope.isPart(atom.object, part), body);
      return {
        each: (body, measure) => [
          measure?.(js`${emitter.table(atom.object)}.top`),
          emitter.eachSlot(atom.object, part, ifPart(body)),
        ],
        draw: (body, among) =>
          among(js`${emitter.table(atom.object)}.top`, (n) => [js`const ${part} = 1 + R.below(${n});`, ifPart(body)]),
      };
    }
    case "view": {
      const view = emitter.view(access.view);
      const total = totalOf(emitter, view);
      return {
        each: (body, measure) => [
          measure?.(total),
          block(js`for (let ${i} = ${total}; ${i} > 0; ${i}--)`, define(part, memberOf(emitter, view, i)), body),
        ],
        draw: (body, among) => among(total, () => [define(part, drawFrom(emitter, view)), body]),
      };
    }
    case "near": {
      const grid = gridAt(plan, access.via) as GridPlan;
      const held = gridOf(emitter, grid);
      const point = inThreeAxes(access.at.map((each) => scope.value(each)));
      const ball = { point, radius: scope.value(access.radius), inBlock: access.inBlock };
      return {
        each: (body, measure) =>
          eachAround(emitter, grid, ball, part, body, [
            define(limit, js`${held}.limit()`),
            measure?.(js`${held}.candidates()`),
          ]),
      };
    }
    case "component": {
      const nodes = component(emitter, access.through, componentNode(emitter, access.from, scope.value(access.from)));
      const own = (body: Code) => [
        js`const ${part} = (${i} - ${atom.object}) / ${plan.schema.objects.length};`,
        when(js`Number.isInteger(${part})`, body),
      ];
      const found = module.fresh("found");
      return {
        each: (body, measure) =>
          block(
            "",
            define(found, nodes),
            measure?.(js`${found}.size`),
            block(js`for (const ${i} of ${found})`, own(body)),
          ),
      };
    }
    case "hop":
    case "lookup": {
      const via = access.kind === "hop" ? access.via : backOf(plan, access.key);
      const from =
        access.kind === "hop"
          ? scope.value(access.from)
          : emitter.find(
              targetOf(plan, access.key),
              access.values.map((each) => scope.number(each)),
            );
      const each: Candidates["each"] = (body, measure) =>
        hop(emitter, via, from, part, body, projections.of(atom.id), measure);
      const draw: Candidates["draw"] = (body, among) => {
        const row = rowOf(emitter, via, from, part, body, projections.of(atom.id));
        return [js`const ${row.names};`, among(row.size, (n) => [js`const ${i} = R.below(${n});`, row.visit(i)])];
      };
      return { each, draw: branches(plan, access) ? draw : (body) => each(body) };
    }
  }
}

/** Nests the steps from the inside out, so that each knows which links of its atom are read further in. */
function nest<Scope extends ExpressionWriter>(
  outer: Scope,
  { steps, after }: Join,
  body: Body<Scope>,
  tick: Code,
  level: (candidates: Candidates, body: Code, index: number) => Code,
): Code {
  const projections = new Projections(outer.emitter, steps);
  const plain = outer.projecting(projections);
  const separations = steps.map(({ access }) =>
    access.kind === "near"
      ? separationOf(outer.emitter.module, access.between, (expr) => plain.value(expr))
      : undefined,
  );
  const scope = plain.knowing(separations.flatMap((each) => each?.names ?? []));
  return steps.reduceRight(
    (inner, step, index) => {
      const limit = outer.emitter.module.fresh("limit");
      const tested = when(allOf(scope, step.conditions), inner);
      const searches = step.conditions.some((condition) => effects(condition).searches);
      const visited = [tick, outer.emitter.visit, separations[index]?.within(limit, tested, searches) ?? tested];
      return level(candidatesOf(scope, projections, step, limit), visited, index);
    },
    when(allOf(scope, after), typeof body === "function" ? body(scope) : body),
  );
}

/** Runs `body` for each match. `tick` runs for each part that is visited. */
export function eachMatch<Scope extends ExpressionWriter>(
  scope: Scope,
  join: Join,
  body: Body<Scope>,
  tick?: Code,
): Code {
  const { emitter } = scope;
  const { rule, cause = "search", steps, stopsEarly } = join;
  const looked = emitter.module.fresh("looked");
  const loops = nest(scope, join, body, tick, (candidates, inner, index) => {
    const { atom, access } = steps[index];
    if (!stopsEarly) return candidates.each(inner, (length) => emitter.countLoop(rule, cause, atom.object, length));
    return candidates.each([
      branches(emitter.plan, access) && emitter.countEach(rule, cause, atom.object, looked),
      inner,
    ]);
  });
  return when(allOf(scope, join.before), uses(loops, looked) && js`let ${looked} = 0;`, loops);
}

/** For a join that `isCertain`: draws a match and runs `found`, unless there is none. */
export function drawOnce<Scope extends ExpressionWriter>(scope: Scope, join: Join, found: Body<Scope>): Code {
  const size = scope.emitter.module.fresh("size");
  return nest(scope, join, found, [], (candidates, inner) =>
    candidates.draw?.(inner, (count, draw) => [define(size, count), when(js`${size} > 0`, draw(size))]),
  );
}

/**
 * Draws each root on its own and runs `found` if they match, which must leave the loop. It gives up after as many
 * rejections as would pay for enumerating, or after 32 if `weighted`. It is uniform only if `isDrawable(join)`.
 */
export function tryDraws<Scope extends ExpressionWriter>(
  scope: Scope,
  join: Join,
  found: Body<Scope>,
  weighted = false,
): Code {
  const { module, plan } = scope.emitter;
  const [tries, most] = ["tries", "most"].map((stem) => module.fresh(stem));
  const last = join.steps.findLastIndex(({ access }) => branches(plan, access));
  const draws = nest(scope, join, found, [], (candidates, inner, index) =>
    candidates.draw?.(inner, (count, draw) => {
      const size = module.fresh("size");
      // Enumerating goes through all of a later root for each hit on this one, so a hit here must hardly ever be missed.
      const worth = index < last ? js`16 * ${size}` : js`${size} >> 1`;
      return [
        define(size, count),
        js`if (!(${size} > 0)) break;`,
        !weighted && js`if (${worth} > ${most}) ${most} = ${worth};`,
        draw(size),
      ];
    }),
  );
  const head = js`for (let ${tries} = 0, ${most} = ${weighted ? 32 : 4}; ${tries} < ${most}; ${tries}++)`;
  // The draws are counted as they go, since any of them may be the last.
  const count =
    !weighted && last >= 0 && scope.emitter.countWork(join.rule, "search", join.steps[last].atom.object, LONG_LOOP);
  return when(
    allOf(scope, join.before),
    block(head, when(js`(${tries} & ${LONG_LOOP - 1}) === ${LONG_LOOP - 1}`, count), draws),
  );
}
