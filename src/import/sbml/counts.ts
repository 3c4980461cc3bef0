// Species as numbers of molecules, which must start whole and stay so.
import { quoted } from "../../formats/data.ts";
import { check } from "../../frontend/check/check.ts";
import type { Assignment, Declaration } from "../../model/syntax.ts";
import { assign, bool, call, chain, declare, define, int, place, real, ref, type Section } from "../build.ts";
import type { Namespace } from "../names.ts";
import { type Element, title } from "../xml.ts";
import type { SbmlDocument } from "./document.ts";
import { SbmlSymbols } from "./symbols.ts";

/** The relative error of a product such as 0.29 * 100, with room to spare. */
const ROUNDING = 1e-12;

export const AS_FLOWS = 'import it with "--as flows", or convert the amounts and the rate laws to items';

const isCount = (x: number) => Math.abs(x - Math.round(x)) <= ROUNDING * x && Number.isSafeInteger(Math.round(x));

export interface StartingAmounts {
  /** The first amount or stoichiometry that is not whole. */
  readonly fraction?: { readonly element: Element; readonly message: string };
  /** The species whose amounts are whole but for rounding error. */
  readonly inexact: readonly Element[];
}

/** Works out the amounts that reactions change, and those changes, at time 0. */
export function startingAmounts(document: SbmlDocument, taken: Namespace): StartingAmounts {
  const globals = taken.copy();
  const symbols = new SbmlSymbols(document, globals);
  const species = [...document.reacting.keys()].map((id) => document.symbol(id));
  const changes = [...document.reactions].flatMap(([reaction, changed]) =>
    [...changed].map(([id, participants]) => ({ reaction, id, by: symbols.change(id, participants, "initial") })),
  );
  const wanted = [...species.map((one) => ref(symbols.nameOf(one, "initial"))), ...changes.map(({ by }) => by)];
  const probes = wanted.map((value) => declare("param", globals.fresh("probe"), value));
  const { params } = check([...probes, ...symbols.finish().declared.map(({ declaration }) => declaration)]);
  const values = params.map(({ value }) => value as number);
  const [fraction] = [
    ...species.flatMap((element, i) =>
      isCount(values[i]) ? [] : { element, message: `${title(element)} starts at an amount of ${values[i]}` },
    ),
    ...changes.flatMap(({ reaction, id }, i) => {
      const by = values[species.length + i];
      return isCount(Math.abs(by))
        ? []
        : { element: reaction, message: `${title(reaction)} changes ${quoted(id)} by ${by}` };
    }),
  ];
  return { fraction, inexact: species.filter((_, i) => !Number.isInteger(values[i])) };
}

/** Rounds what formulas assign to counts, and fails the run if that was more than rounding error. */
export class Counts {
  private readonly flags: string[] = [];
  private test?: string;

  constructor(
    private readonly document: SbmlDocument,
    private readonly globals: Namespace,
  ) {}

  /** Assignments to counts by one event or reaction, with what guards them. */
  kept(assignments: readonly Assignment[], owner: Element, name: string): Assignment[] {
    for (const { value } of assignments) {
      if (value.kind !== "number" || (Number.isSafeInteger(value.value) && value.value >= 0)) continue;
      const message = `${title(owner)} sets an amount of ${value.value}, which is not a count of molecules`;
      this.document.file.refuse(owner, message, AS_FLOWS);
    }
    const computed = assignments.filter(({ value }) => value.kind !== "number");
    if (computed.length === 0) return [...assignments];
    this.test ??= this.globals.fresh("is_count");
    const flag = this.globals.fresh(`${name}_leaves_whole_molecules`);
    this.flags.push(flag);
    const tests = computed.map(({ value }) => call(this.test as string, value));
    return [
      ...assignments.map((one) => (computed.includes(one) ? { ...one, value: call("round", one.value) } : one)),
      assign(flag, "=", chain("and", ref(flag), ...tests)),
    ];
  }

  section(): Section {
    if (!this.test) return { declarations: [] };
    const name = this.globals.fresh("n");
    const n = ref(name);
    const whole = call("round", n);
    // A difference of large counts may be near 0, and still has their rounding error.
    const error = chain("+", real(1e-9), chain("*", real(ROUNDING), n));
    const close = chain("and", chain(">=", whole, int(0)), chain("<=", call("abs", chain("-", n, whole)), error));
    const { flags } = this;
    return {
      comment: "The run fails if a formula makes a count negative or a fraction.",
      declarations: [
        define(this.test, close, [name]),
        ...flags.map((flag) => declare("var", flag, bool(true))),
        ...flags.map((flag): Declaration => ({ kind: "invariant", value: ref(flag), place })),
      ],
    };
  }
}
