#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { description, version } from "../../package.json";
import { registerCheck } from "./check";
import { registerDap } from "./dap";
import { registerGraph } from "./graph";
import { registerLsp } from "./lsp";
import { registerShow } from "./show";
import { registerTrace } from "./trace";

const COULD_NOT_RUN = 2;

const program = new Command("superstep").description(description).version(version).exitOverride();
for (const register of [registerCheck, registerTrace, registerShow, registerGraph, registerDap, registerLsp]) {
  register(program);
}

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_RUN;
    return;
  }
  console.error(`superstep: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = COULD_NOT_RUN;
});
