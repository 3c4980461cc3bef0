// Timers and distributions.

import { caller } from "../place.ts";
import { byName, Expr, expr, type Operand } from "./expr.ts";
import { call, fixedNode, nodeOf, written } from "./node.ts";

export type Timer = Expr<{ readonly sort: "timer" }>;
export type Distribution<Kind = "continuous" | "discrete" | "signed"> = Expr<{ readonly distribution: Kind }>;

/** Rings with this hazard rate, so after a mean of 1 / rate; or after a delay drawn from the distribution. */
export function ContinuousHazard(rate: Operand<number> | Distribution<"continuous">): Timer {
  return expr(call("ContinuousHazard", [rate], caller()));
}

/** Rings exactly this long after it starts; or after a delay drawn from the distribution. */
export function DiscreteHazard(delay: Operand<number> | Distribution<"discrete">): Timer {
  return expr(call("DiscreteHazard", [delay], caller()));
}

/** Fires at once, one match at a time, until none is enabled. */
export const Immediate: Timer = byName("Immediate");

export function draw(distribution: Distribution): Expr<number> {
  return expr(call("draw", [distribution], caller()));
}

/** A param's value, with the prior that a fit draws it from: `params({ beta: prior(1.8, Uniform({ min: 0, max: 4 })) })`. */
export function prior(value: Operand<number>, distribution: Distribution): Expr<number> {
  const place = caller();
  return new Expr({ ...(nodeOf(value) ?? fixedNode(written(value, place))), prior: written(distribution, place) });
}

export type By<Names extends string> = { readonly [Name in Names]: Operand<number> };

const family =
  <Kind, Forms extends object>(name: string) =>
  (stated: Forms): Distribution<Kind> =>
    new Expr({ ...fixedNode(call(name, [], caller(), stated)), isDistribution: true });

export const Exponential = family<"continuous", By<"rate"> | By<"mean">>("Exponential");
export const Gamma = family<"continuous", By<"shape" | "scale"> | By<"shape" | "rate"> | By<"mean" | "sd">>("Gamma");
export const Weibull = family<"continuous", By<"shape" | "scale"> | By<"mean" | "sd">>("Weibull");
export const LogNormal = family<"continuous", By<"mu" | "sigma"> | By<"mean" | "sd">>("LogNormal");
export const Uniform = family<"continuous", By<"min" | "max">>("Uniform");
/** Not a timer, since a delay cannot be negative. */
export const Normal = family<"signed", By<"mean" | "sd">>("Normal");
/** Both ends are included. */
export const UniformInt = family<"discrete", By<"min" | "max">>("UniformInt");
/** 1, 2, ... */
export const Geometric = family<"discrete", By<"p">>("Geometric");
export const Poisson = family<"discrete", By<"mean">>("Poisson");
export const Binomial = family<"discrete", By<"n" | "p">>("Binomial");
/** Its variance is mean + mean² / size. */
export const NegativeBinomial = family<"discrete", By<"mean" | "size">>("NegativeBinomial");
export const Beta = family<"continuous", By<"a" | "b">>("Beta");
/** Its logarithm is uniform. */
export const LogUniform = family<"continuous", By<"min" | "max">>("LogUniform");
