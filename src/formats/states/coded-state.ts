/** A state in flat columns of numbers, which stay outside the JavaScript heap however large the world is. */
export interface CodedTables {
  /** Links count rows from 0, bools are 0 and 1, enums count their values, and strings count into `strings`. */
  readonly tables: readonly { readonly size: number; readonly columns: readonly ArrayLike<number>[] }[];
  readonly strings: readonly string[];
}
