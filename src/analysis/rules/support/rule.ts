import type { Related, Severity } from "../../model/finding";
import type { Behaviour, Graph, Span } from "../../model/graph";
import type { Mend } from "../../model/edit-intent";

export interface Remedy {
  title: string;
  safe: boolean;
  mends: Mend[];
  /** Another way to the same end, for source that `mends` do not fit. */
  otherwise?: Mend[];
}

export interface Report {
  message: string;
  span: Span;
  /** Where it is not the rule's usual one. */
  severity?: Severity;
  related?: Related[];
  remedies?: Remedy[];
  /** Tells apart reports on one span. Without it, graphs that share the code share one finding. */
  about?: string;
  /** Withdraws the report in view of the graphs that have code in its file, or in its graph's. */
  unless?: (graphs: readonly Graph[]) => boolean;
}

export type Rule = (graph: Graph) => Report[];

export function spanId({ file, start, end }: Span): string {
  return `${file}:${start}-${end}`;
}

export function sameSpan(a: Span, b: Span): boolean {
  return a.start === b.start && a.end === b.end && a.file === b.file;
}

export function behavioursOf(graph: Graph): Behaviour[] {
  return [...graph.nodes, ...graph.routers];
}
