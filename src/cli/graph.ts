import { type Command, Option } from "commander";
import { jsonText } from "../common/printable";
import { exitWithOutput, warn } from "./output";

export function registerGraph(program: Command): void {
  program
    .command("graph")
    .description("print the graphs that files and folders construct, without running them")
    .argument("[paths...]", "files and folders", ["."])
    .addOption(new Option("--format <format>", "how to print").choices(["mermaid", "json"]).default("mermaid"))
    .action(printGraphs);
}

async function printGraphs(paths: string[], { format }: { format: "mermaid" | "json" }): Promise<void> {
  const { toMermaid } = await import("../analysis/ide/mermaid");
  const { previewOf } = await import("../analysis/ide/preview");
  const { checkPaths, shown, skippedWarnings } = await import("../disk/check-paths");

  exitWithOutput();
  const { workspace, report, warnings } = await checkPaths(paths);
  for (const warning of [...warnings, ...skippedWarnings({ report })]) warn(warning);
  const graphs = report.graphs.map((graph) => previewOf(graph, report.findings, workspace.texts));
  if (format === "json") {
    console.log(jsonText({ graphs }, (key, value) => (key === "file" ? shown(String(value)) : value)));
  } else if (graphs.length) {
    console.log(toMermaid(graphs, ({ name, place }) => `${name} in ${shown(place.file)}`));
  } else {
    warn(`Found no graph or agent in ${paths.join(", ")}`);
  }
}
