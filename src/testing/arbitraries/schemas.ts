import fc from "fast-check";
import { pathType, sameType } from "../../algebra/csets/cset.ts";
import type { AttributeType, Equation, Field, ObjectType, Schema } from "../../algebra/csets/schema.ts";

export interface SchemaConstraints {
  /** Default: 3. */
  readonly maxObjects?: number;
  /** For each object. Default: 3. */
  readonly maxFields?: number;
  /** Whether links may lead back to where they began. Default: true. */
  readonly cycles?: boolean;
  /** Default: true. */
  readonly attributes?: boolean;
  /** Default: true. */
  readonly unique?: boolean;
  /** Default: true. */
  readonly equations?: boolean;
}

const TYPES: readonly AttributeType[] = [
  { kind: "int" },
  { kind: "bool" },
  { kind: "enum", name: "Colour", values: ["red", "green", "blue"] },
  { kind: "real" },
  { kind: "string" },
];

/** Every path of at most two fields from an object. */
function shortPaths(objects: readonly ObjectType[], object: number): number[][] {
  const from = ({ type }: Field, first: number) => [
    [first],
    ...(type.kind === "part" ? objects[type.object].fields.map((_, second) => [first, second]) : []),
  ];
  return [[], ...objects[object].fields.flatMap(from)];
}

function possibleEquations(objects: readonly ObjectType[]): Equation[] {
  const free = { objects, equations: [] };
  return objects.flatMap((_, object) =>
    shortPaths(objects, object).flatMap((left, index, paths) =>
      paths
        .slice(0, index)
        .filter((right) => sameType(pathType(free, object, left), pathType(free, object, right)))
        .map((right) => ({ object, left, right })),
    ),
  );
}

/** Objects are called X0, X1, ..., and no two fields share a name. */
export function arbitrarySchema(constraints: SchemaConstraints = {}): fc.Arbitrary<Schema> {
  const {
    maxObjects = 3,
    maxFields = 3,
    cycles = true,
    attributes = true,
    unique = true,
    equations = true,
  } = constraints;
  const field = fc.record({ sort: fc.nat(5), choice: fc.nat(59) });
  const tables = fc.array(fc.array(field, { maxLength: maxFields }), { minLength: 1, maxLength: maxObjects });
  return fc.tuple(tables, fc.array(fc.nat(999), { maxLength: equations ? 2 : 0 })).map(([drawn, picks]) => {
    const objects = drawn.map((fields, object) => ({
      name: `X${object}`,
      fields: fields.flatMap(({ sort, choice }, index): Field[] => {
        const name = `f${object}_${index}`;
        const targets = cycles ? drawn.length : object;
        if (attributes && (sort < 2 || targets === 0)) return [{ name, type: TYPES[choice % TYPES.length] }];
        if (targets === 0) return [];
        const link = { name, type: { kind: "part", object: choice % targets } } as const;
        return [unique && sort === 5 ? { ...link, unique } : link];
      }),
    }));
    const possible = possibleEquations(objects);
    const chosen = possible.length === 0 ? [] : picks.map((pick) => possible[pick % possible.length]);
    return { objects, equations: [...new Set(chosen)] };
  });
}
