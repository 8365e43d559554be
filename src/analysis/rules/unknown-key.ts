import type { Graph, Name, Write } from "../model/graph";
import { hasOrigin } from "../model/origin";
import { spanId } from "../model/span";
import { memo } from "../model/weak-memo";
import { allWays, type Wiring } from "../schedule/stations";
import { wiringOf } from "../schedule/wiring";
import { isPlainCommand } from "./invalid-return";
import { behavioursOf, defineRule, type FixProposal, type Report } from "./support/rule";
import { named, nearest } from "./support/wording";

export const unknownKey = defineRule({
  id: "unknown-key",
  severity: "warning",
  summary: "An update has a key that no schema declares.",
  check: (graph) => {
    const wiring = wiringOf(graph);
    return [...(graph.complete.channels ? droppedWrites(wiring) : []), ...droppedPayloads(wiring)];
  },
});

function isUndeclared({ text }: Name, { channels }: Wiring): boolean {
  return !channels.has(text) && !/^__.*__$/.test(text);
}

function ownWrites(wiring: Wiring): { node: string; write: Write; siblings: Write[] }[] {
  return [...wiring.stations.values()].flatMap(({ name, ways }) =>
    ways
      .filter(({ outcome }) => !outcome.invalid && !isPlainCommand(outcome, wiring))
      .flatMap(({ outcome, updates }) => updates.map(({ write }) => ({ node: name, write, siblings: outcome.writes })))
      .filter(({ write }) => write.via === "own"),
  );
}

/** Includes the key, because one computed key in the source can write several. */
function writeId({ key }: Write): string {
  return `${spanId(key.span)} ${key.text}`;
}

/** The places where a graph's nodes write keys that it stores, or may store. */
const storedWrites = memo((graph: Graph) => {
  const wiring = wiringOf(graph);
  const stored = ownWrites(wiring).filter(({ write }) => !graph.complete.channels || !isUndeclared(write.key, wiring));
  return new Set(stored.map(({ write }) => writeId(write)));
});

/** Whether the key is written only if its name passes a test, as when an update is cut down to the state's keys. */
function isFiltered({ key, when }: Write): boolean {
  return when.some(({ origin }) => hasOrigin(origin, (part) => part.kind === "constant" && part.value === key.text));
}

function droppedWrites(wiring: Wiring): Report[] {
  const { graph, channels } = wiring;
  return ownWrites(wiring)
    .filter(({ write }) => isUndeclared(write.key, wiring) && !isFiltered(write))
    .map(({ node, write, siblings }) => {
      const key = write.key.text;
      const reader = behavioursOf(graph).find(({ reads }) => reads.includes(key));
      const taken = siblings.filter(({ via }) => via === "own").map(({ key }) => key.text);
      const corrected = suggestKey(
        write.key,
        [...channels.keys()].filter((other) => !taken.includes(other)),
        !reader,
      );
      const after = graph.channels.findLast((channel) => channel.style !== "built-in" && !channel.private);
      const type = write.type ?? (write.items === undefined ? "other" : "list");
      const declare: FixProposal[] = after
        ? [
            {
              title: `Declare ${named(key)} in the state`,

              intents: [{ kind: "declare-key", after, key, type }],
            },
          ]
        : [];
      return {
        message: `${named(node)} writes ${named(key)}, which no schema declares, so LangGraph drops it silently. ${corrected.advice ?? "Declare the key, or remove the write."}`,
        span: write.key.span,
        about: key,
        related: reader ? [{ span: reader.span, message: `${named(key)} is read here, and is never set.` }] : [],
        fixes: reader ? [...declare, ...corrected.fixes] : [...corrected.fixes, ...declare],
        // A node that two graphs share may write a key for the other one.
        unless: reader ? undefined : (graphs) => graphs.some((other) => storedWrites(other).has(writeId(write))),
      };
    });
}

function droppedPayloads({ stations }: Wiring): Report[] {
  const targets = [...stations.values()].flatMap(allWays).flatMap(({ targets }) => targets);
  return targets.flatMap(({ node, send }) => {
    const subgraph = stations.get(node.text)?.nodes[0]?.subgraph;
    if (!send || !subgraph?.complete.channels) return [];
    const given = send.keys.map(({ text }) => text);
    const open = subgraph.channels.filter(({ input, name }) => input && !given.includes(name.text));
    return send.keys
      .filter((key) => isUndeclared(key, wiringOf(subgraph)))
      .map((key) => {
        const { advice, fixes } = suggestKey(
          key,
          open.map(({ name }) => name.text),
          false,
        );
        return {
          message: `This Send passes ${named(key.text)}, which the subgraph ${named(node.text)} does not declare, so LangGraph drops it silently. ${advice ?? "Declare the key there, or leave it out."}`,
          span: key.span,
          about: key.text,
          related: [{ span: subgraph.span, message: `The subgraph ${named(node.text)} is made here.` }],
          fixes,
        };
      });
  });
}

function suggestKey(name: Name, keys: string[], mayPrefer: boolean): { advice?: string; fixes: FixProposal[] } {
  const near = nearest(name.text, keys);
  if (!near) return { fixes: [] };
  return {
    advice: `Did you mean ${named(near.name)}?`,
    fixes: [
      {
        title: `Change to ${named(near.name)}`,
        preferred: mayPrefer && near.certain,
        intents: [{ kind: "rename", name, to: near.name }],
      },
    ],
  };
}
