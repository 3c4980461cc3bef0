// What the shape of a pattern says about its matches.
import { children, freeVariables } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../../../model/model.ts";

/** The part of L that a clock belongs to. */
export function clockPattern({ pattern, basis = pattern.atoms.length }: Rule): Pattern {
  const rest = pattern.atoms.slice(basis);
  const own = (expr: Expr) => !rest.some(({ id }) => freeVariables(expr).has(id));
  return {
    atoms: pattern.atoms
      .slice(0, basis)
      .map((atom) => ({ ...atom, fields: atom.fields.filter(({ value }) => own(value)) })),
    conditions: pattern.conditions.filter(own),
  };
}

type Labels = ReadonlyMap<number, string>;

const COMMUTING: readonly string[] = ["and", "or", "==", "!=", "+", "*", "min", "max"];

/** `abs(x)` or `x ^ 2`, in which `a - b` may trade sides. */
const isEven = ({ op, args: [, power] }: Extract<Expr, { kind: "apply" }>): boolean =>
  op === "abs" || (op === "^" && power.kind === "constant" && power.value === 2);

/** The text of a field of the part whose text is `of`. */
const fieldShape = (of: string, field: number): string => `${of}.${field}`;

function constraints({ atoms, conditions }: Pattern, labels: Labels): string {
  const stated = atoms.flatMap(({ id, fields }) =>
    fields.map(({ field, value }) => `==(${[fieldShape(labels.get(id) ?? "", field), shapeOf(value, labels)].sort()})`),
  );
  return [...stated, ...conditions.map((condition) => shapeOf(condition, labels))].sort().join(";");
}

/** Text that is the same for expressions that differ only in the names they bind and the order of what commutes. */
export function shapeOf(expr: Expr, labels: Labels = new Map()): string {
  const parts = () => children(expr).map((child) => shapeOf(child, labels));
  switch (expr.kind) {
    case "constant":
      return expr.param ? `param ${expr.param}` : JSON.stringify(String(expr.value));
    case "variable":
      return labels.get(expr.id) ?? `#${expr.id}`;
    case "var":
      return `var ${expr.index}`;
    case "field":
      return fieldShape(shapeOf(expr.of, labels), expr.field);
    case "apply":
      if (isEven(expr) && expr.args[0].kind === "apply" && expr.args[0].op === "-")
        return `${expr.op}(between(${expr.args[0].args.map((arg) => shapeOf(arg, labels)).sort()}))`;
      if (expr.op === "distance") return `distance(${parts().slice(0, 2).sort()})`;
      if (expr.op === ">" || expr.op === ">=") return `${expr.op.replace(">", "<")}(${parts().reverse()})`;
      return `${expr.op}(${COMMUTING.includes(expr.op) ? parts().sort() : parts()})`;
    case "aggregate": {
      const { atoms } = expr.pattern;
      const inner = new Map([...labels, ...atoms.map(({ id }, i) => [id, `$${labels.size + i}`] as const)]);
      const term = expr.term ? shapeOf(expr.term, inner) : "";
      return `${expr.op}[${atoms.map(({ object }) => object)}](${term}|${constraints(expr.pattern, inner)})`;
    }
    case "connected":
    case "component_size":
      return `${expr.kind}[${expr.through}](${parts().sort()})`;
    default:
      return `${expr.kind === "function" ? expr.call : expr.kind}(${parts()})`;
  }
}

/** Orderings tried for one pattern. A pattern with more is not looked at. */
const ORDERINGS = 720;

/** How many orderings of its atoms leave the pattern as it is. */
export function symmetries(pattern: Pattern): number {
  const { atoms } = pattern;
  const shape = (label: (atom: Atom, i: number) => string) =>
    constraints(pattern, new Map(atoms.map((atom, i) => [atom.id, label(atom, i)])));
  if (new Set(atoms.map(({ object }) => object)).size === atoms.length) return 1;
  // Two atoms can trade places only if the pattern looks the same from both.
  const views = atoms.map((atom) => `${atom.object} ${shape((other) => (other === atom ? "@" : `#${other.object}`))}`);
  let orders: number[][] = [[]];
  for (const view of views) {
    const alike = views.flatMap((other, j) => (other === view ? [j] : []));
    orders = orders.flatMap((order) => alike.filter((j) => !order.includes(j)).map((j) => [...order, j]));
    if (orders.length > ORDERINGS) return 1;
  }
  const written = shape((_, i) => `#${i}`);
  return orders.filter((order) => shape((_, i) => `#${order[i]}`) === written).length;
}
