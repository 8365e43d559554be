import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually, fileUri, open, positionOf, write } from "./support";
import { type Stop, Watcher } from "./watcher";

const debugGraph = () => vscode.commands.executeCommand("superstep.debugGraph");

async function lineOf(stop: Stop, document: vscode.TextDocument): Promise<string> {
  const { source, line } = await stop.frame();
  // Under code-server the workbench gives a remote URI in place of the path.
  assert.ok(source?.path?.replaceAll("\\", "/").endsWith(vscode.workspace.asRelativePath(document.uri)), source?.path);
  return document.lineAt(line - 1).text.trim();
}

function inspectorIsOpen(): boolean {
  return vscode.window.tabGroups.all.slice(1).some(({ tabs }) => tabs.some(({ label }) => label === "State Inspector"));
}

async function setOpenOnDebug(value: boolean | undefined): Promise<void> {
  await vscode.workspace.getConfiguration("superstep.inspector").update("openOnDebug", value, true);
}

function setBreakpoint(document: vscode.TextDocument, text: string): void {
  vscode.debug.addBreakpoints([
    new vscode.SourceBreakpoint(new vscode.Location(document.uri, positionOf(document, text))),
  ]);
}

const LANGUAGES = [
  { extension: "ts", lineDebugger: "pwa-node", declare: "function", first: /^const topic/, last: "return new Command" },
  {
    extension: "py",
    lineDebugger: "superstep-debugpy",
    declare: "def",
    first: /^topic: Topic/,
    last: "return Command",
  },
];

for (const { extension, lineDebugger, declare, first, last } of LANGUAGES)
  describe(`Debug Graph, .${extension}`, () => {
    const example = `customer-service/mended.${extension}`;
    let watcher: Watcher;
    beforeEach(() => (watcher = new Watcher()));
    afterEach(() => watcher.dispose());

    it("steps a file with no launch.json, and opens the inspector", async () => {
      const document = await open(example);
      await debugGraph();
      const entry = await watcher.nextStop();
      assert.match(await lineOf(entry, document), new RegExp(`^${declare} classify`));
      await entry.step("next");
      const second = await watcher.nextStop();
      assert.match(await lineOf(second, document), new RegExp(`^${declare} refund`));
      assert.equal(await second.evaluate("log.length"), "2");
      await second.step("continue");
      await watcher.ended();
      assert.match(watcher.output, /Your refund is on its way\./);
      await eventually("the inspector", inspectorIsOpen);
    });

    it("goes from a superstep stop to a line breakpoint and back", async () => {
      const document = await open(example);
      setBreakpoint(document, last);
      await debugGraph();
      await (await watcher.nextStop()).step("next");

      const atLine = await watcher.nextStop();
      assert.equal(atLine.session.type, lineDebugger, watcher.output);
      assert.match(await lineOf(atLine, document), new RegExp(`^${last}`));
      assert.equal(await atLine.evaluate("topic"), "'refund'");
      await atLine.step("continue");

      const back = await watcher.nextStop();
      assert.equal(back.session.type, "superstep");
      assert.match(await lineOf(back, document), new RegExp(`^${declare} refund`));
      assert.doesNotMatch(watcher.output, /Debugger (listening|attached)/);
    });

    it("with a line debugger attached, stops once at a node's breakpoint and prints once", async () => {
      setBreakpoint(await open(example), last);
      vscode.debug.addBreakpoints([new vscode.FunctionBreakpoint("refund")]);
      await debugGraph();
      for (const type of ["superstep", lineDebugger, "superstep"]) {
        const stop = await watcher.nextStop();
        assert.equal(stop.session.type, type);
        await stop.step("continue");
      }
      await watcher.ended();
      assert.equal(watcher.output.match(/Your refund is on its way\./g)?.length, 1, watcher.output);
    });

    it("steps into a node's first line, and with openOnDebug off shows the inspector only when asked", async () => {
      await vscode.commands.executeCommand("workbench.action.closeAllGroups");
      await eventually("the inspector to close", () => !inspectorIsOpen());
      await setOpenOnDebug(false);
      const document = await open(example);
      await debugGraph();
      await (await watcher.nextStop()).step("stepIn");
      const inside = await watcher.nextStop();
      assert.equal(inside.session.type, lineDebugger, watcher.output);
      assert.match(await lineOf(inside, document), first);
      await setOpenOnDebug(undefined);
      assert.equal(inspectorIsOpen(), false);
      await vscode.commands.executeCommand("superstep.showInspector");
      await eventually("the inspector", inspectorIsOpen);
    });
  });

describe("Debug Graph on a Python server", () => {
  const SERVER = `import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.request import urlopen
from langgraph.graph import START, StateGraph

def read(state):
    return {"password": os.environ["PASSWORD"]}

graph = StateGraph(dict).add_node("read", read).add_edge(START, "read").compile()

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        print(graph.invoke({}), flush=True)
        os._exit(0)

server = HTTPServer(("127.0.0.1", 0), Handler)
Thread(target=urlopen, args=[f"http://127.0.0.1:{server.server_port}"]).start()
server.serve_forever()
`;
  let watcher: Watcher;
  before(() => (watcher = new Watcher()));
  after(async () => {
    await watcher.dispose();
    await vscode.workspace.fs.delete(fileUri(".env"));
  });

  it("runs a file that invokes its graph in a handler method, with the workspace's .env", async () => {
    await write(".env", "PASSWORD=pa#ss\nno_proxy=127.0.0.1\n");
    await write("server.py", SERVER);
    await open("server.py");
    await debugGraph();
    await (await watcher.nextStop()).step("continue");
    await watcher.ended();
    assert.match(watcher.output, /'password': 'pa#ss'/);
  });
});

describe("Debug Graph on a Python chat", () => {
  const CHAT = `from typing import TypedDict
from langgraph.graph import START, StateGraph
from asking import ask

class State(TypedDict):
    said: str

graph = StateGraph(State).add_node("echo", lambda state: state).add_edge(START, "echo").compile()
graph.invoke({"said": ask()})
`;
  let watcher: Watcher;
  before(() => (watcher = new Watcher()));
  after(() => watcher.dispose());

  it("gives the keyboard to an input() in an imported module", async () => {
    await write("asking.py", "def ask():\n    open('asked', 'w').close()\n    return input('> ')\n");
    await write("talk.py", CHAT);
    await open("talk.py");
    await debugGraph();
    await eventually("the question", async () => (await vscode.workspace.findFiles("asked")).length > 0);
    vscode.window.terminals.at(-1)!.sendText("hello");
    assert.match(await (await watcher.nextStop()).evaluate("said"), /hello/);
  });
});
