import { expect, test } from "vitest";
import { GraphReader } from "../../../../src/analysis/workspace/reader";
import { graphOf, memoryHost, printChannels, printOutcomes, printShape } from "../../support/reading";

const STATE = `from typing import TypedDict\nclass State(TypedDict):\n    text: str\n`;

function graph(imports: string, state = "State"): string {
  return `${imports}\nfrom langgraph.graph import StateGraph\nStateGraph(${state}).compile()\n`;
}

test.each<[string, Record<string, string>]>([
  ["a sibling", { "app/main.py": graph("from state import State"), "app/state.py": STATE }],
  ["a relative import", { "a/b/main.py": graph("from ..state import State as S", "S"), "a/state.py": STATE }],
  [
    "a source folder with a dot",
    {
      "app/main.py": graph("from core.state import State"),
      "pyproject.toml": "",
      "libs/agent.core/src/core/state.py": STATE,
    },
  ],
  ["a relative module", { "a/main.py": graph("from . import state", "state.State"), "a/state.py": STATE }],
  [
    "a dotted import",
    { "main.py": graph("import a.b.state", "a.b.state.State"), "a/__init__.py": "", "a/b/state.py": STATE },
  ],
  ["a star", { "main.py": graph("from os import *\nfrom state import *"), "state.py": STATE }],
  [
    "a re-export",
    { "main.py": graph("from a import State"), "a/__init__.py": "from .state import *", "a/state.py": STATE },
  ],
  [
    "a package that imports its own module",
    { "a/__init__.py": graph("from . import state", "state.State"), "a/state.py": STATE },
  ],
  [
    "a src layout",
    { "tests/main.py": graph("from a.state import State"), "src/a/__init__.py": "", "src/a/state.py": STATE },
  ],
  ["the name src", { "src/a/main.py": graph("from src.a.state import State"), "src/a/state.py": STATE }],
  [
    "another source root",
    {
      "apps/x/main.py": graph("from core.state import State"),
      "libs/core/src/core/state.py": STATE,
      "pyproject.toml": "",
    },
  ],
  [
    "the package's root before a namesake inside it",
    { "a/main.py": graph("from state import State"), "a/__init__.py": "", "a/state.py": "", "state.py": STATE },
  ],
  ["a cycle", { "main.py": graph("from state import State"), "state.py": `import main\n${STATE}` }],
  [
    "an import that is tried",
    { "main.py": graph("try:\n    from state import State\nexcept ImportError:\n    State = None"), "state.py": STATE },
  ],
  [
    "the second import that is tried",
    {
      "main.py": graph("try:\n    from gone import State\nexcept ImportError:\n    from state import State"),
      "state.py": STATE,
    },
  ],
  [
    "an import inside a function",
    {
      "main.py":
        "import langgraph.graph as lg\ndef make():\n    from state import State\n    return lg.StateGraph(State).compile()",
      "state.py": STATE,
    },
  ],
  [
    "a module whose main block redefines it",
    { "main.py": graph("from state import State"), "state.py": `${STATE}if __name__ == "__main__":\n    State = dict` },
  ],
])("a schema is found through %s", async (_name, files) => {
  expect(printChannels(await graphOf(files))).toBe("text");
});

test("a module that is missing is named", async () => {
  const { unknown } = await graphOf({ "a/main.py": graph("from .state import State") });
  expect(unknown[0]!.reason).toContain("`.state` was not found");
});

test("the file that uses a class finishes its graph", async () => {
  const found = await graphOf({
    "a/setup.py": `from langgraph.graph import StateGraph\n${STATE}class Setup:\n    def make(self, name):\n        return StateGraph(State).add_node(name, lambda s: {})`,
    "a/main.py": `from .setup import Setup\nSetup().make("x").set_entry_point("x").compile()`,
  });
  expect([printShape(found), found.unknown, found.exportedAs]).toEqual(["x START>x", [], undefined]);
});

test("an edit to a submodule that a node reaches is seen", async () => {
  const files = {
    "main.py": `import a\nfrom langgraph.graph import StateGraph\n${STATE}def n(s): return a.b.update()\nStateGraph(State).add_node(n).compile()`,
    "a/__init__.py": "",
    "a/b.py": "def update(): return {}",
  };
  const reader = new GraphReader(memoryHost(files));
  const outcomes = async () => printOutcomes((await reader.graphsIn("/project/main.py"))[0]!.nodes[0]!);
  expect(await outcomes()).toBe("-");
  files["a/b.py"] = `def update(): return {"text": 1}`;
  expect(reader.invalidate("/project/a/b.py")).toContain("/project/main.py");
  expect(await outcomes()).toBe("text");
});
