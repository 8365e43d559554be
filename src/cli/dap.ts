import type { Command } from "commander";

export function registerDap(program: Command): void {
  program.command("dap");
}
