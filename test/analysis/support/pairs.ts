// Tests correct programs that tempt a checker, each beside the small change that makes it faulty.
import { expect, test } from "vitest";
import type { Language } from "../../../src/analysis/model/graph";
import type { RuleId } from "../../../src/analysis/rules/catalogue";
import { check, dedent, MAIN, withImports } from "../rules/support/check";

/** `⟦correct→faulty⟧` marks the change, and `--- name` begins another file. */
type Pair = [name: string, program: string, rule?: RuleId];

const SET_UP = {
  javascript: `const State = Annotation.Root({
  ...MessagesAnnotation.spec, text: Annotation<string>, mode: Annotation<string>, items: Annotation<string[]>,
  log: Annotation<string[]>({ reducer: (a, b) => a.concat(b), default: () => [] }),
});
const only = (node) => new StateGraph(State).addNode("first", () => ({ log: ["a"] })).addNode("a", node).addEdge(START, "first").addEdge("first", "a");
const g = new StateGraph(State), write = () => ({ text: "a" });`,
  python: `class State(MessagesState):
    text: str
    mode: str
    log: Annotated[list, operator.add]
def only(node): return StateGraph(State).add_sequence([("first", lambda s: {"log": ["a"]}), ("a", node)]).add_edge(START, "first")
def write(state): return {"text": "a"}
g = StateGraph(State)`,
};

export function testPairs(language: Language, pairs: Pair[]): void {
  const alarms = async (program: string, side: string) => {
    const [main, ...others] = dedent(program.replace(/⟦(.*?)→(.*?)⟧/gs, side)).split(/^ *--- (\S+)\n/m);
    const files = { [MAIN[language]]: withImports(language, `${SET_UP[language]}\n${main}`) };
    for (let index = 0; index < others.length; index += 2) files[others[index]!] = others[index + 1]!;
    return (await check(files))
      .filter(({ severity }) => severity === "error" || severity === "warning")
      .map(({ rule }) => rule);
  };
  test.each(pairs.map(([name, program, rule]) => ({ name, program, rule })))(
    `${language}: $name`,
    async ({ program, rule }) => {
      expect(await alarms(program, "$1")).toEqual([]);
      if (rule) expect(await alarms(program, "$2")).toContain(rule);
    },
  );
}
