// Blocks. Each statement sees the last one's effect before any trigger has run, so they read only eager views.
import { linksInto } from "../../algebra/csets/schema.ts";
import type { Place } from "../../model/errors.ts";
import { atomRef, objectOf } from "../../model/expressions.ts";
import type { Atom, Block, Contacts, Creation, Expr, Statement } from "../../model/model.ts";
import { statementsIn } from "../../model/statements.ts";
import { planJoin } from "./matching/join.ts";
import type { Join } from "./matching/join-plan.ts";
import { planRoots } from "./matching/roots.ts";
import type { Subject } from "./matching/watchers.ts";
import type { Mutation, Planner } from "./planner.ts";
import {
  creationMutations,
  deletionMutations,
  lowerCreation,
  planRewrite,
  type RewritePlan,
  writeMutations,
} from "./rewrite.ts";
import { builtObjects } from "./storage/changes.ts";
import { type FieldRef, refOf } from "./storage/storage.ts";
import type { Definition } from "./terms.ts";

export type StatementPlan = { readonly place: Place } & (
  | { readonly kind: "create"; readonly creations: readonly Creation[] }
  | { readonly kind: "set"; readonly rewrite: RewritePlan }
  | ({ readonly kind: "let" } & Definition)
  | { readonly kind: "delete"; readonly part: Expr; readonly cascade: boolean }
  /** `parts` gives each of the `atoms` from the roots of the join. */
  | {
      readonly kind: "for";
      readonly count?: Expr;
      readonly atoms: readonly Atom[];
      readonly parts: readonly Expr[];
      readonly join: Join;
      readonly body: readonly StatementPlan[];
    }
  | {
      readonly kind: "if";
      readonly condition: Expr;
      readonly yes: readonly StatementPlan[];
      readonly no: readonly StatementPlan[];
    }
  | { readonly kind: "stop" }
  | { readonly kind: "build"; readonly statement: Statement; readonly args: readonly Expr[] }
);

/** A contact list finds nodes by the key of their ids, and edges by the key of their ends. */
export interface ContactsPlan extends Pick<Contacts, "graph"> {
  readonly nodes: FieldRef;
  readonly edges: FieldRef;
  readonly defaults: readonly (Expr | undefined)[];
}

export interface BlockPlan {
  readonly index: number;
  readonly subject: Subject;
  readonly condition?: Expr;
  readonly body: readonly StatementPlan[];
  readonly deletes: boolean;
  readonly contacts?: ContactsPlan;
}

/** An object whose parts a builder makes and fills. */
export interface BuiltObject {
  readonly table: number;
  readonly defaults: readonly (Expr | undefined)[];
}

const note = (planner: Planner, mutations: readonly Mutation[]) => planner.rewrites.push({ mutations });

const defaultsOf = (planner: Planner, table: number) =>
  planner.layout.model.defaults[table].map((value) => value && planner.lower(value, "block"));

function planStatement(planner: Planner, statement: Statement): StatementPlan {
  const { layout } = planner;
  const { place } = statement;
  const lower = (expr: Expr) => planner.lower(expr, "block");
  const sequence = (body: readonly Statement[]) => body.map((each) => planStatement(planner, each));
  switch (statement.kind) {
    case "create":
      note(
        planner,
        statement.creations.flatMap(({ atom }) => creationMutations(layout, atom.object)),
      );
      return { ...statement, creations: statement.creations.map((each) => lowerCreation(planner, each, "block")) };
    case "set": {
      const { rewrite, mutations } = planRewrite(planner, statement, "block");
      note(planner, mutations);
      return { kind: "set", place, rewrite: { ...rewrite, claims: [] } };
    }
    case "let":
      return { ...statement, value: lower(statement.value) };
    case "delete":
      note(planner, deletionMutations(layout, objectOf(statement.part)));
      for (const link of linksInto(layout.model.schema, objectOf(statement.part))) layout.reverse(refOf(link));
      return { ...statement, part: lower(statement.part) };
    case "for": {
      const { count, pattern, body } = statement;
      const { roots, paths, conditions } = planRoots(planner, pattern, "block");
      const join = planJoin(planner, roots, conditions.map(lower), "block");
      const parts = pattern.atoms.map((atom) => lower(paths.get(atom.id) ?? atomRef(atom)));
      return {
        kind: "for",
        place,
        count: count && lower(count),
        atoms: pattern.atoms,
        parts,
        join,
        body: sequence(body),
      };
    }
    case "if":
      return {
        ...statement,
        condition: lower(statement.condition),
        yes: sequence(statement.yes),
        no: sequence(statement.no),
      };
    case "stop":
      return statement;
    case "build":
      return {
        kind: "build",
        place,
        statement,
        args: "args" in statement.builder ? statement.builder.args.map(lower) : [],
      };
  }
}

function planContacts(planner: Planner, { graph }: Contacts): ContactsPlan {
  const { layout } = planner;
  const { vertex, edge, src, tgt } = graph;
  const id = layout.model.schema.objects[vertex].fields.findIndex(({ name }) => name === "id");
  const [nodes, edges] = [layout.key(vertex, [id]), layout.key(edge, [src, tgt])];
  for (const key of [nodes, edges]) layout.reverse(key);
  note(planner, [...creationMutations(layout, edge), ...deletionMutations(layout, edge)]);
  return { graph, nodes, edges, defaults: defaultsOf(planner, edge) };
}

export function planBlock(outer: Planner, block: Block, index: number): BlockPlan {
  const name = `this "${block.kind}" ${block.kind === "contacts" ? "list" : "block"}`;
  const planner = outer.about({ name, place: block.place });
  return {
    index,
    subject: planner.subject,
    condition: block.kind === "when" ? planner.lower(block.condition, "maintained") : undefined,
    body: block.body.map((statement) => planStatement(planner, statement)),
    deletes: statementsIn(block.body).some(({ kind }) => kind === "delete"),
    contacts: block.kind === "contacts" ? planContacts(planner, block.contacts) : undefined,
  };
}

export function planBuilders(planner: Planner, blocks: readonly Block[]): BuiltObject[] {
  const { layout } = planner;
  const statements = statementsIn(blocks.flatMap(({ body }) => body));
  const tables = new Set(statements.flatMap((each) => (each.kind === "build" ? builtObjects(each.builder) : [])));
  return [...tables].map((table) => {
    for (const [field, { unique }] of layout.model.schema.objects[table].fields.entries()) {
      if (unique) layout.follow(layout.reverse({ table, field }));
      note(planner, writeMutations(layout, { table, field }));
    }
    return { table, defaults: defaultsOf(planner, table) };
  });
}
