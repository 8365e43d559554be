// What `superstep test` prints.
import { printable } from "../common/printable";
import type { TestResult } from "../launch";

type Results = [file: string, result: TestResult][];

const LABELS = { passed: "passed", updated: "updated", failed: "failed", error: "could not run" };
/** The cause of a crash is at the end of its traceback. */
const OUTPUT_LINES = 20;

const linesOf = (text: string): string[] => (text.trim() ? text.trimEnd().split(/\r?\n/).map(printable) : []);

const count = (results: Results, wanted: string): number =>
  results.filter(([, { status }]) => status === wanted).length;

export function resultLines(file: string, { status, message, notices, output }: TestResult): string[] {
  const printed = status === "error" ? linesOf(output).slice(-OUTPUT_LINES) : [];
  const details = [...linesOf(message), ...notices.flatMap(linesOf), ...printed.map((line) => `| ${line}`)];
  return [`${printable(file)}: ${LABELS[status]}`, ...details.map((line) => line && `  ${line}`)];
}

export function totalsLine(results: Results): string {
  const counts = Object.entries(LABELS).flatMap(([status, label]) =>
    count(results, status) ? `${count(results, status)} ${label}` : [],
  );
  return `\n${counts.join(", ")}.`;
}

export function junitReport(results: Results): string {
  const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);
  const time = seconds(results.reduce((sum, [, { milliseconds }]) => sum + milliseconds, 0));
  const totals = `name="superstep" tests="${results.length}" failures="${count(results, "failed")}" errors="${count(results, "error")}" time="${time}"`;
  const cases = results.flatMap(([file, { status, message, notices, output, milliseconds }]) => {
    const tag = status === "failed" ? "failure" : status === "error" ? "error" : undefined;
    const printed = [...notices, output].join("\n");
    return [
      `    <testcase classname="superstep" name="${xml(file)}" file="${xml(file)}" time="${seconds(milliseconds)}">`,
      ...(tag ? [`      <${tag} message="${xml(message.split("\n")[0]!)}">${xml(message)}</${tag}>`] : []),
      ...(tag && printed.trim() ? [`      <system-out>${xml(printed)}</system-out>`] : []),
      "    </testcase>",
    ];
  });
  const head = '<?xml version="1.0" encoding="UTF-8"?>';
  return [head, `<testsuites ${totals}>`, `  <testsuite ${totals}>`, ...cases, "  </testsuite>", "</testsuites>"].join(
    "\n",
  );
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML allows no control characters, and not these two code points, even as entities. */
function xml(text: string): string {
  return linesOf(text)
    .join("\n")
    .replace(/[&<>"\ufffe\uffff]/g, (mark) => ENTITIES[mark] ?? "\ufffd");
}
