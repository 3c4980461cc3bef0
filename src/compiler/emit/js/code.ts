// Generated JavaScript as a small tree of statements, and its one printer.

export type Code = string | false | undefined | readonly Code[] | { readonly head: string; readonly body: Code };

export function isEmpty(code: Code): boolean {
  return Array.isArray(code) ? code.every(isEmpty) : !code;
}

export const block = (head: string, ...body: Code[]): Code => ({ head, body });

/** A block that is left out when it would do nothing. */
export const around = (head: string, ...body: Code[]): Code => !isEmpty(body) && { head, body };

export function when(condition: string, ...body: Code[]): Code {
  return condition === "true" ? around("", body) : around(`if (${condition})`, body);
}

export const and = (conditions: readonly string[]): string =>
  conditions.filter((condition) => condition !== "true").join(" && ") || "true";

export const or = (conditions: readonly string[]): string =>
  conditions.length === 0 ? "false" : `(${conditions.join(" || ")})`;

export function dispatch(value: string, cases: Iterable<readonly [number, Code]>): Code {
  const arms = [...cases].map(([label, body]) => !isEmpty(body) && block(`case ${label}:`, body, "break;"));
  return around(`switch (${value})`, arms);
}

export function numeral(value: number): string {
  return value < 0 || Object.is(value, -0) ? `(-${-value})` : String(value);
}

export function print(code: Code): string {
  const lines: string[] = [];
  const walk = (node: Code, indent: string): void => {
    if (!node) return;
    if (typeof node === "string") lines.push(indent + node);
    else if ("head" in node) {
      lines.push(`${indent}${node.head} {`);
      walk(node.body, `${indent}  `);
      lines.push(`${indent}}`);
    } else for (const child of node) walk(child, indent);
  };
  walk(code, "");
  return lines.join("\n");
}

export const mentions = (code: Code, name: string): boolean => new RegExp(`\\b${name}\\b`).test(print(code));
