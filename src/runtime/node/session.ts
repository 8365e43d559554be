import type { Json, Landmarks, ProbeCommand } from "../protocol";
import type { Connection } from "./connection";
import { listen } from "./v8";
import { Run, type Parent } from "./record/run";
import { installHooks } from "./hooks/install";
import type { Pregel, Seam } from "./seam/internals";
import { graphName, graphShape } from "./seam/shape";
import { describeFailure } from "./sources";
import { Stops } from "./control/stops";
import { Thread } from "./control/thread";
import { Encoder } from "./values/encoder";

export type Turn = { input: Json } | undefined;

/** The graphs that the debugger invokes itself, with their names. Keyed by `nodes`, which `withConfig` keeps. */
export const driven = new WeakMap<object, string | undefined>();

/** All the runs of one thread of the program, over one connection. */
export class Session {
  readonly encoder: Encoder;
  /** By LangGraph's task id, which a graph that the task invokes finds in its config. */
  readonly running = new Map<string, Parent>();

  private runCount = 0;
  private hasBegun = false;
  /** For the top-level runs that are yet to start. */
  private until: Landmarks | undefined;
  private readonly graphsByNodes = new WeakMap<object, Map<string, number>>();
  private readonly graphsByShape = new Map<string, number>();
  private readonly stoppable = new Map<Run, Stops>();
  private readonly told = new Set<string>();
  private takeTurn: ((turn: Turn) => void) | undefined;

  constructor(readonly connection: Connection) {
    this.encoder = new Encoder((json) => connection.sendNode(json));
    connection.onCommand = (command) => this.obey(command);
    connection.onClose = () => {
      for (const stops of this.stoppable.values()) stops.release();
      this.takeTurn?.(undefined);
    };
  }

  /** Holds the whole program until a line debugger has attached, if one is to. */
  awaitLineDebugger(): void {
    this.connection.awaitWelcome();
    if (this.connection.mode !== "step") return;
    this.connection.send({ type: "loaded" });
    this.connection.blockUntil(() => this.hasBegun);
  }

  watch(seam: Seam): void {
    const { pregel, loop } = seam;
    const { configurable, metadata } = loop.config;
    const parentTask = configurable?.__pregel_task_id ?? metadata?.langgraph_checkpoint_ns?.split(":").at(-1);
    const parent = this.running.get(parentTask ?? "");
    const name =
      driven.get(pregel.nodes) ?? graphName(pregel) ?? parent?.record.task.name ?? metadata?.graph_id ?? "graph";
    const run = new Run(this, seam, this.graphId(pregel, name), parent);
    // Only now, since finding the graph's sources takes as long as connecting, and the two can go on side by side.
    this.connection.awaitWelcome();
    run.announce();
    installHooks(run, this.connection.mode === "step" ? this.stopsFor(run) : undefined);
  }

  nextRunId(): number {
    return ++this.runCount;
  }

  nextTurn(): Promise<Turn> {
    this.connection.awaitWelcome();
    if (this.connection.mode !== "step") return Promise.resolve(undefined);
    this.connection.send({ type: "idle" });
    return this.connection.hold(new Promise((resolve) => (this.takeTurn = resolve)));
  }

  /** Tells the user, once. */
  problem(message: string): void {
    if (this.told.has(message)) return;
    this.told.add(message);
    this.connection.awaitWelcome();
    this.connection.send({ type: "problem", message });
    this.connection.flush();
  }

  fault(error: unknown): void {
    const { name, message } = describeFailure(error);
    this.problem(
      `Superstep could not follow a run (${name}: ${message}). The run goes on without stops or recording. ` +
        "Check that this version of LangGraph is supported.",
    );
  }

  private stopsFor(run: Run): Stops {
    const outer = run.parent && this.stoppable.get(run.parent.run);
    const thread = outer?.thread ?? new Thread(driven.has(run.seam.pregel.nodes), this.until);
    const stops = new Stops(run, this.connection, thread);
    this.stoppable.set(run, stops);
    outer?.step.inner.add(stops.step);
    run.onEnd = () => {
      outer?.step.inner.delete(stops.step);
      this.stoppable.delete(run);
      stops.release();
    };
    return stops;
  }

  /** A server may build the same graph anew for every request. */
  private graphId(pregel: Pregel, name: string): number {
    const byName = this.graphsByNodes.get(pregel.nodes) ?? new Map<string, number>();
    this.graphsByNodes.set(pregel.nodes, byName);
    let graph = byName.get(name);
    if (graph !== undefined) return graph;
    const shape = graphShape(pregel, name);
    const key = JSON.stringify(shape);
    graph = this.graphsByShape.get(key);
    if (graph === undefined) {
      graph = this.graphsByShape.size + 1;
      this.graphsByShape.set(key, graph);
      this.connection.send({ type: "graph", graph, shape });
    }
    byName.set(name, graph);
    return graph;
  }

  private obey(command: ProbeCommand): void {
    if (command.type === "turn") {
      this.takeTurn?.(command.input === undefined ? undefined : { input: command.input });
    } else if (command.type === "begin") {
      this.hasBegun = true;
    } else if (command.type === "brake") {
      this.until = undefined;
      for (const { thread } of this.stoppable.values()) thread.until = undefined;
    } else if (command.type === "listen") {
      this.listen(command.request);
    } else if ("run" in command) {
      if (command.type === "resume") this.until = command.until ?? this.until;
      const handled = [...this.stoppable.values()].find(({ run }) => run.id === command.run)?.handle(command);
      if (handled || command.type === "resume") return;
      const error = "This run is not stopped between its own supersteps. If one of its subgraphs is, step out first.";
      this.connection.send({ type: "reply", request: command.request, error });
    }
  }

  private listen(request: number): void {
    try {
      this.connection.send({ type: "reply", request, port: listen() });
    } catch (error) {
      const reason = describeFailure(error).message;
      this.connection.send({ type: "reply", request, error: `Node could not open its inspector: ${reason}` });
    }
  }
}
