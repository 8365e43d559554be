import type { Severity } from "../../analysis/model/finding";
import { relativePath } from "../../analysis/model/paths";
import { lineName, withCell } from "../../common/notebooks";
import { printable } from "../../common/printable";
import { placeOnDisk } from "../../disk/notebook-file";
import { fixAdvice, printedFindings, type Result, summary } from "./result";

const COMMANDS: Record<Severity, string> = { error: "error", warning: "warning", info: "notice", hint: "notice" };

/** Workflow commands, which GitHub Actions shows as annotations. */
export function toGithub(result: Result): string {
  const { texts } = result.workspace;
  // GitHub attaches an annotation only by the path from the repository's root, wherever the step ran.
  const shown = (file: string): string => relativePath(result.root, file);
  const annotations = printedFindings(result).map(({ rule, severity, message, span, related }) => {
    const { line, column, endLine, endColumn } = placeOnDisk(span, texts);
    // GitHub takes columns only for an annotation on one line.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const properties = Object.entries({ file: shown(span.file), line, endLine, ...columns, title: rule });
    const places = related.map(({ span, message }) => `${lineName(shown(span.file), texts.place(span))}: ${message}`);
    const header = properties.map(([name, value]) => `${name}=${escaped(String(value), /[%:,]/g)}`).join(",");
    return `::${COMMANDS[severity]} ${header}::${[withCell(message, texts.place(span)), ...places].map((text) => escaped(text, /%/g)).join("%0A")}`;
  });
  return [...annotations, ...summary(result), ...(result.fixed ? fixAdvice(result) : [])].join("\n");
}

function escaped(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
