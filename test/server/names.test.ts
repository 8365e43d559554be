import { afterAll, beforeAll, expect, test } from "vitest";
import {
  type ClientCapabilities,
  type CompletionItem,
  type DocumentHighlight,
  DocumentHighlightKind,
  type Hover,
  type Location,
  type SymbolInformation,
  type TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import { USES_REQUEST, type UsesResult } from "../../src/server/requests";
import { LanguageClient } from "../support/language-client";
import { makeProject } from "../support/project";

const FILES = {
  "nodes.py": `from typing import TypedDict
class State(TypedDict):
    topic: str
    draft: str
def write(state: State):
    return {"draft": state["topic"] + state.get("draft", "")}
def route(state: State):
    return "stop" if state["draft"] else "again"
`,
  "graph.py": `from langgraph.graph import END, START, StateGraph
from nodes import State, route, write
WRITER = "writer"
builder = StateGraph(State)
builder.add_node("writer", write)
builder.add_edge(START, WRITER)
builder.add_conditional_edges("writer", route, {"again": "writer", "stop": END})
graph = builder.compile()
`,
  "partly.py": `from langgraph.graph import START, MessagesState, StateGraph
from plugins import extend
builder = StateGraph(MessagesState).add_node("chat", lambda state: {}).add_edge(START, "chat")
extend(builder)
graph = builder.compile()
`,
};
type Name = keyof typeof FILES;

const capabilities: ClientCapabilities = {
  workspace: { workspaceEdit: { documentChanges: true, changeAnnotationSupport: {} } },
  textDocument: { rename: { prepareSupport: true }, hover: { contentFormat: ["markdown"] } },
};
let client: LanguageClient;

const documentOf = (text: string) => TextDocument.create("", "", 0, text);
const at = (text: string, needle: string) => ({
  position: documentOf(text).positionAt(text.indexOf(needle.replace("|", "")) + needle.indexOf("|")),
});
const ask = <T>(method: string, name: Name, needle: string, more = {}) =>
  client.ask<T>(method, name, { ...at(FILES[name], needle), ...more });
const placeOf = ({ uri, range }: Location) => `${uri.split("/").at(-1)}:${range.start.line + 1}`;
const lastMessage = () => client.received.findLast(({ method }) => method === "window/showMessage")?.params;

beforeAll(async () => {
  client = new LanguageClient(makeProject(FILES, null), { capabilities });
  await client.start();
  await client.open("graph.py");
});

afterAll(async () => {
  expect(client.received.filter(({ method }) => method === "window/logMessage")).toEqual([]);
  await client.stop();
});

test.each([
  ["graph.py", 'add_node("wri|ter"'],
  ["graph.py", "START, WRI|TER"],
  ["nodes.py", '"aga|in"'],
] as const)("hover on a node in %s at %s", async (name, needle) => {
  expect((await ask<Hover>("hover", name, needle)).contents).toMatchObject({
    value: [
      "Node `writer` of `graph`.",
      "",
      "- Reads: `topic`, `draft`",
      "- Writes: `draft`",
      "- Comes after: START, `writer` (route `again`)",
      "- Goes to: `writer` (route `again`), END (route `stop`)",
    ].join("\n"),
  });
});

test("references tell a key's reads from its writes", async () => {
  const references = await ask<Location[]>("references", "nodes.py", "dra|ft", {
    context: { includeDeclaration: false },
  });
  expect(references.map(placeOf)).toEqual(["nodes.py:6", "nodes.py:6", "nodes.py:8"]);
  const params = { textDocument: { uri: client.uri("nodes.py") }, ...at(FILES["nodes.py"], "dra|ft") };
  const uses = await client.connection.sendRequest<UsesResult>(USES_REQUEST, params);
  expect(uses.map(({ role }) => role)).toEqual(["declaration", "write", "read", "read"]);
  const { Text, Read, Write } = DocumentHighlightKind;
  const highlights = await ask<DocumentHighlight[]>("documentHighlight", "nodes.py", "dra|ft");
  expect(highlights.map(({ kind }) => kind)).toEqual([Text, Write, Read, Read]);
});

test("a node's references include a constant and its use", async () => {
  const found = await ask<Location[]>("references", "graph.py", 'node("wr|iter', {
    context: { includeDeclaration: true },
  });
  expect(found.map(placeOf)).toEqual([3, 5, 6, 7, 7].map((line) => `graph.py:${line}`));
});

test("nodes are in the outline and among the workspace's symbols", async () => {
  const outline = await client.ask<SymbolInformation[]>("documentSymbol", "graph.py");
  expect(outline.map(({ name, containerName, location }) => [name, containerName, placeOf(location)])).toEqual([
    ["writer", "graph", "graph.py:5"],
  ]);
  const found = await client.connection.sendRequest<SymbolInformation[]>("workspace/symbol", { query: "Cht" });
  expect(found.map(({ location }) => placeOf(location))).toEqual(["partly.py:3"]);
});

test("completion works while the line is half typed", async () => {
  const text = FILES["graph.py"].replace("builder.add_node", 'builder.add_edge(START, "w\nbuilder.add_node');
  await client.edit("graph.py", text);
  const items = await client.ask<CompletionItem[]>("completion", "graph.py", at(text, 'START, "w|'));
  expect(items).toMatchObject([{ label: "writer", textEdit: { range: { start: at(text, 'START, "|w').position } } }]);
  await client.edit("graph.py", FILES["graph.py"]);
});

test("rename edits a file that is not open, and mentions stored threads", async () => {
  expect(await ask("prepareRename", "nodes.py", '["to|pic')).toMatchObject({ placeholder: "topic" });
  const { changes } = await ask<WorkspaceEdit>("rename", "nodes.py", '["to|pic', { newName: "theme" });
  expect(TextDocument.applyEdits(documentOf(FILES["nodes.py"]), changes![client.uri("nodes.py")]!)).toBe(
    FILES["nodes.py"].replaceAll("topic", "theme"),
  );
  expect(lastMessage()).toMatchObject({
    type: 3,
    message: expect.stringContaining("Stored threads keep the old name"),
  });
});

test("rename leaves a variable to the language's own tools, and says why it refuses a name", async () => {
  expect(await ask("prepareRename", "graph.py", "START, WRI|TER")).toBeNull();
  expect(await ask("prepareRename", "graph.py", '"writer", wr|ite')).toBeNull();
  await expect(ask("rename", "graph.py", 'node("wr|iter', { newName: "draft" })).rejects.toThrow(
    "already has a state key",
  );
});

test("rename asks for a preview where a part is not understood", async () => {
  const edit = await ask<WorkspaceEdit>("rename", "partly.py", '"ch|at"', { newName: "talk" });
  const [{ edits }] = edit.documentChanges as [TextDocumentEdit];
  expect(TextDocument.applyEdits(documentOf(FILES["partly.py"]), edits)).toBe(
    FILES["partly.py"].replaceAll("chat", "talk"),
  );
  const asking = edits.map((each) => edit.changeAnnotations![(each as { annotationId: string }).annotationId]!);
  expect(asking.filter(({ needsConfirmation }) => needsConfirmation)).toMatchObject([
    { label: expect.stringContaining("extend") },
  ]);
  expect(lastMessage()).toMatchObject({
    type: 2,
    message: expect.stringMatching(/could not see every use.*partly.py:4/),
  });
});
