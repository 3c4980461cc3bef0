// The code of a system of flows: their terms and the quantities that they change, joined to an integrator.
import { type Quantity, quantityOf } from "../../../model/effects.ts";
import { FlowSystem, type Trouble } from "../../../runtime/integrators/flow-system.ts";
import { Integrator } from "../../../runtime/integrators/index.ts";
import { diagnose } from "../../../runtime/integrators/trouble.ts";
import type { Table } from "../../../runtime/store.ts";
import type { FlowSystemPlan } from "../../plan/flows/flows.ts";
import type { ProgramPlan } from "../../plan/plan.ts";
import { refOf } from "../../plan/storage/storage.ts";
import { type Code, isEmpty, type Js, js } from "../js/code.ts";
import type { Writes } from "../storage/writes.ts";
import { emitTerms } from "./terms.ts";

/** A flowing value in the model's own terms. */
export function valueName(
  { schema, vars }: ProgramPlan,
  quantity: Quantity,
  tables: readonly Table[],
  slot: number,
): string {
  if (quantity.kind === "var") return vars[quantity.index];
  const { name, fields } = schema.objects[quantity.object];
  return `${fields[quantity.field].name} of ${name} ${tables[quantity.object].births[slot]}`;
}

/** A `FlowingColumn`. No index or eager view reads a flowing value, so a write to one needs only its triggers. */
function emitQuantity(writes: Writes, quantity: Quantity, rates: Js, lists: readonly Js[]): Js {
  const { emitter } = writes;
  const column = quantity.kind === "var" ? "V" : emitter.column(refOf(quantity));
  const trigger =
    quantity.kind === "var"
      ? writes.deferVar(quantity.index, "was")
      : writes.deferWritten(refOf(quantity), "slot", "was");
  const write = isEmpty(trigger)
    ? "undefined"
    : emitter.module.define(
        "flowed",
        ["slot", "value"],
        js`const was = ${column}[slot];`,
        js`${column}[slot] = value;`,
        trigger,
      );
  return js`{ column: () => ${column}, rates: () => ${rates}, targets: [${lists}], write: ${write} }`;
}

/** Statements that advance these flows over the step from `from` to the present. */
export function emitFlows(writes: Writes, { flows, quantities, readsTime }: FlowSystemPlan): Code {
  if (flows.length === 0) return [];
  const { emitter } = writes;
  const { module, plan, now } = emitter;
  const { step, integrator: method } = plan.schedule;
  const ratesFor = (quantity: Quantity) =>
    quantity.kind === "var"
      ? module.bind("rates", "new Float64Array(V.length)")
      : module.bind("rates", js`new Float64Array(M.tables[${quantity.object}].capacity)`, quantity.object);
  const rates = new Map(quantities.map((quantity) => [quantityOf(quantity), ratesFor(quantity)]));
  const emitted = flows.map((flow) => emitTerms(emitter, flow, rates));
  const targets = emitted.flatMap((flow) => flow.targets);
  const columns = [...rates].map(([key, array], i) =>
    emitQuantity(
      writes,
      quantities[i],
      array,
      targets.flatMap(({ target, list }) => (quantityOf(target) === key ? [list] : [])),
    ),
  );
  const warning = (tables: readonly Table[], trouble: Trouble, from: number) =>
    diagnose(
      flows[trouble.flow].subject,
      valueName(plan, quantities[trouble.quantity], tables, trouble.slot),
      step,
      trouble,
      from,
    );
  const wiring = [
    js`flows: [${emitted.map(({ terms }) => terms)}]`,
    js`quantities: [${columns}]`,
    `readsTime: ${readsTime}`,
    js`moveTo: (time) => { ${now} = time; }`,
    js`report: (trouble, from) => H.warn(${module.call(warning, "M.tables", "trouble", "from")})`,
  ];
  const integrator = module.structure("integrator", () => new Integrator(method === "euler" ? method : "adaptive"));
  const system = module.bind("flows", js`new ${module.constant(FlowSystem)}({ ${wiring} }, ${integrator})`);
  return js`${system}.advance(from, ${step}, ${now});`;
}
