// Syntax trees to text that parses back to the same trees.
import type {
  Axis,
  Clause,
  Declaration,
  Family,
  FieldDeclaration,
  ScheduleEntry,
  Statement,
  ViewEntry,
} from "../../model/syntax.ts";
import {
  printArguments,
  printAssignment,
  printCreation,
  printExpression,
  printList,
  printName,
  printPattern,
  printString,
  printTarget,
  printWord,
} from "./print-expression.ts";

export { printExpression };

const WIDTH = 100;

const braced = (inside: string) => (inside ? `{ ${inside} }` : "{}");

/** `head { ... }` with an item on each line. */
function spread(head: string, items: readonly string[]): string {
  if (items.length === 0) return `${head} {}`;
  return `${head} {\n${items.map((item) => `  ${item.replaceAll("\n", "\n  ")}\n`).join("")}}`;
}

/** On one line if that fits. */
function fitted(head: string, items: readonly string[], separator: ", " | "  "): string {
  const line = `${head} ${braced(items.join(separator))}`;
  return line.length <= WIDTH
    ? line
    : spread(
        head,
        items.map((item) => item + separator.trim()),
      );
}

function block(head: string, body: readonly Statement[]): string {
  const items = body.map(statement);
  const short = body.length === 1 && body[0].kind !== "for" && body[0].kind !== "if";
  return short ? fitted(head, items, "  ") : spread(head, items);
}

/** What follows the clause's keyword. */
function clauseBody(clause: Clause): string {
  switch (clause.kind) {
    case "keep":
    case "delete":
    case "per":
    case "require":
    case "forbid":
      return printPattern(clause.pattern);
    case "L":
      return braced(printPattern(clause.pattern));
    case "I":
      return braced(printList(clause.names, printName));
    case "R":
      return braced(printList(clause.creations, printCreation));
    case "create":
      return printList(clause.creations, printCreation);
    case "set":
      return printList(clause.assignments, printAssignment);
    case "let":
      return `${printName(clause.name)} = ${printExpression(clause.value)}`;
    case "dangling":
    case "ties":
      return printName(clause.policy);
    case "clone": {
      const fields = clause.fields.length > 0 ? `(${printArguments(clause.fields)})` : "";
      const except = clause.except.map((pattern) => ` except ${printPattern(pattern)}`).join("");
      return `${printName(clause.of)} as ${printName(clause.as)}${fields}${except}`;
    }
    case "merge":
      return `${printName(clause.from)} into ${printName(clause.into)}`;
    case "overlap":
    case "each_order":
      return "";
    case "change":
      return `${printTarget(clause.target)} by ${printExpression(clause.by)}`;
    default:
      return printExpression(clause.value);
  }
}

function clauses(all: readonly Clause[]): string[] {
  const aligned = ({ kind }: Clause) => kind !== "L" && kind !== "I" && kind !== "R";
  const bodies = all.map(clauseBody);
  const width = all.reduce((widest, { kind }, i) => Math.max(widest, bodies[i] ? kind.length : 0), 0);
  return all.map((clause, i) => `${clause.kind.padEnd(aligned(clause) ? width : 0)} ${bodies[i]}`.trimEnd());
}

function branch({ condition, yes, no }: Extract<Statement, { kind: "if" }>): string {
  const head = `if ${printExpression(condition)}`;
  if (no.length === 0) return block(head, yes);
  const taken = spread(head, yes.map(statement));
  if (no.length === 1 && no[0].kind === "if") return `${taken} else ${branch(no[0])}`;
  return `${taken} ${spread("else", no.map(statement))}`;
}

function statement(node: Statement): string {
  switch (node.kind) {
    case "create":
    case "set":
    case "let":
      return `${node.kind} ${clauseBody(node)}`;
    case "delete":
      return `delete ${printExpression(node.part)}${node.cascade ? " cascade" : ""}`;
    case "for":
      if (node.count && node.pattern.atoms.length === 0)
        return block(`repeat ${printExpression(node.count)}`, node.body);
      return block(
        `for ${node.count ? `${printExpression(node.count)} of ` : ""}${printPattern(node.pattern)}`,
        node.body,
      );
    case "if":
      return branch(node);
    case "stop":
      return "stop";
    case "build":
      return `${printName(node.builder)}(${printArguments(node.args)})`;
  }
}

function field({ name, type, unique, initial }: FieldDeclaration): string {
  return `${printWord(name)}: ${printName(type)}${unique ? " unique" : ""}${initial ? ` = ${printExpression(initial)}` : ""}`;
}

function entry(node: ScheduleEntry): string {
  switch (node.kind) {
    case "start":
    case "until":
    case "sample":
    case "step":
      return `${node.kind} ${printExpression(node.value)}`;
    case "phase":
      return `phase ${printList(node.members, printName)}${node.update ? ` (${printName(node.update)})` : ""}`;
    default:
      return `${node.kind} ${printName(node.value)}`;
  }
}

function viewEntry(node: ViewEntry): string {
  if (node.kind === "layout") return `layout ${printName(node.value)}`;
  if (node.kind === "speed") return `speed ${printExpression(node.value)}`;
  return `colour ${printList(node.colourings, ({ object, field }) => printName(object) + (field ? `.${printWord(field)}` : ""))}`;
}

function indices(family: Family): string {
  const range =
    family.kind === "range"
      ? ` = ${printExpression(family.from)} to ${printExpression(family.to)}`
      : `: ${printName(family.type)}${family.members ? ` ${braced(printList(family.members, printExpression))}` : ""}`;
  return `${printName(family.name)}${range}${family.next ? `, ${indices(family.next)}` : ""}`;
}

const axis = ({ name, length }: Axis) => `${printWord(name)}${length ? ` wrap ${printExpression(length)}` : ""}`;

function declaration(node: Declaration): string {
  const head = "name" in node ? `${node.kind} ${printName(node.name)}` : node.kind;
  switch (node.kind) {
    case "param":
    case "var":
      return `${head}${node.type ? `: ${printName(node.type)}` : ""} = ${printExpression(node.value)}${node.prior ? ` ~ ${printExpression(node.prior)}` : ""}`;
    case "let": {
      const parameters = printList(node.parameters, ({ name, type }) => `${printName(name)}: ${printName(type)}`);
      return `${head}${parameters && `(${parameters})`} = ${printExpression(node.value)}`;
    }
    case "enum":
      return fitted(head, node.values.map(printName), ", ");
    case "object":
      return node.fields.length > 0 ? fitted(head, node.fields.map(field), ", ") : head;
    case "equation":
      return `${head}: ${printName(node.object)} => ${printExpression(node.claim)}`;
    case "rule":
    case "flow":
      return spread(head, clauses(node.clauses));
    case "init":
      return block(head, node.body);
    case "at":
    case "every":
    case "when":
      return block(`${head} ${printExpression(node.value)}`, node.body);
    case "observe":
      return `${head}${node.family ? `[${indices(node.family)}]` : ""} ${node.noisy ? "~" : "="} ${printExpression(node.value)}`;
    case "invariant":
      return `${head} ${printExpression(node.value)}`;
    case "schedule":
      return fitted(head, node.entries.map(entry), "  ");
    case "space":
      return fitted(head, node.axes.map(axis), ", ");
    case "view":
      return fitted(head, node.entries.map(viewEntry), "  ");
    case "import":
      return `${head} ${printString(node.path, node.place)}`;
  }
}

/** A `.rules` file. Throws an InputError for what text cannot say, such as a TypeScript function. */
export function print(declarations: readonly Declaration[]): string {
  const texts = declarations.map(declaration);
  const apart = (k: number) =>
    declarations[k - 1].kind !== declarations[k].kind || texts[k - 1].includes("\n") || texts[k].includes("\n");
  return texts.map((text, k) => `${k > 0 && apart(k) ? "\n" : ""}${text}\n`).join("");
}
