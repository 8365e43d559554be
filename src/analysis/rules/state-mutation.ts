import { ENGINES } from "../model/engines";
import type { Behaviour, Graph, GraphNode, Mutation, Router } from "../model/graph";
import { groupBy } from "../model/weak-memo";
import { downstream } from "../schedule/paths";
import { wiringOf } from "../schedule/wiring";
import { collectChanges, returnChanges, writesTo } from "./support/proposals";
import { behavioursOf, defineRule, type FixProposal, type Report } from "./support/rule";
import { named } from "./support/wording";

type Verdict = Pick<Report, "message" | "severity" | "related">;

export const stateMutation = defineRule({
  id: "state-mutation",
  severity: "warning",
  otherSeverity: "info if harmless",
  summary: "A node or router changes the state that it was given.",
  check: (graph) =>
    [...graph.nodes.filter(({ subgraph }) => !subgraph), ...graph.routers].flatMap((owner) =>
      [
        ...groupBy(
          owner.mutations.filter((mutation) => isChange(graph, mutation)),
          ({ key }) => key,
        ).values(),
      ].map((mutations): Report => {
        const mutation = mutations[0]!;
        // After `state.key = copy`, changes inside the value no longer reach the stored one.
        const verdict = mutation.kind === "assign" ? assigned(graph, owner, mutation) : changed(graph, owner, mutation);
        const fixes = "name" in owner ? returnInstead(graph, owner) : [];
        return { ...verdict, span: mutation.span, about: mutation.key, fixes };
      }),
    ),
});

/** Calling `add` or `update` on a store or a client in the state is normal use. */
function isChange(graph: Graph, { key, kind }: Mutation): boolean {
  return kind !== "method" || !wiringOf(graph).channels.get(key)?.holdsInstance;
}

function returnInstead(graph: Graph, node: GraphNode): FixProposal[] {
  if (!node.mutations.every(({ key }) => wiringOf(graph).channels.has(key))) return [];
  const [outcome, another] = node.outcomes;
  const collected = [collectChanges(graph, node)];
  const intents = outcome && !another ? [returnChanges(graph, node, outcome)] : collected;
  return [{ title: "Return the change as an update", intents, fallback: collected }];
}

function who(owner: GraphNode | Router): string {
  return "name" in owner ? named(owner.name.text) : `The router of ${named(owner.from.text)}`;
}

function isReturned({ outcomes }: Behaviour, key: string): boolean {
  return outcomes.some(({ writes, unknownWrites }) => unknownWrites ?? writes.some((write) => write.key.text === key));
}

/** The update to return in place of the change, as the user would write it. */
function advice(graph: Graph, owner: GraphNode | Router, key: string): string {
  if (!("name" in owner)) return "A router cannot update the state: do it in a node.";
  const { kind } = wiringOf(graph).channels.get(key)?.reducer ?? {};
  const value = kind === "append" || kind === "messages" ? "[item]" : "value";
  return `Return ${ENGINES[graph.language].updateCode(key, value)} instead.`;
}

function assigned(graph: Graph, owner: GraphNode | Router, { key }: Mutation): Verdict {
  const change = `${who(owner)} assigns to ${named(key)} in the state that it was given`;
  if ("name" in owner && isReturned(owner, key)) {
    return {
      severity: "info",
      message: `${change}, which is a copy. Only the value that it returns counts, so use a variable or put it straight in the update.`,
    };
  }
  const wiring = wiringOf(graph);
  const station = wiring.stations.get(("name" in owner ? owner.name : owner.from).text);
  // In a cycle, `state.turns += 1` is a counter that the node's own next turn needs.
  const counts = station && downstream(wiring, station).has(station) && wiring.channels.get(key)?.type === "number";
  const reader = behavioursOf(graph).find((other) => (other !== owner || counts) && other.reads.includes(key));
  const isResult = wiring.channels.get(key)?.output && !owner.reads.includes(key) && writesTo(graph, key).length === 0;
  return {
    severity: (reader ?? isResult) ? "warning" : "info",
    message: `${change}, which is a copy, so the value is lost. ${advice(graph, owner, key)}`,
    related: reader ? [{ span: reader.span, message: `${named(key)} is read here, without that change.` }] : [],
  };
}

function changed(graph: Graph, owner: GraphNode | Router, { key, addsNothing }: Mutation): Verdict {
  const change = `${who(owner)} changes the value of ${named(key)} in place`;
  const channel = wiringOf(graph).channels.get(key);
  const accumulates = channel?.reducer.kind === "append" || channel?.reducer.kind === "sum";
  if (!channel || ("name" in owner && isReturned(owner, key) && !accumulates)) {
    return {
      severity: "info",
      message: `${change}, where parallel tasks can see it early. Change a copy, and return that.`,
    };
  }
  const effect = channel.reducer.kind === "none" ? "That is no update" : "That bypasses the reducer";
  const instead = addsNothing ? "Work on a copy of the list." : advice(graph, owner, key);
  return { message: `${change}. ${effect}, so checkpoints and streams can miss it. ${instead}` };
}
