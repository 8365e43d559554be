import path from "node:path";
import * as z from "zod/mini";
import { toDotPath } from "zod/v4/core";
import { isNotebook } from "../common/notebooks";
import type { Json } from "../runtime/protocol";
import { errors } from "./errors";

/** `null` is how a configuration for VS Code's Node debugger says "none". */
const text = (expected: string) =>
  z.optional(
    z.pipe(
      z.nullable(z.string(expected).check(z.minLength(1, expected))),
      z.transform((given) => given ?? undefined),
    ),
  );
const texts = z.array(z.string("a string"), "a list of strings");
const flag = z.boolean("true or false");
const json = z.custom<Json>();

export const variables = z.record(
  z.string(),
  z.union([z.null(), z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String))], "a string or null"),
  "an object of names and values",
);

const CONSOLES = ["internalConsole", "integratedTerminal", "externalTerminal"] as const;

// Other keys are dropped, not refused: editors add their own.
const schema = z.object(
  {
    program: text("the path of a file"),
    graph: text("the name of an export, or an id in langgraph.json"),
    input: z.optional(json),
    config: z.optional(z.record(z.string(), json, "an object")),
    context: z.optional(json),
    resume: z.optional(z.array(json, "a list of answers")),
    args: z._default(texts, []),
    cwd: text("the path of a folder"),
    env: z._default(variables, {}),
    envFile: text("the path of a file"),
    console: z._default(z.enum(CONSOLES, `one of ${CONSOLES.join(", ")}`), "internalConsole"),
    runtimeExecutable: text("a command or the path of one"),
    runtimeArgs: z._default(texts, []),
    python: text("the path of a Python interpreter"),
    module: text("the name of a Python module"),
    stopOnEntry: z._default(flag, true),
    stopIn: z.optional(texts),
    recording: text("the path of a recording"),
    checkpoints: text("the path of a SQLite file, or the URL of a PostgreSQL database or a LangGraph server"),
    thread: text("the id of a thread"),
    replay: text("the path of a recording"),
    live: z.optional(texts),
    offline: z.optional(flag),
    overrides: z.optional(z.array(z.object({ call: z.string("a call's id"), answer: json }, "an object"), "a list")),
    keepSecrets: z.optional(flag),
    noDebug: z.optional(flag),
  },
  "an object",
);

export type LaunchOptions = z.output<typeof schema>;

const CONFLICTS = [
  ["module", "program"],
  ["module", "graph"],
  ["checkpoints", "module"],
  ["checkpoints", "input"],
  ["checkpoints", "resume"],
] as const;

/** Checks a launch configuration and fills in its defaults. Throws a `LaunchError`. */
export function parseOptions(raw: unknown): LaunchOptions {
  const { data: options, error } = schema.safeParse(raw);
  if (!options) {
    const issue = error.issues[0]!;
    throw errors.wrongType(toDotPath(issue.path) || "configuration", issue.message);
  }
  if (options.recording) return options;
  const { program, graph, module, runtimeExecutable, checkpoints } = options;
  if (options.thread && !checkpoints) throw errors.needsCheckpoints();
  if (!(program ?? graph ?? module ?? runtimeExecutable ?? checkpoints)) throw errors.nothingToRun();
  for (const [one, other] of CONFLICTS) if (options[one] && options[other]) throw errors.conflict(one, other);
  for (const setting of ["input", "config", "context", "resume"] as const) {
    if (options[setting] !== undefined && !(graph ?? checkpoints)) throw errors.needsGraph(setting);
  }
  if (!program || !isNotebook(program) || options.cwd) return options;
  // Jupyter starts a kernel in the notebook's folder, and the notebook's paths count on that.
  const [notebook, envFile] = [path.resolve(program), options.envFile && path.resolve(options.envFile)];
  return { ...options, program: notebook, envFile, cwd: path.dirname(notebook) };
}
