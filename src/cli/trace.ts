import { type Command, Option } from "commander";
import { withSeparator } from "./trace-arguments";
import type { TraceFlags } from "./trace-options";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function registerTrace(program: Command): void {
  const command = program
    .command("trace")
    .description("run a program and print each superstep's old values, updates and results")
    .usage("[options] <program> [-- args...]\n       superstep trace [options] --exec -- <command...>")
    .argument("[program...]", "the program and its arguments, or with --exec the command")
    .showHelpAfterError("The program's own options go after its name. Add --help to see the usage.")
    .option("--out <file>", "write a recording instead, and leave the program's output as it is")
    .option("--keep-secrets", "do not redact passwords, keys and tokens")
    .option("--replay <file>", "answer model, tool and HTTP calls from a recording")
    .option("--live <name>", "with --replay, run this tool, or this node's calls, for real (repeatable)", collect)
    .option("--offline", "with --replay, stop the program at a call that the recording cannot answer")
    .option("--override <id=answer>", "with --replay, give a recorded call another answer (repeatable)", collect)
    .addOption(
      new Option("--exec", "run any command, such as a test runner or a server") //
        .conflicts(["graph", "module", "runtimeExecutable", "runtimeArg"]),
    )
    .option("--graph <name>", "invoke this export of the program; with no program, an id in langgraph.json")
    .option("--input <json>", "the input for --graph, as JSON or the path of a JSON file")
    .option("--config <json>", "its config, likewise")
    .option("--context <json>", "its context, likewise")
    .option("--resume <json>", "answer its next interrupt; null passes a static one (repeatable)", collect)
    .option("--cwd <folder>", "the folder to run the program in")
    .option("--env <name=value>", "set an environment variable (repeatable)", collect)
    .option("--env-file <file>", "read environment variables from a file")
    .option("--runtime-executable <command>", "what runs the program, in place of node")
    .option("--runtime-arg <argument>", "an argument for that command (repeatable)", collect)
    .option("--python <path>", "the Python interpreter")
    .option("--module <name>", "run a Python module, in place of a program")
    .action(async (words: string[], flags: TraceFlags) => {
      const { trace } = await import("./trace-run");
      await trace(words, flags);
    });
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (words) => parseOptions(withSeparator(words, command.options));
}
