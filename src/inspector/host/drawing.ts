// Graphs to draw: the edges that the builder declares, and those that runs were seen to take.
import type { GraphPreview } from "../../analysis/ide/preview-model";
import { END, hasRun, type Recording, type Run, START, type Step, type Task } from "../../recording";
import type { GraphShape } from "../../runtime/protocol";
import { edgeKey } from "../edges";
import type { Activity, Drawing, DrawnEdge } from "../view";
import { failedFirst } from "./failures";

export function drawPreview(graph: GraphPreview): Drawing {
  const nodes = graph.nodes.map(({ name, place, defer, subgraph }) => ({
    name,
    source: place,
    defer,
    subgraph: subgraph && drawPreview(subgraph),
  }));
  const distinct = new Map(
    graph.edges.map(({ from, to, kind, label }) => [edgeKey({ from, to, kind }), { from, to, kind, label }]),
  );
  const edges = [...distinct.values()];
  const openRouters = graph.nodes.filter((node) => node.partlyUnderstood).map(({ name }) => name);
  return { key: keyOf(nodes, edges), nodes, edges, openRouters };
}

function keyOf(nodes: Drawing["nodes"], edges: DrawnEdge[]): string {
  return JSON.stringify([nodes.map(({ name, subgraph }) => [name, subgraph?.key]), edges.map(Object.values)]);
}

/** One graph's drawing. Edges are only ever added, so their indexes hold. */
class DrawingBuilder {
  readonly drawing: Drawing;
  private readonly indexes = new Map<string, number>();

  constructor(shape: GraphShape, nodes: Drawing["nodes"]) {
    const openRouters = shape.routers.filter(({ to }) => !to).map(({ from }) => from);
    this.drawing = { key: "", nodes, edges: [], openRouters };
    for (const { from, to } of shape.edges) {
      for (const source of from) this.add({ from: source, to, kind: from.length > 1 ? "join" : "edge" });
    }
    for (const { from, to = [] } of shape.routers) for (const end of to) this.add({ from, to: end, kind: "route" });
    for (const { name, ends = [] } of shape.nodes) for (const to of ends) this.add({ from: name, to, kind: "goto" });
    this.drawing.key = keyOf(nodes, this.drawing.edges);
  }

  add(edge: DrawnEdge): number {
    const key = edgeKey(edge);
    const index = this.indexes.get(key) ?? this.drawing.edges.push(edge) - 1;
    this.indexes.set(key, index);
    if (edge.kind === "send") this.drawing.edges[index] = edge;
    return index;
  }
}

/** For each edge that a run took, the index of the first step that it led to. */
interface TakenEdges {
  firstTaken: Map<number, number>;
  stepsRead: number;
}

/**
 * A Send may run one subgraph thousands of times. The first runs cover its paths, and reading all would slow each
 * step.
 */
const MAX_INNER_RUNS = 20;

export class Drawings {
  private readonly builders = new Map<GraphShape, DrawingBuilder>();
  private readonly takenByRun = new Map<Run, TakenEdges>();

  constructor(private readonly recording: Recording) {}

  /** The graph that `step` belongs to, and what had happened in it by then. `answered` tasks wait no longer. */
  at(step: Step, answered: Task[] = []): { drawing: Drawing; activity: Activity } {
    const { run } = step;
    const builder = this.builder(run.graph);
    // The edges that its other runs took are drawn too, so that the layout has room for them.
    for (const other of this.recording.runs)
      if (other.graph === run.graph && !this.takenByRun.has(other)) this.takenEdges(other);
    const nodes = marksOf(step.tasks, answered);
    const edges = new Map<number, Activity["edges"][number][1]>();
    for (const [edge, first] of this.takenEdges(run).firstTaken) if (first < step.index) edges.set(edge, "earlier");
    for (let fork = run.forkOf; fork; fork = fork.run.forkOf) {
      const shared = Math.min(fork.step, run.forkOf!.step);
      for (const [edge, first] of this.takenEdges(fork.run).firstTaken)
        if (fork.run.steps[first]!.number <= shared) edges.set(edge, "earlier");
    }

    const ran = hasRun(step);
    for (const task of step.tasks) {
      for (const edge of edgesInto(task)) edges.set(builder.add(edge), ran ? "taken" : "next");
      for (const edge of edgesToEnd(task)) edges.set(builder.add(edge), "taken");
    }
    for (const task of run.steps[step.index + 1]?.tasks ?? []) {
      const mark = nodes.get(task.node);
      nodes.set(task.node, mark === "ran" ? "again" : (mark ?? "next"));
      for (const edge of edgesInto(task)) edges.set(builder.add(edge), "next");
    }
    return {
      drawing: builder.drawing,
      activity: { nodes: [...nodes], edges: [...edges], inner: this.inner(run.graph, step.tasks) },
    };
  }

  /** All that each subgraph node of `shape` did in `outerTasks`, down to the innermost. */
  private inner(shape: GraphShape, outerTasks: Task[]): Activity["inner"] {
    return shape.nodes.flatMap(({ name, subgraph }): Activity["inner"] => {
      if (!subgraph) return [];
      const builder = this.builder(subgraph);
      const allRuns = outerTasks.flatMap((task) => (task.node === name ? task.runs : []));
      const runs = failedFirst(allRuns).slice(0, MAX_INNER_RUNS);
      const tasks = runs.flatMap((run) => run.steps.filter(hasRun).flatMap((inner) => inner.tasks));
      const nodes = marksOf(tasks);
      const edges = new Set(tasks.flatMap(edgesOf).map((edge) => builder.add(edge)));
      const inner = this.inner(subgraph, tasks);
      return [[name, { nodes: [...nodes], edges: [...edges].map((edge) => [edge, "taken"]), inner }]];
    });
  }

  private builder(shape: GraphShape): DrawingBuilder {
    let builder = this.builders.get(shape);
    if (!builder) {
      const nodes = shape.nodes.map(({ name, source, defer, subgraph }) => ({
        name,
        source,
        defer,
        subgraph: subgraph && this.builder(subgraph).drawing,
      }));
      this.builders.set(shape, (builder = new DrawingBuilder(shape, nodes)));
    }
    return builder;
  }

  /**
   * Reads only the steps that are new since the last call. The last two steps may have changed since, so they are read
   * again.
   */
  private takenEdges(run: Run): TakenEdges {
    const takenEdges = this.takenByRun.get(run) ?? { firstTaken: new Map<number, number>(), stepsRead: 0 };
    this.takenByRun.set(run, takenEdges);
    const builder = this.builder(run.graph);
    for (const step of run.steps.slice(Math.max(0, takenEdges.stepsRead - 2)).filter(hasRun)) {
      for (const edge of step.tasks.flatMap(edgesOf)) {
        const index = builder.add(edge);
        if (!takenEdges.firstTaken.has(index)) takenEdges.firstTaken.set(index, step.index);
      }
    }
    takenEdges.stepsRead = run.steps.length;
    return takenEdges;
  }
}

type NodeMark = Activity["nodes"][number][1];

/** A node with several tasks, as from a Send, gets the first of these marks that any of them has. */
const MARKS_BY_IMPORTANCE: NodeMark[] = ["failed", "interrupted", "answered", "cancelled", "ran", "next"];

function marksOf(tasks: Task[], answered: Task[] = []): Map<string, NodeMark> {
  const marks = new Map<string, NodeMark>();
  const stepsThatRan = new Set([...new Set(tasks.map(({ step }) => step))].filter(hasRun));
  for (const task of tasks) {
    const { node, status, step } = task;
    const isHalted =
      status === "failed" || status === "cancelled" || (status === "interrupted" && step.status !== "merged");
    const own = answered.includes(task) ? "answered" : isHalted ? status : stepsThatRan.has(step) ? "ran" : "next";
    marks.set(
      node,
      MARKS_BY_IMPORTANCE.find((mark) => mark === own || mark === marks.get(node))!,
    );
  }
  return marks;
}

function edgesOf(task: Task): DrawnEdge[] {
  return [...edgesInto(task), ...edgesToEnd(task)];
}

function edgesInto({ node, causes }: Task): DrawnEdge[] {
  return causes.flatMap(({ kind, from }) =>
    kind === "input" || kind === "resume" || kind === "call" || kind === "error" || kind === "update"
      ? []
      : from.map((source) => ({ from: source, to: node, kind })),
  );
}

/** END is no task, so no cause names the edges that lead there. */
function edgesToEnd({ node, goto = [], step, error }: Task): DrawnEdge[] {
  if (error || node === START || step.status !== "merged") return [];
  const declared = step.run.graph.edges.some(({ from, to }) => to === END && from.includes(node));
  const chosen = goto.filter((target) => target.node === END && !target.parent).map(({ by }) => by);
  return [...(declared ? (["edge"] as const) : []), ...chosen].map((kind) => ({ from: node, to: END, kind }));
}
