import type { Command } from "commander";

export function registerLsp(program: Command): void {
  program
    .command("lsp")
    .description("run the language server on stdio")
    .option("--stdio", "accepted because many editors pass it")
    .option("--clientProcessId <id>", "exit when this process has ended")
    .action(async () => {
      const { createConnection } = await import("vscode-languageserver/node");
      const { serve } = await import("../server/server");
      serve(createConnection(process.stdin, process.stdout));
    });
}
