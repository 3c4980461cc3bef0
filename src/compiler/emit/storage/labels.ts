// The code that keeps each part labelled with its component. All of it works on the part in `x`.
import { Components } from "../../../runtime/structures/components.ts";
import { backOf, type FieldRef, jointsOf, labelsOf, targetOf } from "../../plan/storage/storage.ts";
import { eachNeighbour, nodeAt, splitNode } from "../components.ts";
import type { Emitter } from "../emitter.ts";
import { type Code, dispatch, type Js, js } from "../js/code.ts";
import type { Triggers } from "../matching/triggers.ts";
import { hop } from "./rows.ts";

/** `rekey` points a key link at `key`, or with 0 at a new one. */
function emitComponents(emitter: Emitter, triggers: Triggers, rekey: (link: FieldRef) => Code, keys: number): Js {
  const { plan, module } = emitter;
  const labels = labelsOf(plan, keys);
  const members = labels.map((link) => backOf(plan, link));
  const byObject = (body: (link: FieldRef) => Code) => [
    splitNode(emitter),
    dispatch(
      "object",
      labels.map((link) => [link.table, body(link)]),
    ),
  ];
  const changed = (ref: FieldRef, part: Js) =>
    triggers.defer(`label ${ref.table} ${ref.field}`, part, 0, () => triggers.changed(ref, "x"));
  const add = (node: Js) => [emitter.visit, js`nodes.push(${node});`];
  // The lists of a search are short, so its steps are counted across them.
  const looked = module.int();
  const count = emitter.countEach(plan.tables[keys].reader, "relabelling", labels[0]?.table ?? keys, looked);
  const label = (link: FieldRef) => js`return ${emitter.alive(link.table, "x")} ? ${emitter.read(link, "x")} : 0;`;
  const functions: Record<string, [parameters: Js[], body: Code]> = {
    label: [["node"], byObject(label)],
    size: [["key"], ["let size = 0;", members.map((ref) => js`size += ${emitter.read(ref, "key")};`), "return size;"]],
    addMembers: [
      ["key", "nodes"],
      members.map((ref) => hop(emitter, ref, "key", "y", add(nodeAt(emitter, "y", targetOf(plan, ref))))),
    ],
    addNeighbours: [
      ["node", "nodes"],
      [count, eachNeighbour(emitter, plan.tables[keys].through ?? [], add)],
    ],
    relabel: [
      ["node", "key"],
      [count, byObject((link) => [rekey(link), changed(link, "x"), label(link)])],
    ],
    resized: [["key"], members.map((ref) => changed(ref, "key"))],
  };
  const wiring = Object.entries(functions).map(([name, code]) => js`${name}: ${module.define(name, ...code)}`);
  return module.bind("components", js`new ${module.constant(Components)}({ ${wiring} })`);
}

export class Labels {
  /** For each set of objects that join parts. */
  private readonly kept: { readonly joints: FieldRef[]; readonly components: Js }[];

  constructor(
    private readonly emitter: Emitter,
    triggers: Triggers,
    rekey: (link: FieldRef) => Code,
  ) {
    this.kept = emitter.plan.tables.flatMap(({ through }, keys) =>
      through
        ? { joints: jointsOf(emitter.plan, { through }), components: emitComponents(emitter, triggers, rekey, keys) }
        : [],
    );
  }

  /** After a part has come or a link of it has been set. */
  joined(table: number, field?: number): Code {
    return this.eachJoint(table, field, (components, [first, ...rest]) =>
      rest.map((end) => js`${components}.joined.push(${first}); ${components}.joined.push(${end});`),
    );
  }

  /** Before a part goes or a link of it is set. */
  cut(table: number, field?: number): Code {
    return this.eachJoint(table, field, (components, ends) => ends.map((end) => js`${components}.cut.push(${end});`));
  }

  /** It must come between a step's writes and the first recheck. */
  get update(): Code {
    return this.kept.map(({ components }) => js`${components}.update();`);
  }

  private eachJoint(table: number, field: number | undefined, body: (components: Js, ends: Js[]) => Code): Code {
    const { emitter } = this;
    return this.kept.map(({ joints, components }) => {
      const links = joints.filter((link) => link.table === table);
      const ends = links.map((link) => nodeAt(emitter, emitter.read(link, "x"), targetOf(emitter.plan, link)));
      return links.length > 1 && links.some((link) => link.field === (field ?? link.field)) && body(components, ends);
    });
  }
}
