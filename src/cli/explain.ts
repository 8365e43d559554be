import type { Command } from "commander";
import { exitWithOutput } from "./output";

export function registerExplain(program: Command): void {
  program
    .command("explain")
    .description("print a rule's page, with a wrong and a right example")
    .argument("<rule>", "the id that a finding names, such as missing-reducer")
    .action(async (rule: string) => {
      const { readRulePage } = await import("../disk/rule-page");
      exitWithOutput();
      process.stdout.write(readRulePage(rule));
    });
}
