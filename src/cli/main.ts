#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { description, version } from "../../package.json";
import { describeError } from "../common/errors";
import { registerCheck } from "./check";
import { registerDap } from "./dap";
import { registerDiff } from "./diff";
import { registerExplain } from "./explain";
import { registerGraph } from "./graph";
import { registerLsp } from "./lsp";
import { registerMcp } from "./mcp";
import { COULD_NOT_RUN, warn } from "./output";
import { registerShow } from "./show";
import { registerTest } from "./test";
import { registerThreads } from "./threads";
import { registerTrace } from "./trace";

const program = new Command("superstep")
  .description(description)
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();
for (const register of [
  registerCheck,
  registerExplain,
  registerTrace,
  registerShow,
  registerDiff,
  registerTest,
  registerThreads,
  registerGraph,
  registerDap,
  registerLsp,
  registerMcp,
]) {
  register(program);
}

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_RUN;
    return;
  }
  warn(...describeError(error).split("\n"));
  process.exitCode = COULD_NOT_RUN;
});
