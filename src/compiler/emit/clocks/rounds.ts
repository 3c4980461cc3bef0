// The code of rounds: each firing is prepared on the state at the start, and those that are accepted commit together.

import { atomRef } from "../../../model/expressions.ts";
import { Round, type RoundRule } from "../../../runtime/scheduling/round.ts";
import { Contention } from "../../plan/clocks/contention.ts";
import type { Basics } from "../../plan/clocks/plan.ts";
import { placeOf } from "../../tally.ts";
import { type Context, charge, namesOf, subjectOf } from "../context.ts";
import { batchOf, type Effect } from "../effect.ts";
import { nameOf } from "../emitter.ts";
import { around, block, type Code, dispatch, isEmpty, mentions } from "../js/code.ts";
import { defineAttempt } from "./firing.ts";

export class Rounds {
  private readonly context: Context;
  private readonly round: string;
  private readonly shapes: RoundRule[];
  private readonly resources = new Map<string, number>();
  private readonly commits = new Map<number, Code>();
  private readonly deletions = new Map<number, Code>();
  private usesBatch = false;

  constructor(context: Context) {
    const { model, g } = context;
    this.context = context;
    this.shapes = model.rules.map(() => ({ width: 0, births: 0, claims: false, creates: false }));
    this.round = g.unit.structure("round", () => new Round(model.schedule.conflict, this.shapes, this.resources.size));
  }

  /** A statement that adds a firing to the round, once its clock's roots are named. */
  prepare(plan: Basics): string {
    const name = `prepare${plan.index}`;
    this.context.g.unit.once(name, () => this.define(plan, name));
    return `${name}(${namesOf(plan.rooted.roots).join(", ")});`;
  }

  /** Defines `commitRound`. `settle` must follow a call. */
  finish(): void {
    const { g, model } = this.context;
    const { round } = this;
    const stride = placeOf(1, "conflict") - placeOf(0, "conflict");
    const lose = g.unit.define(
      "lose",
      ["rule", "data", "at", "clash"],
      `T[${placeOf(0, "conflict")} + ${stride} * rule]++;`,
      "if (clash >= 0) H.clashed(rule, clash);",
      g.logs &&
        `H.rejected(rule, "conflict", Array.from(data.subarray(at, at + ${g.unit.constant(this.shapes)}[rule].births)));`,
    );
    g.unit.define(
      "commitRound",
      [],
      model.schedule.streams === "per_agent" && "H.selectShared();",
      `${round}.resolve(R, ${lose});`,
      [this.commits, this.deletions].map((byRule) =>
        around(`for (let i = 0; i < ${round}.active.size; i++)`, dispatch(`${round}.active.items[i]`, byRule)),
      ),
      `${round}.clear();`,
      this.usesBatch && `${batchOf(g)}.size = 0;`,
    );
  }

  private define(plan: Basics, name: string): void {
    const { context, round } = this;
    const { g, model } = context;
    const { rule, index } = plan;
    const { atoms } = rule.pattern;
    const { conflict } = model.schedule;
    const creates = rule.creations.length > 0;
    const records = g.unit.bind("records", `${round}.records[${index}]`);
    // The first atom is the agent, which a conflict names.
    const ordered = g.logs || creates || conflict === "first" ? atoms : atoms.slice(0, 1);
    const priority = conflict === "priority" ? rule.priority : undefined;

    const wants = [...ordered.map(atomRef), ...(priority ? [priority] : [])];
    defineAttempt(context, plan, name, wants, ({ effect, scope, fired }) => {
      const claimed = this.claims(plan, effect);
      const claims = !isEmpty(claimed);
      const births = (g.logs || creates || claims ? ordered : []).map(
        (atom) => `${g.births(atom.object)}[${nameOf(atom)}]`,
      );
      const header = claims ? [...births, priority ? "priority" : "0"] : births;
      const record = [...header, ...effect.locals.map((local) => local.name)];
      const width = Math.max(1, record.length);
      this.shapes[index] = { width, births: births.length, claims, creates };
      this.usesBatch ||= effect.usesBatch;

      const eachFiring = (verb: string, body: Code) => {
        const locals = effect.locals.map(
          (local, i) =>
            mentions(body, local.name) &&
            `const ${local.name} = data[at + ${header.length + i}]${local.whole ? " | 0" : ""};`,
        );
        const head = `for (let at = 0, { items: data, size: end } = ${records}; at < end; at += ${width})`;
        return `${g.unit.define(`${verb}${index}`, [], charge(context, index), block(head, locals, body))}();`;
      };
      const commit = [
        g.logs && "const born = [];",
        g.guard(subjectOf(rule), [], () => effect.commit(true, g.logs).code),
        fired(`Array.from(data.subarray(at, at + ${births.length}))`),
      ];
      this.commits.set(index, eachFiring("commit", commit));
      if (effect.gone.length > 0) this.deletions.set(index, eachFiring("delete", this.remove(effect)));
      return [
        priority && [
          `const priority = ${scope.stated(priority)};`,
          block("if (priority !== priority)", g.fault("its priority is NaN")),
        ],
        `const at = ${records}.claim(${width}), data = ${records}.items;`,
        `if (at === 0) ${round}.active.push(${index});`,
        record.map((value, i) => `data[at + ${i}] = ${value};`),
        claims && [`const firing = ${round}.contend(${index}, at);`, claimed],
      ];
    });
  }

  /** A part may have gone by now, in another's cascade. */
  private remove({ gone }: Effect): Code {
    const { g, writes } = this.context;
    return gone.map(({ table, part }) =>
      block(
        `if (${g.alive(table, part)})`,
        writes.remove(table, part, false),
        writes.noteExistence(table, part, false),
        g.layout.changes.cascading.has(table) && writes.cascade(table, part, false),
      ),
    );
  }

  private claims(plan: Basics, effect: Effect): Code {
    const { layout } = this.context.g;
    const contention = layout.once("contention", () => new Contention(layout));
    let ordinal = 0;
    return effect.eachClaim((claim) => {
      const { resource, slot, shared } = claim;
      if (!contention.note(plan, ordinal++, claim)) return [];
      if (!this.resources.has(resource)) this.resources.set(resource, this.resources.size);
      return `${this.round}.claims.add(firing, ${this.resources.get(resource)}, ${slot}, ${shared ? 0 : 1});`;
    });
  }
}
