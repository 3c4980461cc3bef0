// The code of flows in continuous time. A system is a watcher: to recheck it is to start its step anew.
import { type Quantity, quantityOf } from "../../../model/effects.ts";
import { CoupledSystem, PartSystems, StepControl } from "../../../runtime/flows/exact-systems.ts";
import { exactFailure } from "../../../runtime/flows/trouble.ts";
import type { Table } from "../../../runtime/store.ts";
import { sized } from "../../../runtime/structures/arrays.ts";
import type { ExactSystemPlan } from "../../plan/flows/exact.ts";
import { mayPulse } from "../../plan/flows/roughness.ts";
import type { DynamicsPlan } from "../../plan/plan.ts";
import type { Channel } from "../clocks/channels.ts";
import { nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, dispatch, type Js, js, named, when } from "../js/code.ts";
import { allOf } from "../matching/join.ts";
import { crossingsOf, endsOf, placeOf, presentValue, storedValue, trajectoriesOf } from "../storage/flowing.ts";
import { wrapped } from "../storage/nearby.ts";
import type { Writes } from "../storage/writes.ts";
import { findRows, searchRoughness, testRoughness } from "./roughness.ts";
import { emitVector, valueName } from "./terms.ts";

/** Gives the name of its `CoupledSystem` or `PartSystems`. */
function emitSystem({ emitter, triggers }: Writes, system: ExactSystemPlan, hasImmediates: boolean): Js {
  const { module, plan, now } = emitter;
  const { watcher, quantities, blame } = system;
  const fail = (tables: readonly Table[], why: "diverged" | "chatter", quantity: number, slot: number, time: number) =>
    exactFailure(blame[quantity], valueName(plan, quantities[quantity], tables, slot), why, time);
  const [ends, key] = endsOf(emitter, watcher, "x");
  const control = () => new StepControl(quantities.length);
  const wiring = [
    js`crossings: ${crossingsOf(emitter)}, ends: ${ends}, autonomous: ${`${system.autonomous}`}, jumps: ${`${system.jumps}`}`,
    js`control: ${system.kind === "coupled" ? module.structure("control", () => sized(control(), 1)) : module.structure("control", control, system.root.object)}`,
    js`mayPulse: ${`${system.flows.some(({ rough }) => rough && mayPulse(rough))}`}, regrows: [${system.regrows.map(String)}]`,
    js`moveTo: (time) => { ${now} = time; }`,
    js`fail: (...trouble) => ${module.call(fail, "M.tables", "...trouble")}`,
  ];
  const valuesOf = (quantity: Quantity) => trajectoriesOf(emitter, placeOf(quantity));
  if (system.kind === "coupled") {
    const more = (quantity: Quantity) => {
      const [first, last] =
        quantity.kind === "var" ? [quantity.index, quantity.index] : [1, js`${emitter.table(quantity.object)}.top`];
      const changed = module.define("flowed", ["x"], triggers.flowed(quantity, "x", watcher));
      return js`values: ${valuesOf(quantity)}, first: ${first}, last: () => ${last}, changed: ${changed}`;
    };
    const vector = emitVector(emitter, system.flows, quantities, { exact: true, more });
    const coupled = module.bind("system", js`new ${module.constant(CoupledSystem)}({ ${[...wiring, ...vector]} })`);
    module.define(named("recheck", watcher), [], js`${coupled}.restart(${key}, ${now});`);
    return coupled;
  }

  const { root, flows } = system;
  const trial = new Expressions(emitter, { trial: new Set(quantities.map(quantityOf)) });
  const derivative = module.define(
    "derivative",
    [nameOf(root), "y", "dy"],
    quantities.map((quantity, i) => [
      assign(storedValue(emitter, placeOf(quantity), nameOf(root)), js`y[${i}]`),
      js`dy[${i}] = 0;`,
    ]),
    flows.map(({ subject, conditions, changes }) =>
      emitter.guard(
        subject,
        [root],
        when(
          allOf(trial, conditions),
          changes.map(({ entry, by }) => js`dy[${entry}] += ${trial.value(by)};`),
        ),
      ),
    ),
  );
  const present = new Expressions(emitter);
  const findPulses = module.define(
    "findPulses",
    [nameOf(root), "from", "to", "times"],
    "const started = 0;",
    flows.map(({ conditions, rough }) => {
      const isRough = module.fresh("isRough");
      const search = [testRoughness(present, isRough, rough.suspects), searchRoughness(present, isRough, rough)];
      const finds = [rough.series.map((expr) => findRows(present, expr)), rough.changes.length > 0 && search];
      return mayPulse(rough) && when(allOf(present, conditions), finds);
    }),
  );
  const own = js`values: [${quantities.map(valuesOf)}], derivative: ${derivative}, findPulses: ${findPulses}, hasImmediates: ${`${hasImmediates}`}`;
  const systems = module.bind("system", js`new ${module.constant(PartSystems)}({ ${[...wiring, own]} })`);
  const drop = module.define(named("drop", watcher), ["x"], js`${systems}.forget(x);`);
  const notify = quantities.map((quantity) => triggers.flowed(quantity, "x", watcher));
  module.define(
    named("recheck", watcher),
    ["x"],
    js`if (!(${emitter.alive(root.object, "x")})) return ${drop}(x);`,
    js`${systems}.restart(x, ${now});`,
    notify,
  );
  return systems;
}

/** Gives the channel of the ends of the systems' steps, and a function that writes all present values into the store. */
export function emitExactFlows(
  writes: Writes,
  { exactFlows: systems, rules }: DynamicsPlan,
): { flows?: Channel; sync: Js } {
  const { emitter, triggers } = writes;
  const { module, now } = emitter;
  const hasImmediates = rules.some(({ clocks }) => clocks.kind === "immediate");
  const names = new Map(systems.map((system) => [system.watcher, emitSystem(writes, system, hasImmediates)]));
  const copy = (quantity: Quantity, slot: Js) => {
    const place = placeOf(quantity);
    const value = presentValue(emitter, place, slot);
    return assign(
      storedValue(emitter, place, slot),
      typeof place === "number" ? value : wrapped(emitter, place, value),
    );
  };
  const copies = systems
    .flatMap(({ quantities }) => quantities)
    .map((each) =>
      each.kind === "var" ? copy(each, each.index) : emitter.eachSlot(each.object, "x", copy(each, "x")),
    );
  const sync = module.define("sync", [], copies);
  if (systems.length === 0) return { sync };

  const end = (watcher: number, root: Js) => [
    triggers.invalidate(watcher, root),
    js`values += ${names.get(watcher) as Js}.size;`,
  ];
  const coupled = systems.filter(({ kind }) => kind === "coupled");
  const heaps = [...coupled.slice(0, 1), ...systems.filter(({ kind }) => kind === "per part")].map(
    ({ kind, watcher }) => {
      const restart: Code =
        kind === "coupled"
          ? dispatch(
              "x",
              coupled.map((each) => [each.watcher + 1, end(each.watcher, 0)]),
            )
          : end(watcher, "x");
      return { ends: endsOf(emitter, watcher, "x")[0], restart };
    },
  );
  const renew = heaps.map(({ ends, restart }) =>
    block(js`while (${ends}.times[1] <= ${now})`, js`const x = ${ends}.pop();`, restart),
  );
  return {
    sync,
    flows: {
      next: js`Math.min(${heaps.map(({ ends }) => js`${ends}.times[1]`)})`,
      // Each value counts as an event, so that a large system hands back soon enough for a signal to be seen.
      fire: js`budget -= ${module.define("endSteps", [], "let values = 0;", renew, "return values;")}();`,
    },
  };
}
