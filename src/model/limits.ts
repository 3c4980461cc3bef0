// Stated limits, far above real use. Past one, the answer is a quick refusal and not a crash.

export const LIMITS = {
  /** Bytes of one model file. */
  modelBytes: 2 ** 20,
  /** Bytes of one data file, after gzip is undone. */
  dataBytes: 500 * 2 ** 20,
  /** Bytes of a checkpoint that the command reads. */
  checkpointBytes: 2000 * 2 ** 20,
  /** Bytes of one GraphML file, whose whole tree is held while it is read. */
  graphmlBytes: 64 * 2 ** 20,
  /** Bytes of one SBML, PNML or Petri net JSON file. */
  importBytes: 32 * 2 ** 20,
  /** Cells in one row of a data file. */
  dataColumns: 100_000,
  /** Different texts in one column of a data file, or nodes in one network. */
  dataTexts: 16_000_000,
  /** Depth of brackets and blocks. */
  nesting: 200,
  /** Depth of a syntax tree, to which each link of a chain of operators or of `else if` adds one. */
  depth: 600,
  /** Nodes in one expression once its lets are written out. */
  expressionNodes: 100_000,
  /** Nodes copied in writing out all the lets, defaults and families of a model. */
  modelNodes: 2_000_000,
  /** Faults reported for one model. */
  faults: 100,
  /** Atoms in one pattern. */
  atoms: 64,
  /** Output columns. */
  observables: 10_000,
  /** Parts of one object. */
  parts: 50_000_000,
  /** Different strings in one run. */
  strings: 16_000_000,
  /** Matches listed for one rule or one `for`. */
  matches: 10_000_000,
  /** Rounds at one instant, and `Immediate` firings beyond 100 for each part. */
  rounds: 100_000,
  /** Values in the rows of one run of an ensemble or a sweep, which is held whole. */
  runCells: 20_000_000,
  /** Values that an audit holds, of all its runs at the times that it compares. */
  auditCells: 100_000_000,
  /** Settings of one sweep. */
  settings: 1_000_000,
  /** Cells of a lattice that is drawn. */
  drawnCells: 2 ** 20,
  /** Parts of a space that are drawn. */
  drawnPoints: 100_000,
  /** Nodes and lines of a network that is drawn. A larger one is thinned. */
  drawnNodes: 10_000,
  drawnLines: 50_000,
  /** Objects and links of a schema that is drawn. */
  drawnSchema: 300,
  /** Rules and flows on one sheet or in one report. */
  drawnRules: 100,
  /** Characters of the imports and data that one playground holds. */
  playedText: 64 * 2 ** 20,
  /** Cells of the rows that the playground keeps of one run. */
  playedCells: 5_000_000,
  /** Parts of a state that the playground inspects or saves. */
  playedParts: 4_000_000,
} as const;
