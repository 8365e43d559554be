import { expect, test } from "vitest";
import { graphOf, IMPORTS, printOutcomes, printShape, STATE } from "../../support/reading";

const NODE = `export const step = () => ({ text: "a" });`;
const json = JSON.stringify;

// prettier-ignore
test.each<[string, string, Record<string, string>]>([
  ["a .js name for a .ts file", `import { step } from "./nodes.js";`, { "app/src/nodes.ts": NODE }],
  ["a name with a dot", `import { step } from "./write.node";`, { "app/src/write.node.ts": NODE }],
  ["barrels, one of which imports itself", `import { step } from "./nodes";`, { "app/src/nodes/index.ts": `export * from "."; export * from "./all";`, "app/src/nodes/all.ts": `export { default as step } from "./one";`, "app/src/nodes/one.ts": `export default function () { return { text: "a" }; }` }],
  ["a namespace", `import * as all from "./all"; const { step } = all.nodes;`, { "app/src/all.ts": `export * as nodes from "./nodes";`, "app/src/nodes.ts": NODE }],
  ["a dynamic import", `const { step } = await import("./nodes.mjs");`, { "app/src/nodes.mts": NODE }],
  ["paths from an extended configuration", `import { step } from "@/nodes";`, { "app/tsconfig.json": `{ "extends": "../base", /* comment */ }`, "base.json": json({ compilerOptions: { paths: { "@/*": ["./lib/*"] } } }), "lib/nodes.ts": NODE }],
  ["baseUrl", `import { step } from "src/nodes";`, { "app/tsconfig.json": json({ compilerOptions: { baseUrl: "." } }), "app/src/nodes.ts": NODE }],
  ["package imports", `import { step } from "#nodes/a";`, { "app/package.json": json({ imports: { "#nodes/*": { default: "./dist/nodes/*.js" } } }), "app/src/nodes/a.ts": NODE }],
  ["a workspace package that is not built", `import { step } from "@acme/nodes/write";`, { "package.json": json({ workspaces: ["packages/*"] }), "packages/n/package.json": json({ name: "@acme/nodes", exports: { "./write": "./dist/w.js" } }), "packages/n/src/w.ts": NODE }],
  ["a pnpm workspace", `import { step } from "nodes";`, { "pnpm-workspace.yaml": `packages:\r\n  - 'libs/*'\r\n`, "libs/n/package.json": json({ name: "nodes", main: "dist/index.js" }), "libs/n/src/index.ts": NODE }],
  ["a pnpm workspace with a list on one line", `import { step } from "nodes";`, { "pnpm-workspace.yaml": `packages: ["packages/*"] # all\n`, "packages/n/package.json": json({ name: "nodes" }), "packages/n/src/index.ts": NODE }],
  ["a workspace folder with a dot", `import { step } from "nodes";`, { "package.json": json({ workspaces: ["./packages/*/"] }), "packages/agent.core/package.json": json({ name: "nodes" }), "packages/agent.core/src/index.ts": NODE }],
  ["workspace patterns with braces and **", `import { step } from "nodes";`, { "package.json": json({ workspaces: { packages: ["{apps,libs}/**"] } }), "libs/a/n/package.json": json({ name: "nodes" }), "libs/a/n/src/index.ts": NODE }],
  ["a workspace folder that is left out", `import { step } from "nodes";`, { "pnpm-workspace.yaml": `packages:\n  - libs/*\n  - "!libs/old"\n`, "libs/n/package.json": json({ name: "nodes" }), "libs/n/src/index.ts": NODE, "libs/old/package.json": json({ name: "nodes" }), "libs/old/src/index.ts": `export const step = () => ({ count: 1 });` }],
  ["exports under a condition of the project's own", `import { step } from "nodes";`, { "package.json": json({ workspaces: ["n"] }), "n/package.json": json({ name: "nodes", exports: { ".": { types: "./gone.d.ts", "@acme/source": "./code/all.ts" } } }), "n/code/all.ts": NODE }],
  ["a path with no ./ in front", `import { step } from "@/nodes";`, { "app/tsconfig.json": json({ compilerOptions: { paths: { "@/*": ["src/*"] } } }), "app/src/nodes.ts": NODE }],
  ["malformed configurations beside a sound one", `import { step } from "nodes";`, { "app/tsconfig.json": json({ compilerOptions: { paths: { "*/*": 1 } } }), "pnpm-workspace.yaml": `packages: [*a, {`, "package.json": json({ workspaces: ["", "!", "n"] }), "n/package.json": json({ name: "nodes", exports: { ".": 1, import: "../x" } }), "n/src/index.ts": NODE }],
  ["CommonJS exports", `const { step } = require("./nodes");`, { "app/src/nodes.js": `exports.step = () => ({ text: "a" });` }],
  ["a CommonJS function", `const step = require("./nodes.cjs");`, { "app/src/nodes.cjs": `module.exports = function () { return { text: "a" }; };` }],
  ["CommonJS as a default import", `import nodes from "./nodes.cjs"; const { step } = nodes;`, { "app/src/nodes.cjs": `function step() { return { text: "a" }; } module.exports = { step };` }],
  ["a CommonJS barrel", `const { step } = require("./all");`, { "app/src/all.js": `module.exports = { ...require("./nodes"), other: 1 };`, "app/src/nodes.js": `exports.step = () => ({ text: "a" });` }],
])("%s", async (_what, imports, files) => {
  const main = `${IMPORTS}${imports}\n${STATE}new StateGraph(State).addNode("a", step).compile();`;
  const graph = await graphOf({ "app/src/graph.ts": main, ...files });
  expect(printOutcomes(graph.nodes[0]!)).toBe("text");
});

test.each([
  `import * as lg from "@langchain/langgraph"; new lg.StateGraph(lg.MessagesAnnotation)`,
  `import { StateGraph as Flow, MessagesAnnotation } from "npm:@langchain/langgraph@1/web"; new Flow(MessagesAnnotation)`,
  `const { StateGraph: Flow, MessagesAnnotation } = require("@langchain/langgraph"); new Flow(MessagesAnnotation)`,
  `import { StateGraph, MessagesAnnotation } from "./library"; new StateGraph(MessagesAnnotation)`,
])("LangGraph is recognised by its import: %s", async (start) => {
  const graph = await graphOf({
    "main.ts": `${start}.addNode("a", () => ({})).compile();`,
    "library.ts": `export * from "@langchain/langgraph";`,
  });
  expect([printShape(graph), graph.unknown]).toEqual(["a", []]);
});
