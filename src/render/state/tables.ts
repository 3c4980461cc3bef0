import type { Value } from "../../algebra/csets/schema.ts";

/**
 * An instance's tables, or the same in typed arrays: a bool is then 0 or 1, and an enum its index.
 * A column may be longer than its table.
 */
export type DrawnTables = readonly { readonly size: number; readonly columns: readonly ArrayLike<Value>[] }[];
