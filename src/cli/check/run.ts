import { applyFixes } from "../../analysis/workspace/fixing";
import type { Workspace } from "../../analysis/workspace/workspace";
import { exitWithOutput, warn } from "../output";
import { toGithub } from "./github";
import { jsonText, toJson } from "./json";
import { checkPaths, shown, warnOfSkipped } from "./paths";
import type { Result } from "./result";
import { rewrite, whyNotRewritable } from "../../disk/rewrite";
import { toSarif } from "./sarif";
import { toText } from "./text";

const FORMATS = {
  text: toText,
  json: (result: Result) => jsonText(toJson(result)),
  sarif: (result: Result) => jsonText(toSarif(result)),
  github: toGithub,
};

export interface CheckOptions {
  format: keyof typeof FORMATS;
  fix?: boolean;
  unsafeFixes?: boolean;
  strict?: boolean;
  hints?: boolean;
}

export async function check(paths: string[], options: CheckOptions): Promise<void> {
  const { format, fix, unsafeFixes = false, hints = false, strict } = options;
  if (unsafeFixes && !fix) throw new Error("--unsafe-fixes works only together with --fix.");
  const { workspace, report } = await checkPaths(paths);
  const result: Result = fix ? await fixFiles(workspace, unsafeFixes, hints) : { workspace, report };
  const { findings, skipped } = result.report;
  const has = (severity: string): boolean => findings.some((finding) => finding.severity === severity);
  process.exitCode = has("error") || (strict && (has("warning") || skipped.length > 0)) ? 1 : 0;

  exitWithOutput();
  warnOfSkipped(result.report);
  console.log(FORMATS[format]({ ...result, hints }));
}

async function fixFiles(workspace: Workspace, unsafe: boolean, hints: boolean): Promise<Result> {
  const originals = new Map<string, string>();
  const refused = new Set<string>();
  const mayChange = (file: string): boolean => {
    if (!originals.has(file)) {
      originals.set(file, workspace.texts.readFile(file) ?? "");
      const reason = whyNotRewritable(file);
      if (reason) warn(`${shown(file)} was not fixed: ${reason}.`);
      if (reason) refused.add(file);
    }
    return !refused.has(file);
  };
  const { texts, count, report } = await applyFixes(workspace, { unsafe, hints, mayChange });
  rewrite([...texts].map(([file, after]) => ({ file, name: shown(file), before: originals.get(file) ?? "", after })));
  return { workspace, report, fixed: { count, files: [...texts.keys()].sort(), unsafe } };
}
