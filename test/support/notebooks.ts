/** A notebook as Jupyter saves it. A text is a code cell, and an object is any cell. */
export function notebook(cells: (string | object)[], language = "python"): string {
  const code = (source: string) => ({
    cell_type: "code",
    execution_count: null,
    metadata: {},
    outputs: [],
    source: source.match(/[^\n]*\n|[^\n]+/g) ?? [],
  });
  const stored = cells.map((cell) => (typeof cell === "string" ? code(cell) : cell));
  return `${JSON.stringify({ cells: stored, metadata: { kernelspec: { language } }, nbformat: 4, nbformat_minor: 4 }, null, 1)}\n`;
}

export const MARKDOWN = { cell_type: "markdown", metadata: {}, source: ["# Tides\n", "Not `Python` (at all"] };
export const IMPORTS = "from typing import TypedDict\nfrom langgraph.graph import StateGraph, START";
export const STATE = "class State(TypedDict):\n    total: int";
export const node = (key: string): string => `def add(state):\n    return {"${key}": state["total"] + 1}`;
export const BUILD = 'graph = StateGraph(State).add_node("add", add).add_edge(START, "add").compile()';
export const INVOKE = 'graph.invoke({"total": 1})';
