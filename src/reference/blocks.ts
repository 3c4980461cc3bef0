// The statements of blocks, each seeing the effect of the last. Builders have no meaning here.
import { Fault, InputError } from "../model/errors.ts";
import type { Model, Statement } from "../model/model.ts";
import type { State } from "../model/state.ts";
import type { Random } from "../random/random.ts";
import {
  allocate,
  assignedWrites,
  breaksUnique,
  commit,
  dangling,
  type FiringEffect,
  howMany,
  initialWrites,
  NOTHING,
  refuseClashes,
} from "./effect.ts";
import { bind, type EvalScope, evaluate, matches, numeric, randomOf } from "./evaluate.ts";
import { emptyState, holds } from "./parts.ts";
import { shuffled } from "./round.ts";

export interface Progress extends EvalScope {
  /** Whether a `stop` has run. */
  readonly stopped?: boolean;
}

/** Runs statements in a scope of their own: the names that they bind end with them. */
export function execute(model: Model, body: readonly Statement[], outer: Progress): Progress {
  return { ...body.reduce((scope, statement) => perform(model, statement, scope), outer), bound: outer.bound };
}

/** The state after every `init`. */
export function initialise(model: Model, random: Random): Progress {
  const start: Progress = { state: emptyState(model), time: 0, random };
  return model.blocks.reduce((scope, { kind, body }) => (kind === "init" ? execute(model, body, scope) : scope), start);
}

function changed(model: Model, state: State, effect: FiringEffect): State {
  refuseClashes(effect);
  if (breaksUnique(state, effect)) throw new Fault("this would leave two parts on one unique target");
  return commit(model, state, effect);
}

function perform(model: Model, statement: Statement, scope: Progress): Progress {
  const { state } = scope;
  switch (statement.kind) {
    case "create": {
      // The single atoms are made together, as in a rule. Then each part of an `N of` sees those before it.
      const [parts, named] = allocate(statement.creations, scope);
      const counted = new Set(statement.creations.filter(({ count }) => count).map(({ atom }) => atom));
      const singles = parts.filter(({ atom }) => !counted.has(atom));
      const batches = [singles, ...parts.filter(({ atom }) => counted.has(atom)).map((part) => [part])];
      let now = state;
      for (const created of batches)
        now = changed(model, now, { ...NOTHING, created, writes: initialWrites(created, { ...named, state: now }) });
      return { ...scope, state: now, bound: named.bound };
    }
    case "set": {
      const effect = { ...NOTHING, writes: assignedWrites(statement.assignments, scope) };
      return { ...scope, state: changed(model, state, effect) };
    }
    case "let":
      return bind(scope, [statement.variable], [evaluate(statement.value, scope)]);
    case "delete": {
      const effect = { ...NOTHING, deleted: [numeric(statement.part, scope)] };
      if (!statement.cascade && dangling(state, effect).length > 0) throw new Fault("a link still points at this part");
      return { ...scope, state: commit(model, state, effect) };
    }
    case "for": {
      const { pattern, count, body } = statement;
      const all = matches(pattern, scope);
      const some = (n: number) =>
        pattern.atoms.length === 0 ? Array<number[]>(n).fill([]) : shuffled(all, randomOf(scope)).slice(0, n);
      const listed = count ? some(howMany(count, scope)) : all;
      return listed.reduce((now, match) => {
        if (!match.every((part, i) => holds(now.state, pattern.atoms[i].object, part))) return now;
        return { ...execute(model, body, bind(now, pattern.atoms, match)), bound: scope.bound };
      }, scope);
    }
    case "if":
      return execute(model, evaluate(statement.condition, scope) ? statement.yes : statement.no, scope);
    case "stop":
      return { ...scope, stopped: true };
    case "build":
      throw new InputError({
        place: statement.place,
        message: `the reference semantics does not run ${statement.builder.name}`,
        mend: "start it from the state of a simulation",
      });
  }
}
