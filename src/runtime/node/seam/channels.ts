import type { ChannelShape } from "../../protocol";
import { sourceOf } from "../sources";
import { functionName } from "../values/reflect";
import { SENDS, START, type Channel, type Pregel, type Seam } from "./internals";

export const EMPTY = Symbol("empty");

const SINGLE_VALUE = ["LastValue", "AnyValue", "EphemeralValue", "UntrackedValue"];

/** The channels that hold state, as opposed to those with which LangGraph schedules nodes. */
export function stateChannels({ builder, channels }: Pregel): string[] {
  return Object.keys(builder?.channels ?? channels).filter(
    (name) =>
      typeof channels[name]?.update === "function" && name !== START && name !== SENDS && !/^(branch|join):/.test(name),
  );
}

/** The run's own instances of those channels, by name. */
export function liveChannels({ pregel, loop }: Seam): Map<string, Channel> {
  return new Map(stateChannels(pregel).map((name) => [name, loop.channels[name] as Channel]));
}

/** LangGraph's name for the class of a run's channel. */
export const channelKind = ({ loop }: Seam, name: string): string | undefined => loop.channels[name]?.lc_graph_name;

export function mergeKind(channel: Channel): ChannelShape["merge"] {
  if (channel.lc_graph_name === "BinaryOperatorAggregate") return "each";
  return SINGLE_VALUE.includes(channel.lc_graph_name ?? "") ? "none" : "batch";
}

/** Whether the reducer is LangGraph's own for messages, which changes nothing in place but a missing id. */
export function hasMessagesReducer({ operator }: Channel): boolean {
  return functionName(operator) === "messagesStateReducer" && !sourceOf(operator);
}

export function readChannel(channel: Channel): unknown {
  try {
    return channel.isAvailable?.() === false ? EMPTY : channel.get();
  } catch {
    return EMPTY;
  }
}

/** Puts `value` in place without the reducer. False for a kind of channel that cannot take it. */
export function writeChannel(channel: Channel, value: unknown): boolean {
  const kind = channel.lc_graph_name;
  if (kind === "BinaryOperatorAggregate" || kind === "DeltaChannel") channel.value = value;
  else if (kind === "UntrackedValue") channel._value = value;
  else if (mergeKind(channel) === "none") channel.value = [value];
  else if (kind === "Topic" && Array.isArray(value)) channel.values = value;
  else return false;
  return true;
}
