// A model as written, before its names are resolved. The parser and the TypeScript builder both make one.
import type { Value } from "../algebra/csets/schema.ts";
import type { Place } from "./errors.ts";
import type { Trace } from "./varying.ts";

export interface Name {
  readonly text: string;
  readonly place: Place;
}

export type BinaryOperator = "or" | "and" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%" | "^";

/** Parentheses leave no node. `place` is where the expression starts. */
export type Expr = { readonly place: Place } & (
  | { readonly kind: "number"; readonly value: number; readonly real: boolean }
  /** As written: year-month-day. */
  | { readonly kind: "date"; readonly text: string }
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "bool"; readonly value: boolean }
  | { readonly kind: "name"; readonly text: string }
  | { readonly kind: "time" | "elapsed" }
  | { readonly kind: "field"; readonly of: Expr; readonly field: Name }
  | { readonly kind: "unary"; readonly op: "-" | "not"; readonly of: Expr }
  | { readonly kind: "binary"; readonly op: BinaryOperator; readonly left: Expr; readonly right: Expr }
  | { readonly kind: "if"; readonly condition: Expr; readonly yes: Expr; readonly no: Expr }
  | { readonly kind: "call"; readonly callee: Name; readonly args: readonly Argument[] }
  /** `count(P)`, `sum(term for P)`, `quantile(level, term for P)`, `pick(P weight w)`, `components(P by Bond)`, ... */
  | {
      readonly kind: "over";
      readonly callee: Name;
      readonly level?: Expr;
      readonly term?: Expr;
      readonly pattern: Pattern;
      readonly weight?: Expr;
      readonly through?: readonly Name[];
    }
  /** A TypeScript function of the values of `args`. One that reads the clock never exceeds `bound`. */
  | {
      readonly kind: "function";
      readonly call: (...args: Value[]) => Value;
      readonly args: readonly Expr[];
      readonly type: Name;
      readonly bound?: Expr;
    }
);

export interface Argument {
  readonly name?: Name;
  readonly value: Expr;
}

export interface Atom {
  readonly name?: Name;
  /** In `delete a` and in `R { a }` this is the name of another atom. */
  readonly object: Name;
  readonly fields: readonly { readonly name: Name; readonly value: Expr }[];
}

export interface Pattern {
  readonly atoms: readonly Atom[];
  readonly where?: Expr;
}

export interface Creation {
  readonly count?: Expr;
  readonly atom: Atom;
}

export interface Assignment {
  readonly target: Expr;
  readonly op: "=" | "+=" | "-=";
  readonly value: Expr;
}

/** Rules and flows parse alike; the checker says which clauses each may have. */
export type Clause = { readonly place: Place } & (
  | { readonly kind: "keep" | "delete" | "per" | "require" | "forbid"; readonly pattern: Pattern }
  /** The pattern may have no atoms. */
  | { readonly kind: "L"; readonly pattern: Pattern }
  | { readonly kind: "I"; readonly names: readonly Name[] }
  | { readonly kind: "create" | "R"; readonly creations: readonly Creation[] }
  | { readonly kind: "set"; readonly assignments: readonly Assignment[] }
  | { readonly kind: "let"; readonly name: Name; readonly value: Expr }
  | { readonly kind: "when" | "timer" | "prefer" | "weight" | "chance" | "priority"; readonly value: Expr }
  | { readonly kind: "dangling" | "ties"; readonly policy: Name }
  | {
      readonly kind: "clone";
      readonly of: Name;
      readonly as: Name;
      readonly fields: Atom["fields"];
      readonly except: readonly Pattern[];
    }
  | { readonly kind: "merge"; readonly from: Name; readonly into: Name }
  | { readonly kind: "overlap" | "each_order" }
  | { readonly kind: "change"; readonly target: Expr; readonly by: Expr }
);

export type Statement = { readonly place: Place } & (
  | { readonly kind: "create"; readonly creations: readonly Creation[] }
  | { readonly kind: "set"; readonly assignments: readonly Assignment[] }
  | { readonly kind: "let"; readonly name: Name; readonly value: Expr }
  | { readonly kind: "delete"; readonly part: Expr; readonly cascade: boolean }
  | { readonly kind: "for"; readonly count?: Expr; readonly pattern: Pattern; readonly body: readonly Statement[] }
  | {
      readonly kind: "if";
      readonly condition: Expr;
      readonly yes: readonly Statement[];
      readonly no: readonly Statement[];
    }
  | { readonly kind: "stop" }
  /** `grid(...)`, `table(...)` and the other builders. */
  | { readonly kind: "build"; readonly builder: Name; readonly args: readonly Argument[] }
);

export interface FieldDeclaration {
  readonly name: Name;
  readonly type: Name;
  readonly unique: boolean;
  readonly initial?: Expr;
}

export type ScheduleEntry = { readonly place: Place } & (
  | { readonly kind: "start" | "until" | "sample" | "step"; readonly value: Expr }
  | { readonly kind: "update" | "conflict" | "mode" | "rule_order" | "integrator" | "streams"; readonly value: Name }
  | { readonly kind: "phase"; readonly members: readonly Name[]; readonly update?: Name }
);

export interface Colouring {
  readonly object: Name;
  readonly field?: Name;
}

export type ViewEntry = { readonly place: Place } & (
  | { readonly kind: "layout"; readonly value: Name }
  | { readonly kind: "colour"; readonly colourings: readonly Colouring[] }
  | { readonly kind: "speed"; readonly value: Expr }
);

/** The first index of a family, and through `next` the others. */
export type Family = {
  readonly name: Name;
  readonly next?: Family;
} /** `type` is an enum or an object. `members` are some of its values, or the labels of some of its parts. */ & (
  | { readonly kind: "enum"; readonly type: Name; readonly members?: readonly Expr[] }
  | { readonly kind: "range"; readonly from: Expr; readonly to: Expr }
);

export interface Axis {
  readonly name: Name;
  /** Only an axis that wraps has one. */
  readonly length?: Expr;
}

export type Declaration = { readonly place: Place } /** Only a param has a prior. */ & (
  | {
      readonly kind: "param" | "var";
      readonly name: Name;
      readonly type?: Name;
      readonly value: Expr;
      readonly prior?: Expr;
    }
  | {
      readonly kind: "let";
      readonly name: Name;
      readonly parameters: readonly { readonly name: Name; readonly type: Name }[];
      readonly value: Expr;
    }
  | { readonly kind: "enum"; readonly name: Name; readonly values: readonly Name[] }
  | { readonly kind: "object"; readonly name: Name; readonly fields: readonly FieldDeclaration[] }
  /** `equation e: Edge => e.inv.inv == e` */
  | { readonly kind: "equation"; readonly name: Name; readonly object: Name; readonly claim: Expr }
  | { readonly kind: "rule" | "flow"; readonly name: Name; readonly clauses: readonly Clause[] }
  | { readonly kind: "init"; readonly body: readonly Statement[] }
  | { readonly kind: "at" | "every" | "when"; readonly value: Expr; readonly body: readonly Statement[] }
  /** If it is `noisy`, its value is a distribution. */
  | {
      readonly kind: "observe";
      readonly name: Name;
      readonly family?: Family;
      readonly value: Expr;
      readonly noisy?: boolean;
    }
  | { readonly kind: "invariant"; readonly value: Expr }
  | { readonly kind: "schedule"; readonly entries: readonly ScheduleEntry[] }
  | { readonly kind: "space"; readonly axes: readonly Axis[] }
  | { readonly kind: "view"; readonly entries: readonly ViewEntry[] }
  | { readonly kind: "import"; readonly path: string }
);

/** What a user changes from outside the model, such as `--set` and the schedule's flags. */
export interface Overrides {
  /** Follows the params that vary from one setting to another. */
  readonly trace?: Trace;
  /** A string param takes `text` as it stands; any other takes `parse()`, which may throw an InputError. */
  readonly params?: readonly { readonly name: string; readonly text: string; readonly parse: () => Expr }[];
  /** Each replaces the model's entry of its kind; phases replace all of the model's phases. */
  readonly schedule?: readonly ScheduleEntry[];
}
