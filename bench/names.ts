// Hover, completion, references and rename, in CPU time. SUPERSTEP_BENCH_PROJECT names a project to time them in.
import path from "node:path";
import { root } from "../scripts/bundle";
import { completionsAt } from "../src/analysis/ide/completion";
import { nameAt } from "../src/analysis/ide/names/cursor";
import { projectOf } from "../src/analysis/ide/names/project";
import { referencesOf, search } from "../src/analysis/ide/names/search";
import type { Cursor } from "../src/analysis/ide/names/uses";
import { hoverAt, ownNodes } from "../src/analysis/ide/navigation";
import { planRename, RenameRefused } from "../src/analysis/ide/rename";
import { Workspace } from "../src/analysis/workspace/workspace";
import { disk, hostPath } from "../src/disk/storage";
import { percentile, report } from "./support/report";

/** An answer that takes longer is seen to lag. */
const TARGET = 50;
/** Enough for a 95th percentile, and few enough for a project with hundreds of graphs. */
const MAX_NAMES = 200;

function cpuTime(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function main(): Promise<void> {
  const workspace = new Workspace(disk);
  const folder = process.env.SUPERSTEP_BENCH_PROJECT ?? path.join(root, "test/cli/check/fixtures");
  workspace.setFolders([hostPath(path.resolve(folder))]);
  const { graphs } = await workspace.check();
  const project = projectOf(workspace, graphs);
  const all = graphs.flatMap((graph) => [...ownNodes(graph), ...graph.channels].map(({ name }) => name));
  const cursors = all
    .filter((_, index) => index % Math.ceil(all.length / MAX_NAMES) === 0)
    .map(({ span, literal = span }): Cursor => ({ file: literal.file, offset: literal.start + 1 }));
  const edges = graphs.flatMap((graph) => (graph.kind ? [] : graph.edges)).slice(0, MAX_NAMES);
  const subjectsAt = (cursor: Cursor) => nameAt(project, cursor)?.subjects.slice(0, 1) ?? [];
  const rename = (cursor: Cursor) => {
    try {
      return subjectsAt(cursor).map((subject) => planRename(project, subject, "renamed"));
    } catch (error) {
      if (!(error instanceof RenameRefused)) throw error;
      return [];
    }
  };
  const requests: [string, Cursor[], (cursor: Cursor) => unknown][] = [
    ["hover", cursors, (cursor) => hoverAt(project, cursor)],
    [
      "completion",
      edges.map(({ to: { span } }) => ({ file: span.file, offset: span.start + 1 })),
      (cursor) => completionsAt(project, cursor),
    ],
    ["references", cursors, (cursor) => subjectsAt(cursor).map((subject) => referencesOf(search(project, subject)))],
    ["rename", cursors, rename],
  ];
  console.log(`${workspace.fileCount} files, ${graphs.length} graphs, ${cursors.length} names`);
  for (const [label, places, ask] of requests) {
    const times = places.map((cursor) => cpuTime(() => ask(cursor)));
    report(`${label}: median`, percentile(times, 0.5), "ms");
    report(`${label}: 95th percentile`, percentile(times, 0.95), "ms", TARGET);
    report(`${label}: slowest`, percentile(times, 1), "ms");
  }
}

void main();
