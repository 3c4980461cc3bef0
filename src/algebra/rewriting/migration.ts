// Conditions and rules migrate map by map.
import { type Migrated, type Migration, migrateMap, migrateRows } from "../csets/migration.ts";
import type { CSet, PartName, Spec } from "../csets/types.ts";
import type { RowSets } from "../morphisms/search.ts";
import type { Condition } from "./conditions.ts";
import type { NamedRule } from "./named-rule.ts";
import { type Rule, rule } from "./rule.ts";

/** The rows that are kept apart, once X has become Y. The fields of a partial Y coincide just when their owners do. */
function distinctAfter(F: Migration, X: CSet, Y: CSet, distinct: RowSets): RowSets {
  const rows = migrateRows(F, X, distinct);
  return Y.tables.map((_, object) => rows[object] ?? []);
}

export function migrateCondition<From extends Spec, To extends Spec, S extends From>(
  F: Migration<From, To>,
  condition: Condition<S>,
): Condition<Migrated<S, To>>;
export function migrateCondition(F: Migration, condition: Condition): Condition {
  switch (condition.kind) {
    case "and":
    case "or":
      return { ...condition, conditions: condition.conditions.map((each) => migrateCondition(F, each)) };
    case "not":
      return { ...condition, condition: migrateCondition(F, condition.condition) };
    case "count": {
      const morphism = migrateMap(F, condition.morphism);
      const distinct = distinctAfter(F, condition.morphism.codom, morphism.codom, condition.distinct);
      return { ...condition, morphism, distinct, where: condition.where && migrateCondition(F, condition.where) };
    }
  }
}

/** Parts and variables keep their names, so what rides beside the rule can be used again. */
export function migrateRule<From extends Spec, To extends Spec, S extends From, N extends PartName = PartName>(
  F: Migration<From, To>,
  rule: NamedRule<S, N>,
): NamedRule<Migrated<S, To>, readonly [string, N[1]]>;
export function migrateRule(F: Migration, { left, right, ac, semantics, distinct }: Rule): Rule {
  const options = { semantics, ac: ac.map((condition) => migrateCondition(F, condition)) };
  const moved = rule(migrateMap(F, left), migrateMap(F, right), options);
  return Object.freeze({ ...moved, distinct: distinctAfter(F, left.codom, moved.left.codom, distinct) });
}
