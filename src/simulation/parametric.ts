// One model under many values of some numeric params.
import type { CompileOptions } from "../compiler/compile.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Model } from "../model/model.ts";
import { type Prepared, prepare } from "./prepare.ts";
import { withSettings } from "./settings.ts";

/** The result takes a value for each of `names`, and throws an InputError if the model cannot have them. */
export function parametric(
  model: Model,
  data: DataFiles,
  names: readonly string[],
  options: CompileOptions = {},
): (values: readonly number[]) => Prepared {
  return (values) => {
    const params = Object.fromEntries(names.map((name, i) => [name, values[i]]));
    return prepare(withSettings(model, { params }), data, options);
  };
}
