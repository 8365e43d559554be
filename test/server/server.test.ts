import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  CancellationTokenSource,
  type CodeAction,
  type CodeLens,
  type Diagnostic,
  ErrorCodes,
  FileChangeType,
  type Hover,
  type Location,
  type Position,
} from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import { GRAPHS_CHANGED_NOTIFICATION, PREVIEW_REQUEST, type PreviewResult } from "../../src/server/requests";
import { LanguageClient } from "../support/language-client";
import {
  CLASH,
  GRAPH,
  inFolder,
  LEFTOVER_EDGE,
  MENDED_STATE,
  PARTLY_KNOWN,
  PYTHON,
  SINGLE,
  STATE,
} from "../support/programs";
import { makeProject, root } from "../support/project";

const FOLDERS = [
  "unopened",
  "schema",
  "typing",
  "watched",
  "removed",
  "renamed",
  "settings",
  "fixes",
  "browse",
  "second root",
];
let client: LanguageClient;

const rules = async (name: string) => (await client.diagnostics(name)).map((diagnostic) => diagnostic.code);
const positionOf = (text: string, needle: string): Position =>
  TextDocument.create("", "", 0, text).positionAt(
    text.indexOf(needle.replace("|", "")) + Math.max(needle.indexOf("|"), 0),
  );

beforeAll(async () => {
  const files = Object.assign({}, ...FOLDERS.map((folder) => inFolder(folder, CLASH)));
  const more = { "browse/chat.ts": PARTLY_KNOWN, "browse/desk.ts": LEFTOVER_EDGE };
  client = new LanguageClient(makeProject({ ...files, ...more }, null), { folders: FOLDERS.slice(0, -1) });
  await client.start();
});

afterAll(async () => {
  expect(client.received.filter(({ method }) => method === "window/logMessage")).toEqual([]);
  expect(await client.stop()).toBe(0);
});

describe("diagnostics", () => {
  test("come unasked for files that are not open, with their places and the rule's page", async () => {
    await expect.poll(() => client.shown("unopened/graph.ts"), { timeout: 60_000 }).toHaveLength(1);
    const [diagnostic] = client.shown("unopened/graph.ts")!;
    expect(diagnostic).toMatchObject({ code: "missing-reducer", severity: 1, source: "superstep" });
    expect(fileURLToPath(diagnostic!.codeDescription!.href)).toBe(path.join(root, "docs/rules/missing-reducer.md"));
    expect(diagnostic!.relatedInformation!.map(({ location }) => location)).toContainEqual({
      uri: client.uri("unopened/state.ts"),
      range: { start: { line: 4, character: 2 }, end: { line: 4, character: 7 } },
    });
  });

  test("follow the unsaved text of an imported schema, and the disk again once it is closed", async () => {
    await client.open("schema/state.ts");
    await client.edit("schema/state.ts", MENDED_STATE);
    await expect.poll(() => client.shown("schema/graph.ts"), { timeout: 60_000 }).toEqual([]);
    await client.close("schema/state.ts");
    expect(await rules("schema")).toEqual(["missing-reducer"]);
  });

  test("do not grow while the code does not parse", async () => {
    await client.open("typing/graph.ts");
    const misspelt = GRAPH.replace('.addEdge("left", END)', '.addEdge("left", "rihgt")');
    expect(await rules("typing")).toEqual(["missing-reducer"]);
    for (const half of ['.addEdge("le', '.addNode("third", (state) => {', ".addEdge(", "const x = {", "`"]) {
      await client.edit("typing/graph.ts", misspelt.replace('.addEdge(START, "right")', `${half}\n$&`));
      expect(
        (await rules("typing")).filter((rule) => rule !== "missing-reducer"),
        half,
      ).toEqual([]);
    }
    await client.edit("typing/graph.ts", misspelt);
    expect(await rules("typing")).toContain("unknown-node");
  });

  test("follow files that change, come and go on disk", async () => {
    await client.save("watched/state.ts", null);
    expect(await rules("watched")).toEqual([]);
    await client.save("watched/state.ts", STATE);
    await client.save("watched/desk.ts", LEFTOVER_EDGE);
    expect((await rules("watched")).sort()).toEqual(["goto-with-static-edge", "missing-reducer"]);
    await client.save("watched/.gitignore", "desk.ts\n");
    expect(await rules("watched")).toEqual(["missing-reducer"]);
    await client.save("removed", null);
    expect(await rules("removed")).toEqual([]);
    expect(client.received.map(({ method }) => method)).toContain("client/registerCapability");
  });

  test("move with a folder that is renamed", async () => {
    const [from, to] = ["renamed/before", "renamed/after"];
    fs.mkdirSync(path.join(client.root, from));
    await client.save(`${from}/desk.ts`, LEFTOVER_EDGE);
    expect(await rules(from)).toEqual(["goto-with-static-edge"]);
    fs.renameSync(path.join(client.root, from), path.join(client.root, to));
    const changes = [
      { uri: client.uri(from), type: FileChangeType.Deleted },
      { uri: client.uri(to), type: FileChangeType.Created },
    ];
    await client.connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
    expect([await rules(from), await rules(to)]).toEqual([[], ["goto-with-static-edge"]]);
  });

  test.each([
    ["ranges.ts", SINGLE.replace("return {", '"🙂"; return {')],
    ["ranges.py", PYTHON.replace("return {", '"🙂"; return {')],
  ])("count UTF-16 units in %s, with a byte-order mark, CRLF and a ranged edit", async (name, source) => {
    const text = `\ufeff${source.replaceAll("\n", "\r\n")}`;
    await client.open(name, text);
    const start = positionOf(text, '"|🙂');
    await client.edit(name, "𝒳", { start, end: start });
    const [{ range, relatedInformation }] = (await client.diagnostics(name)) as [Diagnostic];
    const edited = TextDocument.create("", "", 0, text.replace("🙂", "𝒳🙂"));
    const marked = [range, ...relatedInformation!.map(({ location }) => location.range)];
    expect(marked.map((range) => edited.getText(range).replaceAll('"', ""))).toEqual(["notes", "notes", "notes"]);
    await client.close(name);
  });

  test("follow superstep.json, and mark its faults", async () => {
    await client.save("settings/superstep.json", '{ "rules": { "missing-reducer": "hint" } }');
    expect(await client.diagnostics("settings")).toMatchObject([{ severity: 4 }]);
    expect(client.received.findLast(({ method }) => method === GRAPHS_CHANGED_NOTIFICATION)?.params).toEqual({
      uris: expect.arrayContaining([client.uri("settings/graph.ts")]),
    });
    await client.save("settings/superstep.json", '{ "exclude": ["graph.ts"], "rule": {} }');
    expect(await client.diagnostics("settings")).toMatchObject([
      { message: 'There is no setting "rule". Use "rules" or "exclude".', range: { start: { character: 27 } } },
    ]);
  });

  test("follow workspace folders, and cover an open file outside them", async () => {
    const folder = [{ name: "second", uri: client.uri("second root") }];
    const change = (event: object) =>
      client.connection.sendNotification("workspace/didChangeWorkspaceFolders", { event });
    await change({ added: folder, removed: [] });
    expect(await rules("second root")).toEqual(["missing-reducer"]);
    await change({ added: [], removed: folder });
    expect(await rules("second root")).toEqual([]);
    await client.open("never saved.ts", SINGLE);
    expect(await rules("never saved.ts")).toEqual(["missing-reducer"]);
    await client.close("never saved.ts");
    expect(await rules("never saved.ts")).toEqual([]);
  });

  test("cover Python, where a comment silences them too", async () => {
    await client.open("graph.py", PYTHON);
    expect(await rules("graph.py")).toEqual(["missing-reducer"]);
    const hover = await client.ask<Hover>("hover", "graph.py", { position: positionOf(PYTHON, '{"no|tes"') });
    expect(hover.contents).toMatchObject({ value: expect.stringContaining("written by `left`, `right`") });
    await client.edit("graph.py", PYTHON.replaceAll("]}\n", "]}  # superstep-ignore missing-reducer\n"));
    expect(await rules("graph.py")).toEqual([]);
  });

  test("cover Python with definitions, lenses and fixes", async () => {
    const text = PYTHON.replace(
      "class State(TypedDict):\n    notes: list[str]",
      "@dataclass\nclass State:\n    notes: list[str]\n    limit: int = 3",
    ).replace("from typing import TypedDict", "from dataclasses import dataclass");
    await client.open("record.py", text);
    const position = positionOf(text, 'START, "ri|ght"');
    const [added] = await client.ask<Location[]>("definition", "record.py", { position });
    expect(added!.range.start).toEqual(positionOf(text, "add_node(|right)"));
    const [lens] = await client.ask<CodeLens[]>("codeLens", "record.py");
    expect(lens!.command!.arguments).toMatchObject([
      { language: "python", exportedAs: "graph", inputTemplate: '{"notes":[]}' },
    ]);
    const diagnostics = await client.diagnostics("record.py");
    const [fix] = await client.ask<CodeAction[]>("codeAction", "record.py", {
      range: diagnostics[0]!.range,
      context: { diagnostics },
    });
    expect(JSON.stringify(fix!.edit)).toContain("Annotated[list[str], operator.add]");
    await client.close("record.py");
  });

  test("cover an agent with lenses", async () => {
    await client.open("agent.py", 'from langchain.agents import create_agent\nhelper = create_agent("openai:a")\n');
    const lenses = await client.ask<CodeLens[]>("codeLens", "agent.py");
    expect(lenses.map(({ command }) => command!.title)).toEqual(["Debug Graph", "Show Graph"]);
    expect(lenses[0]!.command!.arguments).toMatchObject([
      { line: 2, exportedAs: "helper", inputTemplate: '{"messages":[{"role":"user","content":""}]}' },
    ]);
    await client.close("agent.py");
  });

  test("say that a file is too large to check", async () => {
    await client.open("huge.ts", SINGLE + " ".repeat(5_000_000));
    expect((await client.diagnostics("huge.ts"))[0]?.message).toContain("larger than 5 MB");
    await client.close("huge.ts");
  });
});

describe("quick fixes", () => {
  const texts: Record<string, string> = {
    "fixes/state.ts": STATE.replaceAll("\n", "\r\n"),
    "fixes/graph.ts": GRAPH.replaceAll("\n", "\r\n"),
  };
  const offered = async (only?: string[]) => {
    const diagnostics = await client.diagnostics("fixes");
    const params = { range: diagnostics[0]!.range, context: { diagnostics, only } };
    return client.ask<CodeAction[]>("codeAction", "fixes/graph.ts", params);
  };
  beforeAll(() => Promise.all(Object.entries(texts).map(([name, text]) => client.open(name, text))));

  test.each([
    [/reducer/i, "fixes/state.ts"],
    [/^Ignore missing-reducer here$/, "fixes/graph.ts"],
  ])("%s clears the finding, and keeps the line endings of %s", async (title, name) => {
    const action = (await offered()).find((candidate) => title.test(candidate.title));
    const edits = action!.edit!.changes![client.uri(name)]!;
    const mended = TextDocument.applyEdits(TextDocument.create("", "", 0, texts[name]!), edits);
    expect(mended).not.toMatch(/[^\r]\n/);
    await client.edit(name, mended);
    expect(await rules("fixes")).toEqual([]);
    await client.edit(name, texts[name]!);
  });

  test("are left out when only another kind is wanted", async () => {
    expect(await offered(["source.organizeImports"])).toEqual([]);
  });
});

describe("browsing", () => {
  test.each([
    ["state.ts", STATE, "no|tes", "written by `left`, `right`"],
    ["graph.ts", GRAPH, "{ no|tes: [state", "No reducer"],
    ["graph.ts", GRAPH, "state.to|pic", "no node writes it"],
  ])("hover on a key in %s, case %#", async (name, text, needle, expected) => {
    const hover = await client.ask<Hover>("hover", `browse/${name}`, { position: positionOf(text, needle) });
    expect(hover.contents).toEqual({ kind: "markdown", value: expect.stringContaining(expected) });
  });

  test("a document that is no file gets empty answers, and a cancelled request still gets one", async () => {
    const textDocument = { uri: "git:/graph.ts", languageId: "typescript", version: 1, text: SINGLE };
    await client.connection.sendNotification("textDocument/didOpen", { textDocument });
    const cancellation = new CancellationTokenSource();
    const lenses = client.connection.sendRequest("textDocument/codeLens", { textDocument }, cancellation.token);
    cancellation.cancel();
    const position = positionOf(SINGLE, "no|tes");
    const hover = await client.connection.sendRequest("textDocument/hover", { textDocument, position });
    expect([await lenses, hover]).toEqual([[], null]);
  });

  test("no hover elsewhere", async () => {
    expect(await client.ask("hover", "browse/graph.ts", { position: positionOf(GRAPH, "ret|urn") })).toBeNull();
  });

  test.each([
    ["graph.ts", GRAPH, 'START, "ri|ght"', 'addNode(|"right"'],
    ["graph.ts", GRAPH, 'addEdge("le|ft"', 'addNode(|"left"'],
    ["desk.ts", LEFTOVER_EDGE, 'goto: "ref|und"', 'addNode(|"refund"'],
  ])("definition of a node's name in %s, case %#", async (name, text, from, to) => {
    const found = await client.ask<Location[]>("definition", `browse/${name}`, { position: positionOf(text, from) });
    expect(found).toMatchObject([{ uri: client.uri(`browse/${name}`), range: { start: positionOf(text, to) } }]);
  });

  test("each graph has lenses that carry its reference", async () => {
    const reference = {
      uri: client.uri("browse/graph.ts"),
      name: "graph",
      line: 8,
      language: "javascript",
      exportedAs: "graph",
      invoked: false,
      inputTemplate: '{"topic":"","notes":[]}',
    };
    expect(await client.graphs("browse/graph.ts")).toEqual([reference]);
    expect((await client.ask<CodeLens[]>("codeLens", "browse/graph.ts")).map((lens) => lens.command)).toEqual([
      { title: "Debug Graph", command: "superstep.debugGraph", arguments: [reference] },
      { title: "Show Graph", command: "superstep.showGraph", arguments: [reference] },
    ]);
  });

  test("a lens says when a graph is only partly understood", async () => {
    expect((await client.ask<CodeLens[]>("codeLens", "browse/chat.ts")).map((lens) => lens.command)).toMatchObject([
      { arguments: [{ invoked: true, inputTemplate: '{"messages":[{"role":"user","content":""}]}' }] },
      {},
      { command: "superstep.showUnknown", arguments: [[{ reason: expect.any(String), place: { line: 4 } }]] },
    ]);
  });

  test("the preview has the graph's own findings, and follows edits", async () => {
    const [reference] = await client.graphs("browse/desk.ts");
    const preview = () => client.connection.sendRequest<PreviewResult>(PREVIEW_REQUEST, reference);
    expect(await preview()).toMatchObject({
      edges: [
        { from: "__start__", to: "classify", kind: "edge" },
        { from: "classify", to: "general", kind: "edge" },
        { from: "classify", to: "refund", kind: "goto" },
      ],
      channels: [{ name: "topic", reducer: "none" }],
      findings: [{ rule: "goto-with-static-edge" }],
    });
    client.received.length = 0;
    await client.open("browse/desk.ts", `\n\n${LEFTOVER_EDGE.replaceAll("general", "other")}`);
    expect((await preview())!.nodes.map(({ name }) => name)).toEqual(["classify", "refund", "other"]);
    expect(client.received).toContainEqual({ method: GRAPHS_CHANGED_NOTIFICATION, params: { uris: [reference!.uri] } });
  });
});

test("the extension's bundle works over IPC, asks nothing of a bare client, and loads no parser without LangGraph", async () => {
  const spy = `process.on("exit", () => require("fs").writeFileSync(__dirname + "/loaded", Object.keys(require.cache).join()));`;
  const project = makeProject({ "spy.cjs": spy, "app.ts": "export const a = 1;" }, null);
  const nodeArgs = ["--require", path.join(project, "spy.cjs")];
  const bare = new LanguageClient(project, { transport: "ipc", capabilities: {}, nodeArgs });
  await expect(bare.graphs("app.ts")).rejects.toMatchObject({ code: ErrorCodes.ServerNotInitialized });
  expect((await bare.start()).serverInfo?.name).toBe("superstep");
  await bare.open("app.ts");
  await bare.edit("app.ts", "export const a = {");
  expect(await bare.ask("codeLens", "app.ts")).toEqual([]);
  expect(await bare.ask("hover", "app.ts", { position: { line: 0, character: 14 } })).toBeNull();
  await bare.connection.sendRequest("shutdown");
  await expect(bare.graphs("app.ts")).rejects.toMatchObject({ code: ErrorCodes.InvalidRequest });
  expect(await bare.stop()).toBe(0);
  expect(new Set(bare.received.map(({ method }) => method))).toEqual(new Set(["textDocument/publishDiagnostics"]));
  const loaded = fs.readFileSync(path.join(project, "loaded"), "utf8");
  expect(loaded).toContain("server.js");
  expect(loaded).not.toContain("ts-morph");
});

describe("documents without a file", () => {
  test("an untitled document is checked until it is closed", async () => {
    const uri = "untitled:Untitled-1";
    const shown = async () => {
      await client.graphs("unopened/graph.ts");
      const published = client.received.map(({ params }) => params as { uri?: string; diagnostics: Diagnostic[] });
      return published.findLast((params) => params?.uri === uri)?.diagnostics.map(({ code }) => code);
    };
    const textDocument = { uri, languageId: "python", version: 1, text: PYTHON };
    await client.connection.sendNotification("textDocument/didOpen", { textDocument });
    expect(await shown()).toContain("missing-reducer");
    await client.connection.sendNotification("textDocument/didClose", { textDocument });
    expect(await shown()).toEqual([]);
  });

  test("a file that is moved while its tab is open is reported once", async () => {
    await client.save("browse/before.py", PYTHON);
    await client.open("browse/before.py");
    await client.save("browse/before.py", null);
    await client.save("browse/after.py", PYTHON);
    expect(await rules("browse/before.py")).toEqual([]);
    expect(await rules("browse/after.py")).toContain("missing-reducer");
    await client.save("browse/before.py", "");
    expect(await rules("browse/before.py")).toContain("missing-reducer");
  });
});
