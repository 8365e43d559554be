// `superstep mcp`: the checker and recordings as tools for a coding agent.
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { version } from "../../package.json";
import { describeError } from "../common/errors";
import { readRulePage } from "../disk/rule-page";
import { pageOf } from "./pages";
import { diff, show } from "./recording-tools";
import { redactText } from "./redaction";
import { check, graph } from "./source-tools";

const INSTRUCTIONS =
  "Superstep checks LangGraph code in Python, TypeScript and JavaScript, and reads recorded runs. Call check after you " +
  "edit a graph, a node or a state schema. To record a run, use a terminal: superstep trace --out run.superstep <program>";

const page = z.int().min(1).optional().describe("The page of a long answer, from 1");
const format = z.enum(["text", "json"]).optional().describe("text, the default, is much shorter");
const paths = z.array(z.string()).optional().describe("Files and folders. By default, the whole project");
const recording = z.string().describe("The path of a .superstep file");

export function serve(): void {
  serveStdio(createServer);
}

function createServer(): McpServer {
  const server = new McpServer({ name: "superstep", version }, { instructions: INSTRUCTIONS });

  function register<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    answer: (given: z.infer<z.ZodObject<Shape>>) => Promise<Iterable<string>> | Iterable<string>,
  ): void {
    // Strict, so that an agent which asks for `fix` hears that nothing was fixed.
    const inputSchema: z.ZodType = z.strictObject({ ...shape, page });
    const annotations = { readOnlyHint: true, openWorldHint: false };
    server.registerTool(name, { description, inputSchema, annotations }, (given) =>
      paged(() => answer(given as z.infer<z.ZodObject<Shape>>), (given as { page?: number }).page),
    );
  }

  register(
    "check",
    "Find faults in LangGraph graphs without running them, such as a missing reducer or an unknown node or key. A file " +
      "of nodes or a schema is checked through the graphs that use it. The json format has the edits of each fix.",
    {
      paths,
      format,
      hints: z.boolean().optional().describe("Also list hints"),
      strict: z.boolean().optional().describe("Count a warning as a failure"),
      dependents: z
        .boolean()
        .optional()
        .describe("Also check the graphs that use a named file which has its own graph"),
    },
    check,
  );
  register(
    "explain",
    "Read why a rule of check matters, with a wrong and a right example in each language.",
    { rule: z.string().describe("The id that a finding names, such as missing-reducer") },
    ({ rule }) => [readRulePage(rule)],
  );
  register(
    "graph",
    "Get the channels, reducers, nodes and edges of the LangGraph graphs in the source, without running them.",
    {
      paths,
      name: z.string().optional().describe("Only the graphs with this name"),
      format: z.enum(["text", "mermaid", "json"]).optional().describe("text by default"),
    },
    graph,
  );
  register(
    "show",
    "Read what happened in a recorded run: each superstep's nodes, model and tool calls, updates and merges. Values " +
      "are shortened unless step is given. step, run, node and channel narrow the answer, and combine.",
    {
      file: recording,
      step: z.int().optional().describe("Only this superstep, with its values in full"),
      run: z.string().optional().describe("Only this run, such as r2"),
      node: z.string().optional().describe("Only this node's tasks, calls and updates"),
      channel: z.string().optional().describe("Only the merges of this state key"),
      format,
    },
    show,
  );
  register(
    "diff",
    "Compare two recordings, and find where they first differ: in a route, a call or a channel.",
    { a: recording, b: recording, format },
    diff,
  );
  return server;
}

async function paged(answer: () => Promise<Iterable<string>> | Iterable<string>, number = 1): Promise<CallToolResult> {
  try {
    const { text, isLast } = pageOf(await answer(), number);
    const more = `More follows. Call again with page: ${number + 1}, or ask for less.`;
    return { content: [text, ...(isLast ? [] : [more])].map((part) => ({ type: "text", text: part })) };
  } catch (error) {
    return { isError: true, content: [{ type: "text", text: pageOf([redactText(describeError(error))], 1).text }] };
  }
}
