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
  /** Calls `interrupt`, and adds the answer to `log`. */
  asks?: string;
  /** Adds this key of its input to `log`. */
  logs?: string;
  returns?: Record<string, Json>;
  goto?: Target[];
  /** Sends its `Command` to the parent graph. */
  parent?: boolean;
}

export interface GraphScript {
  /** Besides `log`, which appends, and `x`, which has no reducer. */
  channels?: Record<string, "sum" | "appendInPlace" | "plain">;
  nodes: Record<string, NodeScript>;
  /** Each is a row of nodes, such as `START a b`. A node written `a+b` is a join. */
  edges: string[];
  /** For a node, what its router returns. */
  routers?: Record<string, Target[]>;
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
  /** By default, one call with an empty input. Several calls share a thread and a checkpointer. */
  calls?: ({ input: Record<string, Json> } | { resume: Json })[];
  /** Every run, subgraphs included, in the order started. */
  runs: ExpectedRun[];
}
