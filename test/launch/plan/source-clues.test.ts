import path from "node:path";
import { expect, test } from "vitest";
import { readsTerminal, runsGraphIndirectly } from "../../../src/launch/plan/source-clues";
import { makeProject } from "../../support/project";

test.each<[Record<string, string>, boolean]>([
  [{ "main.py": "from chat import loop", "chat.py": "input('> ')" }, true],
  [
    {
      "main.py": "import os, app.ui as ui",
      "src/app/ui.py": "from . import (\r\n  ask,\r\n)",
      "src/app/ask.py": "getpass()",
    },
    true,
  ],
  [{ "main.py": "import a.b.c", "a/b/c.py": "from ..d import e", "a/d/__init__.py": "Prompt.ask('?')" }, true],
  [{ "main.py": "import other\nparse_input(x)", "other.py": "import main", "unused.py": "input()" }, false],
  [{ "main.ts": 'import { ask } from "./ui.js";', "ui.ts": 'import "node:readline";' }, true],
  [{ "main.ts": 'import "./gone"; import "express";' }, false],
])("whether a program reads the terminal (%#)", (files, expected) => {
  const folder = makeProject(files, null);
  expect(readsTerminal(path.join(folder, Object.keys(files)[0]!), folder)).toBe(expected);
});

test.each([
  ["self.app.invoke(body)\nHTTPServer(address, Handler).serve_forever()", true],
  ['graph.stream(line)\nif __name__ == "__main__":\n  Chat().start()', true],
  ['model.invoke(messages)\nif __name__ == "__main__":\n  print(graph.get_graph())', false],
  ["class Service:\n  def ask(self): return graph.invoke({})", false],
])("whether a file runs its graph from a method (%#)", (text, expected) => {
  expect(runsGraphIndirectly(text, "graph")).toBe(expected);
});
