import fs from "node:fs";
import path from "node:path";
import { runTest, type TestResult } from "../launch";
import { FILE_EXTENSION } from "../recording/file/format";
import { projectsAround } from "../recording/file/source-paths";
import { COULD_NOT_RUN, exitWithOutput } from "./output";
import { junitReport, resultLines, totalsLine } from "./test-report";

export interface TestFlags {
  update?: boolean;
  python?: string;
  format: "text" | "junit";
}

const DIFFERENT = 1;
const SKIPPED_FOLDERS = /^(?:\.|(?:node_modules|venv|site-packages|__pycache__)$)/;

export async function test(paths: string[], { update, python: given, format }: TestFlags): Promise<void> {
  exitWithOutput();
  const files = [
    ...new Set(paths.flatMap(recordingsIn).map((file) => path.relative(".", file).replaceAll(path.sep, "/"))),
  ];
  if (files.length === 0) {
    throw new Error(
      `There is no ${FILE_EXTENSION} file in ${paths.join(" or ")}. Record one with superstep trace --out.`,
    );
  }
  const python = given && given !== path.basename(given) ? path.resolve(given) : given;
  const results: [string, TestResult][] = [];
  // One at a time, since programs of one project may share a database or a port.
  for (const file of files) {
    const projects = [process.cwd(), path.dirname(path.resolve(file))].flatMap(projectsAround);
    const folders = [...new Set([...projects, process.cwd()])];
    const result = await runTest(file, { dist: __dirname, folders, python, update });
    results.push([file, result]);
    if (format === "text") console.log(resultLines(file, result).join("\n"));
  }
  const has = (wanted: TestResult["status"]): boolean => results.some(([, { status }]) => status === wanted);
  process.exitCode = has("error") ? COULD_NOT_RUN : has("failed") ? DIFFERENT : 0;
  console.log(format === "text" ? totalsLine(results) : junitReport(results));
}

function recordingsIn(given: string): string[] {
  if (!fs.existsSync(given)) throw new Error(`There is no file or folder ${given}.`);
  if (!fs.statSync(given).isDirectory()) return [given];
  const entries = fs.readdirSync(given, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const file = path.join(given, entry.name);
    if (entry.isDirectory()) return SKIPPED_FOLDERS.test(entry.name) ? [] : recordingsIn(file);
    return entry.name.endsWith(FILE_EXTENSION) ? [file] : [];
  });
}
