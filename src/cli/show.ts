import type { Command } from "commander";

export function registerShow(program: Command): void {
  program.command("show");
}
