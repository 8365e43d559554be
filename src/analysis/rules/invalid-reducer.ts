import { type Channel, type Graph, type ReducerFault, START } from "../model";
import { type Station, wiringOf } from "../schedule/wiring";
import { isInInput } from "./compilation";
import type { Reducer } from "./mend";
import { setReducer, suitableReducers } from "./remedies";
import { contains, type Report, type Rule } from "./rule";
import { named } from "./wording";

const ADVICE: Record<ReducerFault["kind"], string> = {
  "returns-nothing": "Return the merged value.",
  "returns-length": "Return the merged list.",
  "wrong-arity": "A reducer takes the old value and the update.",
  async: "A reducer must return its result at once.",
  mutates: "Return a new value.",
  ignored: "Declare the reducer where LangGraph looks for it.",
  throws: "Use a function from the old value and the update to the new value.",
};

export const invalidReducer: Rule = (graph) =>
  graph.channels.flatMap((channel): Report[] => {
    const { faults } = channel.reducer;
    const fault = faults.find(({ kind }) => kind !== "mutates") ?? faults[0];
    if (!fault) return [];
    const key = named(channel.name.text);
    const reducer = meant(graph, channel, fault);
    // What drops the reducer may lie outside the key's declaration, as `.partial()` does.
    const mendable = reducer && (fault.kind !== "ignored" || contains(channel.declaration, fault.span));
    const remedies = mendable ? [setReducer(graph, channel, reducer, false)] : [];
    const common = { span: fault.span, about: key, remedies };
    if (fault.kind !== "mutates") {
      return [
        {
          ...common,
          message: `The reducer of ${key} cannot work: ${fault.detail}. ${fault.advice ?? ADVICE[fault.kind]}`,
        },
      ];
    }

    // To show a router the state, LangGraph applies its node's update to a shallow copy, and later to the original.
    const routed = [...wiringOf(graph).stations.values()].find(
      (station) => station.routers.length > 0 && updates(graph, station, channel.name.text),
    );
    if (!routed || reducer === "merge" || channel.type === "object") return [];
    return [
      {
        ...common,
        message: `The reducer of ${key} changes its first argument. LangGraph also calls it to show the router of ${named(routed.name)} the state, so the update before it lands twice. ${fault.advice ?? ADVICE.mutates}`,
        related: [{ span: routed.routers[0]!.router.from.span, message: `${named(routed.name)} has a router.` }],
      },
    ];
  });

function updates(graph: Graph, { name, ways }: Station, key: string): boolean {
  if (name === START) return isInInput(graph, key);
  return ways.some(({ updates }) => updates.some(({ write }) => write.key.text === key));
}

function meant(graph: Graph, channel: Channel, fault: ReducerFault): Reducer | undefined {
  if (fault.meant === "none") return undefined;
  const meant = fault.meant ?? channel.reducer.kind;
  if (meant !== "none" && meant !== "opaque") return meant;
  const [suitable] = suitableReducers(graph, channel);
  return suitable === "replace" ? undefined : suitable;
}
