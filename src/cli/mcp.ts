import type { Command } from "commander";

export function registerMcp(program: Command): void {
  program
    .command("mcp")
    .description(
      "serve check, explain, graph, show and diff to a coding agent, over the Model Context Protocol on stdio",
    )
    .action(async () => {
      const { serve } = await import("../mcp/server");
      serve();
    });
}
