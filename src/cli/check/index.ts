import { type Command, Option } from "commander";
import type { CheckOptions } from "./run";

export function registerCheck(program: Command): void {
  program
    .command("check")
    .description("find faults in the graphs of files and folders, without running them")
    .argument("[paths...]", "files and folders", ["."])
    .addOption(
      new Option("--format <format>", "how to print").choices(["text", "json", "sarif", "github"]).default("text"),
    )
    .option("--fix", "apply the safe fixes, and report what remains")
    .option("--strict", "also fail on a warning, or on a file that could not be fully checked")
    .action(async (paths: string[], options: CheckOptions) => {
      const { check } = await import("./run");
      await check(paths, options);
    });
}
