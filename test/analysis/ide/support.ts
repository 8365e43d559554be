import { nameAt } from "../../../src/analysis/ide/names/cursor";
import { projectOf } from "../../../src/analysis/ide/names/project";
import { planRename } from "../../../src/analysis/ide/rename";
import type { Span } from "../../../src/analysis/model/graph";
import { Workspace } from "../../../src/analysis/workspace/workspace";
import { disk, hostPath } from "../../../src/disk/storage";
import { makeProject } from "../../support/project";

export type Files = Record<string, string>;

/** `«…»` marks a use of the name, and `‹…›` a place that may be one. */
export function unmarked(text: string): string {
  return text.replace(/[«»‹›¦]/g, "");
}

export function mapFiles(files: Files, change: (text: string, name: string) => string): Files {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text, name)]));
}

/** `mark` starts each file on disk, as a byte-order mark does. */
export async function open(marked: Files, mark = "") {
  const files = mapFiles(marked, unmarked);
  const folder = hostPath(
    makeProject(
      mapFiles(files, (text) => mark + text),
      null,
    ),
  );
  const workspace = new Workspace(disk);
  workspace.setFolders([folder]);
  const project = projectOf(workspace, (await workspace.check()).graphs);
  const cursorsAt = (mark: string) =>
    Object.entries(marked).flatMap(([name, text]) =>
      [...text.matchAll(new RegExp(mark, "g"))].map(({ index }) => ({
        file: `${folder}/${name}`,
        offset: unmarked(text.slice(0, index)).length,
      })),
    );
  const edited = (edits: { span: Span; text: string }[]) =>
    mapFiles(files, (text, name) =>
      edits
        .filter(({ span }) => span.file === `${folder}/${name}`)
        .sort((a, b) => a.span.start - b.span.start)
        .reduceRight((old, { span, text }) => old.slice(0, span.start) + text + old.slice(span.end), text),
    );
  const rename = (to: string, cursor = cursorsAt("[«¦]")[0]!) =>
    planRename(project, nameAt(project, cursor)!.subjects[0]!, to);
  return { workspace, project, folder, files, cursorsAt, edited, rename };
}
