// The part of Papa Parse that we use. Its published types would bring Node's globals into the playground's code.
declare module "papaparse" {
  namespace Papa {
    interface ParseError {
      readonly code: "MissingQuotes" | "InvalidQuotes";
      /** The offset just after the cell's opening quote. */
      readonly index: number;
    }
    class Parser {
      constructor(config: { delimiter: string });
      parse(text: string): { data: string[][]; errors: ParseError[] };
    }
    function unparse(rows: string[][], config: { escapeFormulae: RegExp; quotes(cell: string): boolean }): string;
  }
  export default Papa;
}
