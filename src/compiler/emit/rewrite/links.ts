import type { Claim, NewLink } from "../../plan/rewrite.ts";
import { backOf, type FieldRef, fieldAt, targetOf } from "../../plan/storage/storage.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { and, around, block, type Code, type Js, js, when } from "../js/code.ts";

import type { EvaluatedRewrite } from "./evaluation.ts";

/** Up to this many new targets of one unique link are compared in pairs, and more go through a set. */
const FEW_TAKERS = 4;

const hasRepeats = (items: number[]) => new Set(items).size < items.length;

export function uniqueFault(emitter: Emitter, { table, field }: FieldRef): Code {
  const { name, fields } = emitter.plan.schema.objects[table];
  return emitter.fault(
    `two parts of ${name} would point at one target through the unique link "${fields[field].name}"`,
  );
}

/** Runs `broken` if two parts would be left on one unique target. */
export function checkUnique(rewrite: EvaluatedRewrite, broken: (link: FieldRef) => Code): Code {
  const { emitter, plan } = rewrite;
  return plan.links.map(({ link }, i) => {
    const field = fieldAt(emitter.plan, link);
    const takers = plan.links.filter((other) => other.link === link);
    if (field.kind !== "stored" || !field.unique || takers[0] !== plan.links[i]) return [];
    const occupied = takers.map(
      (taker) =>
        taker.mayBeTaken && eachTarget(rewrite, taker, (target) => when(isHeld(rewrite, link, target), broken(link))),
    );
    if (!takers.some(({ by, index }) => by === "creation" && rewrite.creations[index].many)) {
      const clash = (a: NewLink, b: NewLink) =>
        eachTarget(rewrite, a, (x) => eachTarget(rewrite, b, (y) => when(js`${x} === ${y}`, broken(link))));
      if (takers.length <= FEW_TAKERS)
        return [occupied, takers.map((a, k) => takers.slice(0, k).map((b) => clash(a, b)))];
    }
    const gathered = takers.map((taker) => eachTarget(rewrite, taker, (target) => js`taken.push(${target});`));
    return [
      occupied,
      block("", "const taken = [];", gathered, when(emitter.module.call(hasRepeats, "taken"), broken(link))),
    ];
  });
}

/** Runs `body` with the slot of each existing part that is claimed, or 0 for a var. */
export function eachClaimed(rewrite: EvaluatedRewrite, { on, index }: Claim, body: (slot: Js) => Code): Code {
  if (on === "link") return eachTarget(rewrite, rewrite.plan.links[index], (slot) => when(js`${slot} > 0`, body(slot)));
  return body(on === "write" ? rewrite.writes[index].part : nameOf({ id: index }));
}

/** Whether a part that is there now points at a target through a unique link, and will go on doing so. */
function isHeld(rewrite: EvaluatedRewrite, link: FieldRef, target: Js): Js {
  const { emitter, plan } = rewrite;
  const inverse = backOf(emitter.plan, link);
  const moved = plan.links.flatMap((each) =>
    each.link === link && each.by === "write" ? rewrite.writes[each.index].part : [],
  );
  return and([
    js`${target} > 0`,
    js`${emitter.read(inverse, target)} !== 0`,
    ...[...rewrite.deletedFrom(link.table), ...moved].map((part) => js`${emitter.follow(inverse, target)} !== ${part}`),
  ]);
}

/** Runs `visit` with each target as it will be after the merges. */
function eachTarget(rewrite: EvaluatedRewrite, { link, by, index }: NewLink, visit: (target: Js) => Code): Code {
  if (by === "merge")
    return when(isHeld(rewrite, link, rewrite.merges[index].from.code), visit(rewrite.merges[index].into.code));
  const merges = rewrite.merges.filter(
    (_, i) => rewrite.plan.merges[i].from.object === targetOf(rewrite.emitter.plan, link),
  );
  const body = (target: Js) =>
    visit(merges.reduce((rest, { from, into }) => js`(${target} === ${from.code} ? ${into.code} : ${rest})`, target));
  if (by === "write")
    return when(rewrite.survives(link, rewrite.writes[index].part), body(rewrite.writes[index].value.code));
  const { values, many } = rewrite.creations[index];
  return many
    ? around(js`for (let i = 0; i < ${many.count}; i++)`, body(values[link.field].code))
    : body(values[link.field].code);
}
