// A graph as data, which `fixtures/play.cjs` and `fixtures/play.py` each build with their own LangGraph.
import type { Json } from "../../../src/runtime/protocol";

/** A node's name, or a `Send`. */
type Target = string | { send: string; argument: Json };

/** What a node does, in this order. With nothing set, it adds its name to `log`. */
export interface NodeScript {
  subgraph?: GraphScript;
  /** Adds an item to this channel's list, in place. */
  changes?: string;
  throws?: string;
  /** Calls the tool `fetch` with this text. */
  fetches?: string;
  /** Calls `interrupt` with each question, and adds the answers to `log`. */
  asks?: string[];
  /** Adds this key of its input to `log`. */
  logs?: string;
  returns?: Record<string, Json>;
  goto?: Target[];
  /** Catches whatever it or its subgraph throws, and then adds `caught` to `log`. */
  catches?: boolean;
  /** Sends its `Command` to the parent graph. */
  parent?: boolean;
}

export interface GraphScript {
  /** Besides `log`, which appends, and `x`, which has no reducer. */
  channels?: Record<string, "sum" | "appendInPlace" | "plain" | "last" | "max" | "merge">;
  nodes: Record<string, NodeScript>;
  /** Each is a row of nodes, such as `START a b`. A node written `a+b` is a join. */
  edges: string[];
  /** For a node, what its router returns. */
  routers?: Record<string, Target[]>;
  interruptBefore?: string[];
  interruptAfter?: string[];
}

export interface ExpectedRun {
  status: string;
  plans: string[];
  merges: string[];
  /** `step kind channel` */
  explanations?: string[];
}

export interface Scenario {
  name: string;
  graph: GraphScript;
  /** By default, one call with an empty input. The calls share a thread. */
  calls?: ({ input: Record<string, Json> | null } | { resume: Json })[];
  /** By default the calls share one if there are several. `new`: each call gets its own. */
  checkpointer?: "shared" | "new" | "none";
  /** Every run, subgraphs included, in the order started. */
  runs: ExpectedRun[];
}

/** A scenario that is only about what is explained. */
export interface ExplainedScenario extends Omit<Scenario, "runs"> {
  /** For each explanation of any of its runs, `level kind: ` and a part of the message. */
  explained: string[];
}
