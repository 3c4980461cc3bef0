export { violations } from "./csets/constraints.ts";
export { empty, ground, type Part, substitute, variables } from "./csets/cset.ts";
export type { Instance, Table } from "./csets/instance.ts";
export { type Functor, functor, type Migration, migrate, migrateMap, sigma } from "./csets/migration.ts";
export { isPartial, openTables, partialSchema, toPartial, toTotal, totalSchema } from "./csets/partial.ts";
export { type NamedPattern, pattern } from "./csets/patterns.ts";
export { representable } from "./csets/representable.ts";
export { addParts, instance, partial, rows, setFields, toData } from "./csets/rows.ts";
export type { Schema, Value } from "./csets/schema.ts";
export { bool, enumeration, extendSchema, int, real, schema, string, unique, withDefault } from "./csets/spec.ts";
export { isVariable, type Term, type Variable, variable } from "./csets/terms.ts";
export type { CSet, Data, FieldName, ObjectName, Open, Row, Spec, TypedSchema, ValueOf } from "./csets/types.ts";
export { AlgebraError, ConstraintError } from "./errors.ts";
export { coproduct, pushout, type Universal } from "./morphisms/colimits.ts";
export {
  bindings,
  compose,
  type Homomorphism,
  identity,
  isEpic,
  isMonic,
  sameInstance,
  sameMap,
} from "./morphisms/homomorphism.ts";
export { automorphismCount, isIsomorphic, isomorphism, isomorphismClasses } from "./morphisms/isomorphism.ts";
export { product, pullback } from "./morphisms/limits.ts";
export { byName, component, extend, fromComponents, homomorphism, inclusion } from "./morphisms/maps.ts";
export { homomorphisms } from "./morphisms/search.ts";
export { removeParts } from "./morphisms/subobjects.ts";
export { finalPullbackComplement, GluingError, type Obstacles, pushoutComplement } from "./rewriting/complements.ts";
export { and, type Condition, count, exists, forall, forbid, not, or, satisfies } from "./rewriting/conditions.ts";
export { migrateCondition, migrateRule } from "./rewriting/migration.ts";
export { type NamedRule, type SpanOptions, span } from "./rewriting/named-rule.ts";
export { matches, type Rewrite, refusal, rewrite } from "./rewriting/rewrite.ts";
export { instantiate, type Rule, type RuleOptions, rule, type Semantics } from "./rewriting/rule.ts";
