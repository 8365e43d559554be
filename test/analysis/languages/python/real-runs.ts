// Tests whole programs twice: what the checker reports, and what LangGraph really does.
import { expect, test } from "vitest";
import { check, dedent } from "../../rules/support/check";
import { RUNNERS } from "../../rules/support/run";
import { IMPORTS } from "./reading";

const SET_UP = `
    class State(TypedDict, total=False):
        log: Annotated[list[str], operator.add]
        notes: list[str]
        kind: str
        n: int
    def chain(schema, *nodes, **start):
        g = StateGraph(schema).add_sequence([(f"n{i}", node) for i, node in enumerate(nodes)])
        print(g.set_entry_point("n0").compile().invoke(start))
    def fan(schema, *nodes, **start):
        g = StateGraph(schema)
        for i, node in enumerate(nodes):
            g.add_node(f"n{i}", node).add_edge(START, f"n{i}")
        print(g.compile().invoke(start))`;

export type Program = [name: string, program: string, rules: string, result: string];

export function testPrograms(programs: Program[]): void {
  test.each(programs)("%s", async (_name, program, rules, result) => {
    const source = IMPORTS + dedent(SET_UP) + dedent(program);
    const { output, error } = await RUNNERS.python(source);
    expect(error?.split(":")[0] ?? output).toBe(result);
    const findings = (await check({ "main.py": source })).filter(({ severity }) => /error|warning/.test(severity));
    expect([...new Set(findings.map(({ rule }) => rule))].join(" ")).toBe(rules);
  });
}
