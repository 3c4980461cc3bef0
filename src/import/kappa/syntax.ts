// A Kappa 4 file as written.
import { InputError, type Place } from "../../model/errors.ts";
import type { BinaryOperator, Name } from "../../model/syntax.ts";

export function refuse(place: Place, message: string, mend?: string): never {
  throw new InputError({ place, message, ...(mend && { mend }) });
}

/** What stands in a site's square brackets: `.`, `_`, `#`, `1` or `site.Agent`. */
export type KappaLink =
  | { readonly kind: "free" | "bound" | "any" }
  | { readonly kind: "label"; readonly label: number }
  | { readonly kind: "type"; readonly site: Name; readonly agent: Name };

/** Only a signature has several states or links. `newState`, `newLink` and `delta` are the edits. */
export interface KappaSite {
  readonly name: Name;
  /** `#` is any state. */
  readonly states: readonly Name[];
  readonly links: readonly KappaLink[];
  readonly newState?: Name;
  readonly newLink?: KappaLink;
  readonly test?: { readonly op: "==" | ">=" | "<="; readonly value: number };
  /** `c{=x}` names the counter's value for the rate. */
  readonly variable?: Name;
  readonly delta?: number;
}

export interface KappaAgent {
  readonly name: Name;
  readonly sites: readonly KappaSite[];
  readonly edit?: "+" | "-";
}

/** A `.` is undefined. */
export type Mixture = readonly (KappaAgent | undefined)[];

export type KappaFunction = "min" | "max" | "exp" | "log" | "sqrt" | "sin" | "cos" | "tan" | "int" | "not" | "-";

export type KappaFormula = { readonly place: Place } & (
  | { readonly kind: "number"; readonly value: number }
  | { readonly kind: "bool"; readonly value: boolean }
  | { readonly kind: "variable" | "token" | "guard"; readonly name: string }
  /** `[T]`, `[E]` and the like, without the brackets. */
  | { readonly kind: "reading"; readonly name: string }
  | { readonly kind: "count"; readonly mixture: Mixture }
  | {
      readonly kind: "apply";
      readonly op: BinaryOperator | KappaFunction | "if";
      readonly args: readonly KappaFormula[];
    }
);

export interface TokenAmount {
  readonly amount: KappaFormula;
  readonly token: Name;
}

export interface RuleSide {
  readonly mixture: Mixture;
  readonly tokens: readonly TokenAmount[];
}

/** In edit notation there is no `right`, and the tokens of `left` are gained. */
export interface KappaRewrite {
  readonly left: RuleSide;
  readonly right?: RuleSide;
  readonly place: Place;
}

export interface KappaRate {
  readonly binary: KappaFormula;
  readonly unary?: KappaFormula;
  readonly horizon?: KappaFormula;
}

/** A rule with `<->` is two of these. */
export interface KappaRule {
  readonly label?: string;
  readonly reversed: boolean;
  readonly text: string;
  readonly guard?: KappaFormula;
  readonly rewrite: KappaRewrite;
  readonly rate: KappaRate;
}

/** `$ADD`, `$DEL` and `%init` of agents are an `apply`. */
export type KappaEffect =
  | { readonly kind: "apply"; readonly times: KappaFormula; readonly rewrite: KappaRewrite }
  | { readonly kind: "update"; readonly name: Name; readonly value: KappaFormula }
  | { readonly kind: "token"; readonly name: Name; readonly op: "=" | "+="; readonly value: KappaFormula }
  | { readonly kind: "stop" };

export interface Intervention {
  readonly text: string;
  readonly place: Place;
  readonly alarm?: number;
  readonly condition?: KappaFormula;
  /** Without those that only write output. */
  readonly effects: readonly KappaEffect[];
  readonly repeat?: KappaFormula;
}

export interface KappaVariable {
  readonly name: Name;
  readonly value: KappaFormula;
  /** The comment at the end of its line, which often gives the unit. */
  readonly remark?: string;
}

export interface KappaFile {
  readonly signatures: KappaAgent[];
  readonly tokens: Name[];
  readonly guards: { readonly name: Name; readonly value: boolean }[];
  /** With the observables. */
  readonly variables: KappaVariable[];
  readonly columns: { readonly text: string; readonly value: KappaFormula }[];
  readonly rules: KappaRule[];
  readonly inits: { readonly guard?: KappaFormula; readonly effect: KappaEffect }[];
  readonly interventions: Intervention[];
  /** Each mixture that a formula counts. */
  readonly counted: Mixture[];
  /** The directives and effects that only concern KaSim's own output. */
  readonly ignored: Name[];
}
