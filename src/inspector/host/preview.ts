// A graph drawn from source as a page's subject.
import type { GraphPreview } from "../../analysis/ide/preview-model";
import { messageOf } from "../../common/message-of";
import type { View } from "../view";
import { drawPreview } from "./drawing";
import type { Subject } from "./host";

export type FetchPreview = () => Promise<GraphPreview | null | undefined>;

export class PreviewSubject implements Subject {
  private readonly id = crypto.randomUUID();
  private graph?: GraphPreview;
  private outcome: "pending" | "found" | "missing" | { failure: string } = "pending";
  private fetches = 0;
  private listener?: () => void;

  constructor(private readonly fetch: FetchPreview) {}

  /** Reads the graph again. While half-typed code hides it, the last drawing stays. */
  async update(): Promise<void> {
    const number = ++this.fetches;
    const result = await this.fetch().catch((error: unknown) => ({ failure: messageOf(error) }));
    if (number !== this.fetches) return;
    if (result && !("failure" in result)) [this.graph, this.outcome] = [result, "found"];
    else this.outcome = result ?? "missing";
    this.listener?.();
  }

  watch(listener: () => void): () => void {
    this.listener = listener;
    return () => (this.listener = undefined);
  }

  view(breakpoints: string[]): View {
    const { id, graph, outcome } = this;
    if (graph)
      return { kind: "preview", id, graph, drawing: drawPreview(graph), stale: outcome !== "found", breakpoints };
    if (outcome === "pending") return { kind: "notice", severity: "info", title: "Reading the source…", advice: [] };
    const cause = typeof outcome === "object" ? [outcome.failure] : [];
    const advice = "Open a file that builds a graph or an agent, and choose Show Graph above it.";
    return { kind: "notice", severity: "error", title: "No graph to draw", advice: [...cause, advice] };
  }
}
