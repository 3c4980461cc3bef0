import { wrap } from "../../../model/values/geometry.ts";
import { exactInt } from "../../../model/values/operators.ts";
import { refOf } from "../../plan/storage/storage.ts";
import { nameOf } from "../emitter.ts";
import { assign, block, type Code, define, type Js, js, when } from "../js/code.ts";
import { presentValue, writeValue } from "../storage/flowing.ts";
import { addMerge, mergeAll } from "../storage/merges.ts";

import { batchOf, type EvaluatedRewrite, type Operand } from "./evaluation.ts";

interface CommitOptions {
  /** Collects the triggers, for the caller to run after the deletions. Without it they are deferred to `settle`. */
  readonly inline?: Code[];
  /** Whether each new part's birth number and the index of its creation are pushed on `born`. */
  readonly logged?: boolean;
  /** The value that a round has chosen for a write to a var that only keeps a record. */
  readonly recorded?: (write: number) => Js | undefined;
}

/** The creations, writes and merges. The caller does the deletions, which come last in a round. */
export function commit(rewrite: EvaluatedRewrite, { inline, logged = false, recorded }: CommitOptions = {}): Code {
  const { emitter, store, plan } = rewrite;
  const { module } = emitter;
  const slots = rewrite.creations.map(({ many }) => (many ? 0 : module.fresh("made")));
  // Copies may link to each other, so all their slots are taken first.
  const copies = plan.copies && module.fresh("copies");
  const orCopy = (code: Js) =>
    copies ? js`${code} < 0 ? ${copies}[${-1 - rewrite.written} - ${code}] : ${code}` : code;
  const resolve = ({ code, mayBeNew }: Operand) =>
    mayBeNew
      ? js`(${slots.slice(0, rewrite.written).reduce((rest: Js, slot, i) => js`${code} === ${-1 - i} ? ${slot} : ${rest}`, orCopy(code))})`
      : code;
  const allocations = rewrite.creations.map(({ many }, i) => {
    const slot = store.allocate(plan.creations[i].atom.object);
    if (!many) return define(slots[i], slot);
    return copies && i >= rewrite.written && js`for (let i = 0; i < ${many.count}; i++) ${copies}.push(${slot});`;
  });
  const copy = module.fresh("copy");

  const creations = rewrite.creations.map(({ values, many }, i) => {
    const { object: table, id } = plan.creations[i].atom;
    // A clone that is merged away at once takes no unique target.
    const isUnset = (field: number) =>
      plan.merges.some(({ from }) => from.id === id) && emitter.plan.schema.objects[table].fields[field].unique;
    const make = (slot: Js) => [
      store.create(
        table,
        slot,
        values.map((value, field) => (isUnset(field) ? 0 : resolve(value))),
      ),
      logged && js`born.push(S.born, ${i < rewrite.written ? i : -1 - table});`,
    ];
    if (many)
      return block(
        js`for (let i = 0; i < ${many.count}; i++)`,
        define("made", copies && i >= rewrite.written ? js`${copies}[${copy}++]` : store.allocate(table)),
        make("made"),
        store.deferExistence(table, "made", true),
      );
    const known = new Map(
      values.flatMap(({ constant }, field) => (constant === undefined ? [] : [[field, constant] as const])),
    );
    inline?.push(store.triggers.existence(table, slots[i], true, known));
    return [make(slots[i]), !inline && store.deferExistence(table, slots[i], true)];
  });

  const writes = plan.writes.map(({ target, op, old: was }, i) => {
    const { part, value, length } = rewrite.writes[i];
    const old = module.fresh("old");
    const sum = js`${old} ${op[0]} ${value.code}`;
    const total = length
      ? module.call(wrap, sum, length)
      : target.type.kind === "int"
        ? module.call(exactInt, sum)
        : sum;
    const now = op === "=" ? resolve(value) : total;
    if (target.kind === "var") {
      inline?.push(store.varWritten(target.index, old));
      return [
        define(old, presentValue(emitter, target.index, target.index)),
        writeValue(emitter, target.index, target.index, recorded?.(i) ?? now),
        !inline && store.deferVar(target.index, old),
      ];
    }
    const ref = refOf(target);
    const known = { old: was, now: op === "=" ? value.constant : undefined };
    inline?.push(store.triggers.written(ref, part, old, known));
    return [
      define(old, was === undefined || !inline ? presentValue(emitter, ref, part) : emitter.encode(ref, was)),
      when(
        rewrite.survives(ref, part),
        store.set(ref, part, now, known),
        !inline && store.deferWritten(ref, part, old),
      ),
    ];
  });
  const merges = rewrite.merges.map(({ from, into }, i) =>
    addMerge(emitter, plan.merges[i].from.object, resolve(from), resolve(into)),
  );
  return [copies && js`const ${copies} = []; let ${copy} = 0;`, allocations, creations, writes, merges];
}

/** All of one firing on its own, with its triggers. */
export function commitAlone(rewrite: EvaluatedRewrite): Code {
  const { emitter, store, plan } = rewrite;
  const inline: Code[] = [];
  const code = commit(rewrite, { inline, logged: emitter.logs });
  const gone = plan.deletions.map(({ atom, known }) => {
    const table = atom.object;
    // Batches, cascades and writes to keys leave slots in the journal, and then a gap must wait for `settle`.
    const defers =
      rewrite.usesBatch ||
      plan.cascades ||
      plan.merges.length > 0 ||
      plan.writes.some(({ target }) => target.kind === "field" && target.object === table);
    return {
      table,
      part: nameOf(atom),
      known,
      closes: emitter.plan.tables[table].dense && rewrite.deletedFrom(table).length === 1 && !defers,
    };
  });
  return [
    code,
    gone.map(({ table, part, closes }) => [store.erase(table, part), !closes && store.gaps.open(table, part, false)]),
    plan.merges.length > 0 && mergeAll(store),
    plan.cascades && gone.map(({ table, part }) => store.cascade(table, part, false)),
    rewrite.usesBatch && assign(js`${batchOf(emitter)}.size`, 0),
    store.labels.update,
    gone.map(({ table, part, known }) => store.triggers.existence(table, part, false, new Map(known))),
    inline,
    gone.map(({ table, part, closes }) => closes && store.gaps.close(table, part)),
  ];
}
