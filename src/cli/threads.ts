import { type Command, InvalidArgumentError, Option } from "commander";
import type { ThreadsFlags } from "./threads-run";

/** About a screenful. */
const DEFAULT_LIMIT = 50;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function registerThreads(program: Command): void {
  program
    .command("threads")
    .description("list the threads that a checkpointer has stored, or print one superstep by superstep")
    .argument("<source>", "a SQLite file, a PostgreSQL URL or the URL of a LangGraph server")
    .option("--program <file>", "the file that has the graph, if it is not in langgraph.json")
    .option("--graph <name>", "the graph's export in the program; with no program, an id in langgraph.json")
    .option("--python <path>", "the Python interpreter")
    .option("--env <name=value>", "set an environment variable (repeatable)", collect)
    .option("--env-file <file>", "read environment variables from a file")
    .addOption(new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"))
    .addOption(
      new Option("--limit <count>", "list this many of the newest").default(DEFAULT_LIMIT).argParser(parseCount),
    )
    .addOption(new Option("--search <text>", "list only the threads whose ids contain this").conflicts("thread"))
    .option("--thread <id>", "print this thread")
    .option("--out <file>", "with --thread, write a recording instead")
    .option("--keep-secrets", "do not redact the passwords, keys and tokens in the state")
    .action(async (source: string, flags: ThreadsFlags) => {
      const { threads } = await import("./threads-run");
      await threads(source, flags);
    });
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a number of threads, such as 200.");
  return Number(text);
}
