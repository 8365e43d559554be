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
    .option("--fix", "apply the fixes that cannot change a working program, and report what remains")
    .option("--unsafe-fixes", "with --fix, also apply those that can")
    .option("--hints", "also print hints, which the text and github formats otherwise only count")
    .option("--strict", "also fail on a warning, or on a file that could not be fully checked")
    .option("--dependents", "also check the graphs that use the named files, as a commit hook should")
    .option(
      "--update-baseline",
      "accept today's findings in superstep-baseline.json, so that only new ones are reported",
    )
    .action(async (paths: string[], options: CheckOptions) => {
      const { check } = await import("./run");
      await check(paths, options);
    });
}
