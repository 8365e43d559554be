import type { ChannelShape } from "../../runtime/protocol";

/** LangGraph's reducers for a list of messages, in both languages. */
const MESSAGES_REDUCER = /^_?(add_messages|addMessages|messagesStateReducer|messages_delta_reducer)$/;

export function hasMessagesReducer(channel: ChannelShape | undefined): boolean {
  return MESSAGES_REDUCER.test(channel?.reducer?.name ?? "");
}
