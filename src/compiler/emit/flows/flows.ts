// The code of a system of flows: their terms and the quantities that they change, joined to an integrator.

import { readsClock } from "../../../model/expressions.ts";
import { FlowSystem, type Trouble } from "../../../runtime/integrators/flow-system.ts";
import { Integrator } from "../../../runtime/integrators/index.ts";
import type { Table } from "../../../runtime/store.ts";
import { quantityOf, type Target } from "../../plan/flows/flows.ts";
import type { Context } from "../context.ts";
import { type Code, isEmpty, print } from "../js/code.ts";
import { emitTerms } from "./terms.ts";
import { diagnose } from "./trouble.ts";

/** The text of a `Quantity`. */
function emitQuantity({ g, writes }: Context, target: Target, rates: string, lists: readonly string[]): string {
  const { unit } = g;
  const ref = target.kind === "field" ? { table: target.object, field: target.field } : target.index;
  const column = typeof ref === "number" ? "V" : g.column(ref);
  const plain = `${column}[slot] = value;`;
  const set = typeof ref === "number" ? plain : writes.set(ref, "slot", "value");
  const note = typeof ref === "number" ? writes.noteVar(ref, "was") : writes.noteWritten(ref, "slot", "was");
  const write =
    isEmpty(note) && print(set) === plain
      ? "undefined"
      : unit.define(unit.fresh("flowed"), ["slot", "value"], `const was = ${column}[slot];`, set, note);
  return `{ column: () => ${column}, rates: () => ${rates}, targets: [${lists.join(", ")}], write: ${write} }`;
}

/** Statements that advance these flows over the step from `from` to the present. */
export function emitFlows(context: Context, members: readonly number[]): Code {
  if (members.length === 0) return [];
  const { model, g } = context;
  const { unit } = g;
  const flows = members.map((flow) => model.flows[flow]);
  const changes = flows.flatMap((flow) => flow.changes);
  const byQuantity = new Map(changes.map(({ target }) => [quantityOf(target), target]));
  const ratesFor = (target: Target) =>
    target.kind === "var"
      ? unit.bind("rates", "new Float64Array(V.length)")
      : unit.bind("rates", `new Float64Array(M.tables[${target.object}].capacity)`, target.object);
  const rates = new Map([...byQuantity].map(([key, target]) => [key, ratesFor(target)]));
  const emitted = flows.map((flow) => emitTerms(context, flow, rates));
  const targets = emitted.flatMap((flow) => flow.targets);
  const quantities = [...byQuantity].map(([key, target]) => {
    const lists = targets.filter((each) => quantityOf(each.target) === key).map(({ list }) => list);
    return emitQuantity(context, target, rates.get(key) as string, lists);
  });
  const warning = (tables: readonly Table[], trouble: Trouble, from: number) => {
    const target = [...byQuantity.values()][trouble.quantity];
    const birth = target.kind === "field" ? tables[target.object].births[trouble.slot] : 0;
    return diagnose(model, flows[trouble.flow], target, birth, trouble, from);
  };
  const wiring = [
    `flows: [${emitted.map(({ terms }) => terms).join(", ")}]`,
    `quantities: [${quantities.join(", ")}]`,
    `readsTime: ${changes.some(({ by }) => readsClock(by))}`,
    `moveTo: (time) => { ${g.now} = time; }`,
    `report: (trouble, from) => H.warn(${unit.constant(warning)}(M.tables, trouble, from))`,
  ];
  const integrator = unit.structure(
    "integrator",
    () => new Integrator(model.schedule.integrator === "euler" ? "euler" : "adaptive"),
  );
  const system = unit.bind("flows", `new ${unit.constant(FlowSystem)}({ ${wiring.join(", ")} }, ${integrator})`);
  return `${system}.advance(from, ${model.schedule.step}, ${g.now});`;
}
