import type { TextEdit } from "../../finding";
import type { Span } from "../../model";
import { expected, ifMendable } from "../../rules/editing";
import type { Mend, Printer } from "../../rules/mend";
import { addEnds, addRoute, defer, removeEdge, rename, splitJoin } from "./builder";
import { addGoto, returnGoto, returnMessages, unwrapCommand } from "./returns";
import { declareKey, setReducer } from "./schema";
import { Source } from "./source";
import { onlyNewItems, returnChanges } from "./updates";

export const printJavaScript: Printer = (mend, host) =>
  ifMendable(() => print(mend, ({ file }) => new Source(file, expected(host.readFile(file)))));

function print(mend: Mend, open: (span: Span) => Source): TextEdit[] {
  switch (mend.kind) {
    case "set-reducer":
      return setReducer(open(mend.channel.declaration), mend.channel, mend.reducer);
    case "declare-key":
      return declareKey(open(mend.after.declaration), mend.after, mend.key, mend.type);
    case "rename":
      return rename(open(mend.name.span), mend.name, mend.to);
    case "only-new-items":
      return onlyNewItems(open(mend.write.value), mend.write);
    case "return-changes":
      return returnChanges(open((mend.outcome.command ?? mend.outcome).span), mend);
    case "add-goto":
      return addGoto(open((mend.outcome.command ?? mend.outcome).span), mend.outcome, mend.node);
    case "return-goto":
      return returnGoto(open(mend.outcome.span), mend.outcome);
    case "return-messages":
      return returnMessages(open(mend.outcome.span), mend.outcome, mend.key);
    case "unwrap-command":
      return unwrapCommand(open(expected(mend.outcome.command).span), mend.outcome);
    case "remove-edge":
      return removeEdge(open(mend.edge.call), mend.edge);
    case "split-join":
      return splitJoin(open(mend.edge.call), mend.edge);
    case "add-route":
      return addRoute(open(mend.router.call), mend.router, mend.node);
    case "add-ends":
      return addEnds(open(mend.node.call), mend.node, mend.ends);
    case "defer":
      return defer(open(mend.node.call), mend.node);
  }
}
