// What a program can change. All else is constant, and needs no trigger and no room to grow.
import { links, linksInto } from "../../../algebra/csets/schema.ts";
import { copiedBy, mergesOf } from "../../../model/cloning.ts";
import { objectOf } from "../../../model/expressions.ts";
import type { Assignment, Builder, Creation, Model } from "../../../model/model.ts";
import { statementsIn } from "../../../model/statements.ts";

export interface Changes {
  readonly created: ReadonlySet<number>;
  /** Also what `init` deletes, since that leaves gaps among the slots. */
  readonly deleted: ReadonlySet<number>;
  /** Objects whose deletion may take other parts with it. */
  readonly cascading: ReadonlySet<number>;
  readonly merged: ReadonlySet<number>;
  /** As "object field", and the objects of those. */
  readonly written: ReadonlySet<string>;
  readonly writtenObjects: ReadonlySet<number>;
  /** The links, as "object field", through which one firing or statement may both free a target and take it. */
  readonly handedOver: ReadonlySet<string>;
  /** The objects that blocks create or write. A block is one step, however many statements it has. */
  readonly inBlocks: ReadonlySet<number>;
}

export function builtObjects(builder: Builder): number[] {
  if ("graph" in builder) return [builder.graph.vertex, builder.graph.edge];
  return [builder.object, ...("targets" in builder ? builder.targets : [])];
}

export function changesOf(model: Model, stage: "setup" | "dynamics", withBuilders = true): Changes {
  const created = new Set<number>();
  const deleted = new Set<number>();
  const cascading = new Set<number>();
  const merged = new Set<number>();
  const written = new Set<string>();
  const writtenObjects = new Set<number>();
  const writeField = (object: number, field: number) => {
    written.add(`${object} ${field}`);
    writtenObjects.add(object);
  };
  const create = (creations: readonly Creation[]) => {
    for (const { atom } of creations) created.add(atom.object);
  };
  const write = (changed: readonly Pick<Assignment, "target">[]) => {
    for (const { target } of changed) if (target.kind === "field") writeField(target.object, target.field);
  };
  const handedOver = new Set<string>();
  const handOver = (assignments: readonly Assignment[], made: readonly number[] = [], gone: readonly number[] = []) => {
    for (const { object, field } of links(model.schema)) {
      const sets = assignments.filter(
        ({ target }) => target.kind === "field" && target.object === object && target.field === field,
      ).length;
      const [takes, frees] = [made, gone].map((objects) => objects.includes(object));
      if (sets > 1 || Number(sets > 0) + Number(takes) + Number(frees) > 1) handedOver.add(`${object} ${field}`);
    }
  };
  const remove = (object: number, cascade: boolean) => {
    deleted.add(object);
    if (!cascade || cascading.has(object)) return;
    cascading.add(object);
    for (const link of linksInto(model.schema, object)) remove(link.object, true);
  };

  for (const { kind, body } of model.blocks) {
    for (const statement of statementsIn(body)) {
      if (statement.kind === "delete") remove(objectOf(statement.part), statement.cascade);
      if ((kind === "init") !== (stage === "setup")) continue;
      if (statement.kind === "create") create(statement.creations);
      if (statement.kind === "set") {
        write(statement.assignments);
        handOver(statement.assignments);
      }
      if (statement.kind !== "build" || !withBuilders) continue;
      for (const object of builtObjects(statement.builder)) {
        created.add(object);
        for (const field of model.schema.objects[object].fields.keys()) writeField(object, field);
      }
    }
  }
  const inBlocks = new Set([...created, ...writtenObjects]);
  if (stage === "dynamics") {
    for (const rule of model.rules) {
      write(rule.assignments);
      const gone = rule.pattern.atoms.filter(({ id }) => rule.deleted.includes(id));
      const made = [...rule.creations.map(({ atom }) => atom.object), ...copiedBy(model.schema, rule)];
      const merging = mergesOf(rule).map(({ from }) => from.object);
      handOver(rule.assignments, made, [...gone.map(({ object }) => object), ...merging]);
      for (const object of made) created.add(object);
      for (const object of merging) {
        merged.add(object);
        remove(object, false);
        for (const link of linksInto(model.schema, object)) writeField(link.object, link.field);
      }
      for (const { object } of gone) remove(object, rule.dangling === "cascade");
    }
    for (const flow of model.flows) write(flow.changes);
    for (const block of model.blocks) {
      if (block.kind !== "contacts") continue;
      created.add(block.contacts.graph.edge);
      inBlocks.add(block.contacts.graph.edge);
      remove(block.contacts.graph.edge, true);
    }
  }
  return { created, deleted, cascading, merged, written, writtenObjects, handedOver, inBlocks };
}

/** The objects whose parts nothing changes but the builders of `init`, such as the edges of a lattice. */
export function onlyBuilt(model: Model): number[] {
  const stages = [changesOf(model, "setup", false), changesOf(model, "dynamics")];
  const changes = (object: number, { created, deleted, writtenObjects }: Changes) =>
    created.has(object) || deleted.has(object) || writtenObjects.has(object);
  return [...model.schema.objects.keys()].filter((object) => !stages.some((stage) => changes(object, stage)));
}
