import { check } from "../../src/frontend/check/check.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { InputError } from "../../src/model/errors.ts";
import { simulate } from "../../src/simulation/simulation.ts";

export const checked = (text, flags = {}, file = "m.rules") => check(parse(text, file), parseOverrides(flags));

/** The checker's faults. A syntax error is thrown. */
export function faults(text, flags = {}) {
  const declarations = parse(text, "m.rules");
  try {
    check(declarations, parseOverrides(flags));
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.diagnostics;
    throw error;
  }
}

export const said = ({ message, mend }) => `${message}; ${mend}`;

/** The columns of one run. */
export const columnsOf = (text, seed = 1) => simulate(checked(text), { seed }).run().columns();

/** The last value of each observable. */
export const lastRow = (text, seed = 1) =>
  Object.fromEntries(
    Object.entries(columnsOf(text, seed)).flatMap(([name, values]) => (name === "time" ? [] : [[name, values.at(-1)]])),
  );
