// The layers of docs/architecture.md. `npm run lint` fails on an import that goes against them.

/** What each folder of `src` may import besides itself and `common`. */
const FOLDERS = {
  common: [],
  analysis: [],
  runtime: [],
  recording: ["runtime"],
  disk: ["analysis"],
  replay: ["runtime", "recording"],
  launch: ["runtime", "recording", "replay"],
  debugger: ["runtime", "recording", "replay", "launch"],
  server: ["analysis", "disk"],
  inspector: ["runtime", "recording", "replay", "analysis", "debugger"],
  extension: ["analysis", "runtime", "recording", "replay", "launch", "debugger", "server", "inspector"],
  mcp: ["analysis", "runtime", "recording", "disk"],
  cli: ["analysis", "runtime", "recording", "disk", "replay", "launch", "debugger", "server", "mcp"],
};

/** The parts of `src/analysis`. Each may import only those before it. */
const ANALYSIS = [
  "model",
  "syntax",
  "interpreter/core",
  "interpreter/operations",
  "interpreter/execution",
  "langgraph/api",
  "langgraph/tasks",
  "langgraph/prebuilt",
  "langgraph/graphs",
  "languages",
  "schedule",
  "rules",
  "workspace",
  "ide",
];

const within = (parent, folders) => `^${parent}/(${folders.join("|")})/`;
const packages = (names) => `(^|/)node_modules/(${names})/|^(${names})$`;
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const LOWERING = "^src/analysis/languages/[^/]+/lowering/";

const layers = [
  ...Object.entries(FOLDERS).map(([folder, allowed]) =>
    forbid(
      `layer-${folder}`,
      `src/${folder} may import only ${["common", ...allowed].join(", ")}.`,
      { path: `^src/${folder}/` },
      { path: "^src/", pathNot: within("src", [folder, "common", ...allowed]) },
    ),
  ),
  forbid(
    "unlisted-folder",
    "A new folder of src needs its place in this file and in docs/architecture.md.",
    { path: "^src/", pathNot: within("src", Object.keys(FOLDERS)) },
    {},
  ),
  ...ANALYSIS.map((part, index) =>
    forbid(
      `analysis-${part.replace("/", "-")}`,
      "A part of the analysis may import only the parts before it.",
      { path: `^src/analysis/${part}/` },
      { path: "^src/analysis/", pathNot: within("src/analysis", ANALYSIS.slice(0, index + 1)) },
    ),
  ),
  forbid(
    "rules-see-plain-data",
    "Rules and the schedule read the Graph model, never syntax or the interpreter's values.",
    { path: within("src/analysis", ["rules", "schedule"]) },
    { path: within("src/analysis", ["syntax", "interpreter", "langgraph", "languages"]) },
  ),
  forbid(
    "languages-stay-apart",
    "What two languages share belongs in interpreter or langgraph.",
    { path: "^src/analysis/languages/([^/]+)/" },
    { path: "^src/analysis/languages/[^/]+/", pathNot: "^src/analysis/languages/$1/" },
  ),
];

const circles = [
  forbid(
    "circle-of-values",
    "Only lowering, which is recursive descent, may import itself in a circle.",
    { pathNot: LOWERING },
    { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  ),
  forbid(
    "circle-of-types",
    "Only the interpreter's and LangGraph's values, which are recursive types, may name each other in a circle.",
    { pathNot: [LOWERING, within("src/analysis", ["interpreter/core", "langgraph/api"])] },
    { circular: true },
  ),
];

const outside = [
  forbid(
    "editor-only-in-extension",
    "Everything else also runs on the command line.",
    { pathNot: "^src/extension/" },
    { path: packages("vscode|@types/vscode|vscode-languageclient") },
  ),
  forbid(
    "no-langgraph-of-our-own",
    "The checker reads source, and the probes use the LangGraph that the program loaded.",
    {},
    { path: packages("@langchain/[^/]+|langchain") },
  ),
  forbid(
    "no-disk-or-processes",
    "The analysis reads files through a Host, so that it works on unsaved text and can run no user code.",
    { path: within("src", ["analysis", "common"]) },
    { dependencyTypes: ["core"], path: "^(node:)?(fs|child_process|net|process)(/|$)" },
  ),
  forbid(
    "recording-knows-no-editor",
    "A recording is the same for every editor and for the command line.",
    { path: "^src/recording/" },
    { path: packages("@vscode/[^/]+") },
  ),
  forbid(
    "no-parser-in-extension-host",
    "Parsing belongs in the language server, where it cannot stall the editor.",
    { path: "^src/extension/" },
    { path: packages("ts-morph") },
  ),
  forbid(
    "no-node-in-inspector",
    "The inspector is also tested in a plain browser.",
    { path: "^src/inspector/" },
    { dependencyTypes: ["core"] },
  ),
  forbid(
    "page-reaches-no-node-module",
    "The page runs in a browser, so not even an indirect import may need Node.",
    { path: "^src/inspector/page/" },
    { path: `^(node:)?(${require("node:module").builtinModules.join("|")})$`, reachable: true },
  ),
];

module.exports = {
  forbidden: [...layers, ...circles, ...outside],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
