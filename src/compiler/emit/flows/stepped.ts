// The code of flows that advance once a step: their terms and the quantities that they change, joined to an integrator.
import type { Quantity } from "../../../model/effects.ts";
import { SteppedFlows, type Trouble } from "../../../runtime/flows/stepped-flows.ts";
import { diagnose } from "../../../runtime/flows/trouble.ts";
import { Integrator } from "../../../runtime/integrators/index.ts";
import type { Table } from "../../../runtime/store.ts";
import type { FlowSystemPlan } from "../../plan/flows/flows.ts";
import { refOf } from "../../plan/storage/storage.ts";
import { assign, type Code, define, isEmpty, type Js, js } from "../js/code.ts";
import { placeOf, storedValue } from "../storage/flowing.ts";
import { wrapped } from "../storage/nearby.ts";
import type { Writes } from "../storage/writes.ts";
import { emitVector, valueName } from "./terms.ts";

/** No index but a grid, and no eager view, reads a flowing value. */
function emitWrite(writes: Writes, quantity: Quantity): Js {
  const { emitter } = writes;
  const cell = storedValue(emitter, placeOf(quantity), "slot");
  const trigger =
    quantity.kind === "var"
      ? writes.deferVar(quantity.index, "was")
      : [writes.grids.written(refOf(quantity), "slot"), writes.deferWritten(refOf(quantity), "slot", "was")];
  const value = quantity.kind === "var" ? "value" : wrapped(emitter, refOf(quantity), "value");
  return js`write: ${isEmpty(trigger) && value === "value" ? "undefined" : emitter.module.define("flowed", ["slot", "value"], define("was", cell), assign(cell, value), trigger)}`;
}

/** Statements that advance these flows over the step from `from` to the present. */
export function emitSteppedFlows(writes: Writes, { flows, quantities, readsTime }: FlowSystemPlan): Code {
  if (flows.length === 0) return [];
  const { emitter } = writes;
  const { module, plan, now } = emitter;
  const { step, integrator: method } = plan.schedule;
  const warning = (tables: readonly Table[], trouble: Trouble, from: number) =>
    diagnose(
      flows[trouble.flow].subject,
      valueName(plan, quantities[trouble.quantity], tables, trouble.slot),
      step,
      trouble,
      from,
    );
  const wiring = [
    ...emitVector(emitter, flows, quantities, { more: (quantity) => emitWrite(writes, quantity) }),
    `readsTime: ${readsTime}`,
    js`moveTo: ${module.define("moveTo", ["time"], assign(now, "time"), writes.grids.outdateAll)}`,
    js`report: (trouble, from) => H.warn(${module.call(warning, "M.tables", "trouble", "from")})`,
  ];
  const integrator = module.structure("integrator", () => new Integrator(method === "euler" ? method : "adaptive"));
  const system = module.bind("flows", js`new ${module.constant(SteppedFlows)}({ ${wiring} }, ${integrator})`);
  return js`${system}.advance(from, ${step}, ${now});`;
}
