import { Option, type Command } from "commander";
import type { TestFlags } from "./test-run";

export function registerTest(program: Command): void {
  program
    .command("test")
    .description("replay recordings offline, and fail where today's code runs differently")
    .argument("[paths...]", "recordings, or folders to look for them in", ["."])
    .option("--update", "accept the differences; a changed prompt keeps its recorded answer")
    .option("--python <path>", "the Python interpreter")
    .addOption(new Option("--format <format>", "how to print").choices(["text", "junit"]).default("text"))
    .action(async (paths: string[], flags: TestFlags) => {
      const { test } = await import("./test-run");
      await test(paths, flags);
    });
}
