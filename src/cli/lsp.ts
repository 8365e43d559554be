import type { Command } from "commander";

export function registerLsp(program: Command): void {
  program.command("lsp");
}
