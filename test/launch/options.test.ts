import path from "node:path";
import { describe, expect, test } from "vitest";
import { parseOptions } from "../../src/launch";
import { environmentFor } from "../../src/launch/plan/command";
import { quoteOption } from "../../src/launch/plan/node";
import { planLaunch } from "../../src/launch/plan/plan";
import { makeProject } from "../support/project";

const dist = path.resolve("/dist");
const plan = (files: Record<string, string | Uint8Array>, options: object) => {
  const cwd = makeProject(files, null);
  return { cwd, ...planLaunch(parseOptions({ cwd, ...options }), dist) };
};

test("takes null for a path or a command as not given", () => {
  const options = parseOptions({ program: "a.js", envFile: null, runtimeExecutable: null });
  expect(options).toEqual(parseOptions({ program: "a.js" }));
});

test("fills in defaults, and drops what an editor adds", () => {
  expect(parseOptions({ type: "superstep", __sessionId: "1", program: "a.ts", env: { PORT: 80, A: null } })).toEqual({
    program: "a.ts",
    args: [],
    runtimeArgs: [],
    env: { PORT: "80", A: null },
    console: "internalConsole",
    stopOnEntry: true,
  });
});

const manifest = (content: object) => ({ "langgraph.json": JSON.stringify(content) });

test.each<[Record<string, string | Uint8Array>, object, string, RegExp]>([
  [{}, {}, "program", /^There is nothing to run/],
  [{}, { program: 5 }, "program", /^"program" must be the path of a file\.$/],
  [{}, { program: "a.ts", args: ["a", 1] }, "args[1]", /^"args\[1\]" must be a string\.$/],
  [{}, { program: "a.ts", env: { A: {} } }, "env.A", /must be a string or null/],
  [{}, { program: "a.ts", console: "tty" }, "console", /must be one of internalConsole, /],
  [{}, { program: "a.ts", stopIn: "graph" }, "stopIn", /must be a list of strings/],
  [{}, { graph: "g", config: [] }, "config", /must be an object/],
  [{}, { program: "a.ts", input: {} }, "input", /Set "graph"/],
  [{}, { program: "a.py", module: "a" }, "module", /cannot be used together/],
  [{}, { program: "gone.ts" }, "program", /gone\.ts does not exist\. Set "program"/],
  [{ "a.md": "" }, { program: "a.md" }, "program", /is not a TypeScript, JavaScript or Python file/],
  [{}, { program: "a.ts", cwd: "/no/such/folder" }, "cwd", /does not exist/],
  [{ "a.ts": "" }, { program: "a.ts", envFile: "gone.env" }, "envFile", /gone\.env \(no such file or directory\)/],
  [{ "a.ts": "", wide: Buffer.from("\ufeffA=1", "utf16le") }, { program: "a.ts", envFile: "wide" }, "envFile", /utf-8/],
  [{ "langgraph.json": "" }, { graph: "agent" }, "graph", /it is empty/],
  [{ "src/a.ts": "" }, { program: "src" }, "program", /src is a folder/],
  [{}, { graph: "agent" }, "graph", /there is no such file/],
  [{ "langgraph.json": '{\n"graphs": {' }, { graph: "agent" }, "graph", /invalid JSON on line 2/],
  [manifest({ graphs: { agent: 1 } }), { graph: "agent" }, "graph", /graphs\.agent must be a text like/],
  [manifest({ graphs: { a: "a.ts:a" } }), { graph: "constructor" }, "graph", /one of its ids: "a"\./],
  [manifest({ graphs: { a: "gone.ts:a" } }), { graph: "a" }, "graph", /gone\.ts, which does not exist/],
])("an error names the setting at fault (%#)", (files, options, setting, message) => {
  expect(() => plan(files, options)).toThrow(
    expect.objectContaining({ setting, message: expect.stringMatching(message) }),
  );
});

describe("langgraph.json", () => {
  test.each([
    ["./src/a.ts:graph", "graph"],
    ["src/a.ts", "default"],
    [{ path: "./src/a.ts:図", description: "" }, "図"],
  ])("finds %j from a folder below it", (entry, graph) => {
    const folder = makeProject({ ...manifest({ graphs: { id: entry }, env: "absent.env" }), "src/a.ts": "" }, null);
    const { invocation, command } = planLaunch(parseOptions({ graph: "id", cwd: path.join(folder, "src") }), dist);
    expect(invocation).toEqual({ file: path.join(folder, "src/a.ts"), graph, isServed: true });
    expect(command.cwd).toBe(folder);
  });

  test("env wins over envFile, and that over its env, in files as people save them", () => {
    const files = {
      "langgraph.json": '\uFEFF{\r\n\t"graphs": { "id": "a.js:g" },\r\n\t"env": "環 境.env",\r\n}\r\n',
      "環 境.env": '\uFEFFA=значение\r\n# note\r\nexport B = "two words"  \r\nC=low\r\nD=low\r\n',
      "more.env": "\uFEFFC=middle\r\nD=middle",
      "a.js": "",
    };
    const { command } = plan(files, { graph: "id", envFile: "more.env", env: { D: "high" } });
    expect(environmentFor(command, {})).toMatchObject({ A: "значение", B: "two words", C: "middle", D: "high" });
  });
});

test("a user's own TypeScript loader or runtime is left to do its job", () => {
  const args = (options: object) => plan({ "a.ts": "" }, { program: "a.ts", ...options }).command.args.slice(0, -1);
  expect(args({})).toEqual(["--import", expect.stringContaining("node-typescript.js")]);
  expect(args({ runtimeArgs: ["-r", "ts-node/register"] })).toEqual(["-r", "ts-node/register"]);
  expect(args({ env: { NODE_OPTIONS: "--import tsx" } })).toEqual([]);
  expect(args({ runtimeExecutable: "npx", runtimeArgs: ["vite-node"] })).toEqual(["vite-node"]);
});

test("LangGraph's server opens no browser and sends no analytics, unless asked to", () => {
  const env = (runtimeArgs: string[], env = {}) => plan({}, { runtimeExecutable: "npx", runtimeArgs, env }).command.env;
  expect(env(["langgraphjs", "dev"], { BROWSER: "firefox" })).toEqual({
    BROWSER: "firefox",
    LANGGRAPH_CLI_NO_ANALYTICS: "1",
  });
  expect(env(["next", "dev"])).toEqual({});
});

test("variables are merged without regard to case on Windows only", () => {
  const changes = {
    env: { PATH: "new", gone: null },
    prefixes: [{ name: "NODE_OPTIONS", value: "a", separator: " " }],
  };
  const inherited = { Path: "old", GONE: "1", node_options: "b", ELECTRON_RUN_AS_NODE: "1" };
  expect(environmentFor(changes, inherited, "win32")).toEqual({ Path: "new", node_options: "a b" });
  expect(environmentFor(changes, inherited, "darwin")).toEqual({
    Path: "old",
    PATH: "new",
    GONE: "1",
    node_options: "b",
    NODE_OPTIONS: "a",
  });
});

test("a Windows path is quoted for NODE_OPTIONS", () => {
  expect(quoteOption(String.raw`C:\Program Files\new.js`)).toBe(String.raw`"C:\\Program Files\\new.js"`);
});
