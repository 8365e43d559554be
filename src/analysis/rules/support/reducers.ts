// Chooses the reducer that a fix gives a key.
import type { Reducer } from "../../model/edit-intent";
import type { Channel, Graph, Write } from "../../model/graph";
import { groupBy, memo } from "../../model/weak-memo";
import type { FixProposal } from "./rule";
import { named } from "./wording";

const REDUCER_NAMES: Record<Reducer, string> = {
  append: "a reducer that appends",
  sum: "a reducer that adds up",
  merge: "a reducer that merges objects",
  union: "a reducer that joins sets",
  messages: "the messages reducer",
  replace: "a reducer that keeps the last value",
};

const writesByKey = memo((graph: Graph) => {
  const writes = graph.nodes.flatMap(({ outcomes }) => outcomes.flatMap(({ writes }) => writes));
  return groupBy(
    writes.filter(({ via }) => via !== "subgraph"),
    ({ key }) => key.text,
  );
});

export function writesTo(graph: Graph, key: string): readonly Write[] {
  return writesByKey(graph).get(key) ?? [];
}

/** Whether an update of the key holds only what is to be added. */
export function accumulates({ reducer }: Channel): boolean {
  return ["append", "sum", "messages"].includes(reducer.kind);
}

/** The reducers that suit the key's type, the likeliest first. An untyped key is judged by what is written to it. */
export function suitableReducers(graph: Graph, { name, type, collection }: Channel): Reducer[] {
  const written = writesTo(graph, name.text).filter(({ via }) => via === "own");
  if (collection === "fixed") return [];
  if (collection === "set" || (type === "other" && written.some(({ isSet }) => isSet))) return ["union"];
  const holdsMessages = ({ messages, type: given }: Write) => messages && (type === "list" || given === "messages");
  if (written.some(holdsMessages) && ["list", "other"].includes(type)) return ["messages"];
  const evident = written.map(({ type, items }) => type ?? (items ? "list" : undefined)).find(Boolean);
  switch (type === "other" ? evident : type) {
    case "messages":
      return ["messages"];
    case "list":
      return ["append"];
    case "number":
      return ["sum", "replace"];
    case "object":
      return ["merge", "replace"];
    case "string":
    case "boolean":
    case "other":
    case undefined:
      return ["replace"];
  }
}

/** The key's writers are adapted when the fix is worked out, since other graphs have writers too. See `sharing.ts`. */
export function setReducer(channel: Channel, reducer: Reducer, preferred: boolean): FixProposal {
  return {
    title: `Give ${named(channel.name.text)} ${REDUCER_NAMES[reducer]}`,
    preferred,
    intents: [{ kind: "set-reducer", channel, reducer }],
  };
}

/** Whether adding is all that the key's writers can mean: each gives new items, and none filters or clears. */
export function onlyGrows(graph: Graph, channel: Channel): boolean {
  const writes = writesTo(graph, channel.name.text);
  const subgraphs = graph.nodes.flatMap(({ subgraph }) => subgraph?.channels ?? []);
  return (
    writes.every(({ via, origin, items }) => via === "own" && origin !== "extended" && origin !== "subset" && items) &&
    !subgraphs.some(({ name }) => name.text === channel.name.text)
  );
}
