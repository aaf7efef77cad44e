import type { Blueprint } from "../schema/blueprint.js";

/** Source text for a table's cell, in generated code that has `words`, `handles`, a `row`, and the row's first word `at`. */
export function cellSource({ columns }: Blueprint, column: number): string {
  if (columns[column].kind === "word") return `words[(at + ${column}) | 0]`;
  const handlesBefore = (end: number) => columns.slice(0, end).filter(({ kind }) => kind !== "word").length;
  return `handles[row * ${handlesBefore(columns.length)} + ${handlesBefore(column)}]`;
}
