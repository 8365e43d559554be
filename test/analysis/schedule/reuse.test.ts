import { expect, test } from "vitest";
import { check, withImports } from "../rules/support/check";

const program = (top: string, second: string): string =>
  withImports(
    "python",
    `${top}
class State(TypedDict):
    note: str
    mode: str
g = StateGraph(State).add_node("plan", lambda s: {"mode": "a" if coin() else "b"}).add_edge(START, "plan")
g.add_node("left", lambda s: {"note": "l"} if s["mode"] == "a" else {}).add_edge("plan", "left")
g.add_node("right", lambda s: {"note": "r"} if s["mode"] == "${second}" else {}).add_edge("plan", "right")
g.add_conditional_edges("left", lambda s: "plan" if coin() else END).compile()`,
  );

async function clashes(source: string): Promise<string[]> {
  const findings = (await check({ "main.py": source })).filter(({ rule }) => rule === "missing-reducer");
  const spans = findings.flatMap(({ span, related }) => [span, related[0]!.span]);
  return spans.map(({ start }) => source.slice(start, start + 11));
}

test("the plan of a cycle follows the code as it moves, and is made again when a condition changes", async () => {
  const both = ['"note": "r"', '"note": "l"'];
  expect(await clashes(program("", "a"))).toEqual(both);
  expect(await clashes(program("# A comment moves everything.", "a"))).toEqual(both);
  expect(await clashes(program("", "b"))).toEqual([]);
});

test("a key that is set to one of a few constants takes no other value", async () => {
  expect(await clashes(program("", "c").replace('== "a" else', '!= "z" else'))).toEqual([]);
});
