import type { Span } from "../../analysis/model/graph";
import type { Place } from "../../analysis/model/span";
import { printableJson } from "../../common/printable";
import { shown } from "./paths";
import type { Result } from "./result";

export function jsonText(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  return printableJson(JSON.stringify(value, replacer, 2));
}

export function toJson({ workspace, report }: Result): object {
  const at = (span: Span): Place => ({
    ...workspace.texts.place(span),
    file: shown(span.file),
  });
  return {
    findings: report.findings.map(({ rule, severity, message, span, related }) => ({
      rule,
      severity,
      message,
      ...at(span),
      related: related.map(({ span, message }) => {
        const { file, line, column } = at(span);
        return { file, line, column, message };
      }),
    })),
    graphs: report.graphs.map(({ name, span, nodes, unknown }) => ({
      name,
      file: at(span).file,
      line: at(span).line,
      nodes: [...new Set(nodes.map((node) => node.name.text))],
      unknown: unknown.map(({ span, reason }) => ({ file: at(span).file, line: at(span).line, reason })),
    })),
    ...(report.skipped.length && {
      skipped: report.skipped.map(({ file, reason }) => ({ file: shown(file), reason })),
    }),
  };
}
