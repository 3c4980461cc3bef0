// The checked model that everything else reads. It is plain data: names are resolved, every expression has
// a type, and params and lets have been replaced by what they stand for.
import type { Schema, Type, Value } from "../algebra/csets/schema.ts";
import type { Diagnostic, Place } from "./errors.ts";
import type { Declaration } from "./syntax.ts";
import type { Operator } from "./values/operators.ts";

/** An atom or a `let` of a rule or block. No two bindings in scope share an `id`. */
export interface Variable {
  readonly id: number;
  /** Empty for an unnamed atom. */
  readonly name: string;
}

export type Aggregate = "count" | "exists" | "pick" | "sum" | "mean" | "min" | "max" | "sd" | "quantile" | "components";

export type Expr = { readonly type: Type } & (
  | { readonly kind: "constant"; readonly value: Value; readonly param?: string }
  | ({ readonly kind: "variable" } & Variable)
  | { readonly kind: "var"; readonly index: number }
  | { readonly kind: "field"; readonly of: Expr; readonly object: number; readonly field: number }
  | { readonly kind: "apply"; readonly op: Operator; readonly args: readonly Expr[] }
  | {
      readonly kind: "aggregate";
      readonly op: Aggregate;
      readonly pattern: Pattern;
      readonly term?: Expr;
      /** For `quantile`: from 0 to 1. It reads none of the pattern's atoms. */
      readonly level?: Expr;
      /** For `pick`. */
      readonly weight?: Expr;
      /** For `components`, which counts those that hold the first atom of a match: the objects that join parts. */
      readonly through?: readonly number[];
    }
  /** A random argument of a `let`, which must be drawn once. Other arguments are substituted. */
  | { readonly kind: "bind"; readonly variable: Variable; readonly value: Expr; readonly body: Expr }
  | { readonly kind: "time" | "elapsed" | "random" }
  | { readonly kind: "draw"; readonly distribution: Distribution }
  /** The value of a time series at the time `of`. */
  | { readonly kind: "series"; readonly series: Series; readonly of: Expr }
  | { readonly kind: "delta"; readonly of: Expr }
  | { readonly kind: "component_size"; readonly of: Expr; readonly through: readonly number[] }
  | { readonly kind: "connected"; readonly of: Expr; readonly to: Expr; readonly through: readonly number[] }
  | {
      readonly kind: "function";
      readonly call: (...args: Value[]) => Value;
      readonly args: readonly Expr[];
      readonly bound?: Expr;
    }
);

export interface Distribution {
  /** An index into `FORMS` of `random/distributions.ts`. */
  readonly form: number;
  /** In the order of the form's parameters. */
  readonly args: readonly Expr[];
}

export interface Atom extends Variable {
  readonly object: number;
  readonly fields: readonly { readonly field: number; readonly value: Expr }[];
}

export interface Pattern {
  readonly atoms: readonly Atom[];
  /** Split at each outer `and`, in the order written. `require` is an `exists`, and `forbid` its negation. */
  readonly conditions: readonly Expr[];
  /** Whether atoms may stand for the same part. */
  readonly overlap?: boolean;
}

/** The atom lists every field of its object, in order, with defaults filled in. With `count` it is unnamed. */
export interface Creation {
  readonly count?: Expr;
  readonly atom: Atom;
}

export interface Assignment {
  readonly target: Extract<Expr, { kind: "field" | "var" }>;
  readonly op: "=" | "+=" | "-=";
  readonly value: Expr;
  /** For `+=` or `-=` on a coordinate that wraps: the length of its axis. */
  readonly wrap?: Expr;
}

/** The clone itself is one of the rule's creations. This stands for the copies of what points at the original. */
export interface Clone {
  /** The ids of the kept atom and of the created one. */
  readonly of: number;
  readonly as: number;
  /** The fields that the rule gives the clone. The others are the original's. */
  readonly given: readonly number[];
  /** Each has one atom, and may be random. A part that matches one is not copied. */
  readonly except: readonly Pattern[];
}

/** By the ids of kept atoms or clones. No `from` is in another merge, and it is not among the rule's `deleted`. */
export interface Merge {
  readonly from: number;
  readonly into: number;
}

export type Timer =
  | { readonly kind: "rate"; readonly rate: Expr }
  | { readonly kind: "delay"; readonly delay: Expr }
  | { readonly kind: "drawn"; readonly distribution: Distribution }
  | { readonly kind: "immediate" };

export interface Rule {
  readonly name: string;
  readonly place: Place;
  /** L with all its conditions but the dangling one. The atoms of `per` come first, then the others as written. */
  readonly pattern: Pattern;
  /** How many atoms `per` has; absent without `per`. */
  readonly basis?: number;
  /** The ids of the atoms that go. */
  readonly deleted: readonly number[];
  readonly lets: readonly { readonly variable: Variable; readonly value: Expr }[];
  readonly creations: readonly Creation[];
  readonly assignments: readonly Assignment[];
  /** Each is absent if it would be empty. */
  readonly clones?: readonly Clone[];
  readonly merges?: readonly Merge[];
  readonly timer: Timer;
  readonly choice?: { readonly kind: "prefer" | "weight"; readonly value: Expr };
  readonly chance?: Expr;
  readonly priority?: Expr;
  readonly dangling?: "block" | "cascade";
  /** Whether clocks that ring at one instant fire in the round (the default), or after it, one at a time. */
  readonly ties?: "together" | "in_turn";
}

export interface Flow {
  readonly name: string;
  readonly place: Place;
  readonly pattern: Pattern;
  readonly changes: readonly { readonly target: Assignment["target"]; readonly by: Expr }[];
}

/** The objects V and E of a builder, and E's two links to V. */
export interface Graph {
  readonly vertex: number;
  readonly edge: number;
  readonly src: number;
  readonly tgt: number;
}

/** A data file. Its path and `columns` read only params, so it can be loaded before a run. */
export interface DataFile {
  /** Absolute, or relative to the working folder. */
  readonly path: string;
  /** The names given to the columns of a file with no header. */
  readonly columns?: readonly string[];
}

/** A time t in a file is (t - start) / unit in the model. */
export interface TimeScale {
  readonly start: number;
  readonly unit: number;
}

export interface Series {
  readonly file: DataFile;
  /** May be left out if the file has one column besides the time. */
  readonly column?: string;
  readonly interpolate: boolean;
  readonly scale: TimeScale;
}

/** A timed contact list. As a builder it makes the nodes; a block of its own makes and removes the edges. */
export interface Contacts {
  readonly name: "contacts";
  readonly graph: Graph;
  readonly file: DataFile;
  /** In the file's time, for rows that give no end. */
  readonly duration?: number;
  /** If absent, as the file says. */
  readonly directed?: boolean;
  readonly scale: TimeScale;
}

export type Builder =
  | Contacts
  /** `link` leads from `object` to `grid`, whose fields x and y are `axes`. `args`: x, y, or NaN to centre. */
  | {
      readonly name: "rle";
      readonly object: number;
      readonly link: number;
      readonly grid: number;
      readonly axes: readonly number[];
      readonly file: DataFile;
      readonly args: readonly Expr[];
    }
  /** `args`: width, height, neighbours, wrap, radius. */
  | { readonly name: "grid"; readonly graph: Graph; readonly args: readonly Expr[] }
  /** `args`: degree; m; degree, rewire. */
  | {
      readonly name: "erdos_renyi" | "barabasi_albert" | "watts_strogatz";
      readonly graph: Graph;
      readonly args: readonly Expr[];
    }
  | { readonly name: "edges"; readonly graph: Graph; readonly file: DataFile; readonly directed?: boolean }
  /** A square matrix, whose entries fill `field` of the edges. */
  | { readonly name: "matrix"; readonly graph: Graph; readonly file: DataFile; readonly field: number }
  /** `targets` are the objects whose parts a link column creates, if they have none yet. */
  | { readonly name: "table"; readonly object: number; readonly file: DataFile; readonly targets: readonly number[] };

/** An `if` whose condition reads only params has been replaced by the branch that it takes. */
export type Statement = { readonly place: Place } & (
  | { readonly kind: "create"; readonly creations: readonly Creation[] }
  | { readonly kind: "set"; readonly assignments: readonly Assignment[] }
  | { readonly kind: "let"; readonly variable: Variable; readonly value: Expr }
  | { readonly kind: "delete"; readonly part: Expr; readonly cascade: boolean }
  /** With a count and no atoms, it is `repeat`. */
  | { readonly kind: "for"; readonly count?: Expr; readonly pattern: Pattern; readonly body: readonly Statement[] }
  | {
      readonly kind: "if";
      readonly condition: Expr;
      readonly yes: readonly Statement[];
      readonly no: readonly Statement[];
    }
  | { readonly kind: "stop" }
  | { readonly kind: "build"; readonly builder: Builder }
);

export type Block = { readonly place: Place; readonly body: readonly Statement[] } & (
  | { readonly kind: "init" }
  | { readonly kind: "at" | "every"; readonly time: number }
  | { readonly kind: "when"; readonly condition: Expr }
  /** Follows the `init` that names the list, and runs whenever a contact begins or ends. It has no statements. */
  | { readonly kind: "contacts"; readonly contacts: Contacts }
);

export const UPDATES = [
  "events",
  "synchronous",
  "ordered",
  "reversed",
  "fixed_random",
  "uniform",
  "random",
  "incentive",
  "poisson",
] as const;
export type Update = (typeof UPDATES)[number];

/** The values of each schedule entry that takes a keyword, default first. */
export const SCHEDULE_CHOICES = {
  update: UPDATES,
  conflict: ["priority", "random", "first", "reject"],
  mode: ["by_agent", "by_rule"],
  rule_order: ["declared", "reversed", "shuffled"],
  integrator: ["adaptive", "euler", "split"],
  streams: ["shared", "per_agent"],
} as const;

export const SCHEDULE_TIMES = ["until", "sample", "step"];
export const SCHEDULE_ENTRIES = ["start", ...SCHEDULE_TIMES, ...Object.keys(SCHEDULE_CHOICES), "phase"];

export interface Phase {
  /** Indices into the model's rules and flows, in the order written. */
  readonly rules: readonly number[];
  readonly flows: readonly number[];
  readonly update?: Exclude<Update, "events">;
}

export type Schedule = { readonly [K in keyof typeof SCHEDULE_CHOICES]: (typeof SCHEDULE_CHOICES)[K][number] } & {
  /** The date of time 0, as `2020-03-01`. With it, time counts days. */
  readonly start?: string;
  readonly until?: number;
  readonly sample: number;
  readonly step: number;
  /** As stated, or else the flows and then the rules that are not `Immediate`. None is empty. */
  readonly phases: readonly Phase[];
};

export const LAYOUTS = ["space", "lattice", "network", "table"] as const;

/** How the state is shown. It never changes a run. */
export interface View {
  readonly layout?: (typeof LAYOUTS)[number];
  /** Each is `Object.field` or `Object`. */
  readonly colour?: readonly string[];
  /** Units of model time a second. */
  readonly speed?: number;
}

export interface Space {
  /** An axis that wraps has a `length`, which is a constant above 0. */
  readonly axes: readonly { readonly name: string; readonly length?: Expr }[];
  /** For each object that lives in the space, its field for each axis. */
  readonly coordinates: readonly (readonly number[] | undefined)[];
}

export interface Param {
  readonly name: string;
  readonly place: Place;
  readonly sort: Type | { readonly kind: "timer" | "distribution" };
  /** For a timer or a distribution, its text with the arguments worked out. */
  readonly value: Value;
  /** The date that it was given as, if it was. `value` is then the days since the schedule's start. */
  readonly date?: string;
  /** What a fit draws it from. It reads no other param that has one. */
  readonly prior?: { readonly form: Distribution["form"]; readonly args: readonly number[] };
}

/** One output column. */
export interface Observable {
  readonly name: string;
  readonly place: Place;
  /** With `noise`, a draw from that. */
  readonly value: Expr;
  /** What a fit scores the data's column of this name by. */
  readonly noise?: Distribution;
}

export interface Model {
  /** What was checked, with imports in place and overrides applied: checking it again gives this model. */
  readonly declarations: readonly Declaration[];
  readonly schema: Schema;
  /** For each object and field, its default if it has one. */
  readonly defaults: readonly (readonly (Expr | undefined)[])[];
  readonly params: readonly Param[];
  readonly vars: readonly { readonly name: string; readonly type: Type; readonly initial: Value }[];
  readonly rules: readonly Rule[];
  readonly flows: readonly Flow[];
  /** In file order. */
  readonly blocks: readonly Block[];
  /** One for each output column: families are expanded, and a model with none counts each object. */
  readonly observables: readonly Observable[];
  /** Those stated, and one for each equation of the schema. */
  readonly invariants: readonly { readonly place: Place; readonly condition: Expr }[];
  /** Each time series that an expression reads, with the first place that names it. */
  readonly series: readonly { readonly series: Series; readonly place: Place }[];
  readonly schedule: Schedule;
  readonly space?: Space;
  readonly view: View;
  readonly warnings: readonly Diagnostic[];
}
