import { expect, test } from "vitest";
import type { CodeAction, CodeLens, Location } from "vscode-languageserver-protocol";
import { LanguageClient } from "../support/language-client";
import { BUILD, IMPORTS, MARKDOWN, node, notebook, STATE } from "../support/notebooks";
import { makeProject } from "../support/project";

test("a notebook is checked cell by cell as it is opened, edited, rearranged and closed", async ({
  onTestFinished,
}) => {
  const sources = ["# Tides (", IMPORTS, STATE, `!ls\n${node("totl")}`, BUILD];
  const client = new LanguageClient(makeProject({ "a.ipynb": notebook([MARKDOWN, ...sources.slice(1)]) }));
  onTestFinished(async () => void (await client.stop()));
  await client.start();
  const notebookDocument = { uri: client.uri("a.ipynb"), notebookType: "jupyter-notebook", version: 1 };
  const uris = sources.map((_, index) => `vscode-notebook-cell:/a.ipynb#${index}`);
  const cells = uris.map((document, index) => ({ document, kind: index === 0 ? 1 : 2 }));
  const tell = (method: string, params: object) =>
    client.connection.sendNotification(`notebookDocument/${method}`, { notebookDocument, ...params });
  const ask = <T>(method: string, index: number, params = {}) =>
    client.connection.sendRequest<T>(`textDocument/${method}`, { textDocument: { uri: uris[index] }, ...params });
  const inCell = async (index: number) => {
    await client.graphs("a.ipynb");
    const published = client.received.map(({ params }) => params as { uri?: string; diagnostics?: unknown[] });
    return published.findLast((params) => params?.uri === uris[index])?.diagnostics;
  };
  const whenClosed = [{ message: expect.stringMatching(/^Cell 4, line 3: /) }];
  expect(await client.diagnostics("a.ipynb")).toMatchObject(whenClosed);

  await tell("didOpen", {
    notebookDocument: { ...notebookDocument, cells },
    cellTextDocuments: sources.map((text, index) => ({ uri: uris[index], languageId: "python", version: 1, text })),
  });
  const range = { start: { line: 2, character: 12 }, end: { line: 2, character: 18 } };
  expect(await inCell(3)).toMatchObject([{ code: "unknown-key", range }]);
  expect(await client.diagnostics("a.ipynb")).toEqual([]);
  expect(await ask("codeLens", 3)).toEqual([]);
  const [lens] = await ask<CodeLens[]>("codeLens", 4);
  expect(lens!.command!.arguments).toMatchObject([{ uri: notebookDocument.uri, cell: 5, line: 1 }]);
  const definitions = await ask<Location[]>("definition", 4, { position: { line: 0, character: 65 } });
  expect(definitions).toMatchObject([{ uri: uris[4], range: { start: { line: 0, character: 35 } } }]);

  const move = (order: number[]) => {
    const array = { start: 0, deleteCount: cells.length, cells: order.map((index) => cells[index]) };
    return tell("didChange", { change: { cells: { structure: { array } } } });
  };
  await move([1, 2, 3, 4, 0]);
  expect(await client.graphs("a.ipynb")).toMatchObject([{ cell: 4 }]);

  const actions = await ask<CodeAction[]>("codeAction", 3, { range, context: { diagnostics: [] } });
  expect(actions.at(-1)!.edit!.changes).toMatchObject({
    [uris[3]!]: [{ range: { start: { line: 2, character: 0 } } }],
  });
  const changes = actions[0]!.edit!.changes![uris[3]!]!.map(({ range, newText }) => ({ range, text: newText }));
  await tell("didChange", {
    change: { cells: { textContent: [{ document: { uri: uris[3], version: 2 }, changes }] } },
  });
  expect(await inCell(3)).toEqual([]);

  await tell("didClose", { cellTextDocuments: uris.map((uri) => ({ uri })) });
  expect(await client.diagnostics("a.ipynb")).toMatchObject(whenClosed);
});
