import { ENGINES } from "../model/engines";
import { spanId } from "../model/span";
import { setReducer, writesTo } from "./support/reducers";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const messageReducer = defineRule({
  id: "message-reducer",
  severity: "hint",
  otherSeverity: "warning with removals or edits",
  summary: "Chat messages are concatenated, not merged by id.",
  check: (graph) =>
    graph.channels.flatMap((channel): Report[] => {
      const writes = writesTo(graph, channel.name.text).filter(({ overwrite }) => !overwrite);
      if (
        channel.reducer.kind !== "append" ||
        (channel.type !== "messages" && !writes.some(({ messages }) => messages))
      )
        return [];
      const key = named(channel.name.text);
      const reducer = ENGINES[graph.language].messagesReducer;
      const declared = channel.reducer.span ?? channel.name.span;
      const failing = writes.filter(({ messages }) => messages === "removal" || messages === "edit");
      const fixes = [setReducer(channel, "messages", failing.length > 0)];
      if (failing.length === 0) {
        const message = `${key} concatenates chat messages, so none can be edited or removed, and one that is returned again appears twice. Use ${reducer}, which merges by id.`;
        // Where messages do repeat, duplicate-append says so at the node.
        return [{ message, span: declared, fixes }];
      }
      return failing.map(({ key: { span }, messages }) => ({
        message: `${key} concatenates chat messages, so this ${messages === "removal" ? "RemoveMessage" : "edit"} is appended and the original stays. Use ${reducer}, which merges by id.`,
        span,
        severity: "warning",
        cause: { id: `concatenates ${spanId(declared)} ${key}`, note: "This is appended too." },
        related: [{ span: declared, message: `The reducer of ${key} is declared here.` }],
        fixes,
      }));
    }),
});
