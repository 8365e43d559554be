import { taskOf, type Step } from "../model";
import { code, listed, nodeSource, reducerSource, type Explanation } from "./explanation";

export function* mutations(step: Step): Generator<Explanation> {
  for (const { channel, by, tasks, lost } of step.mutations) {
    if (by === "reducer") {
      yield {
        kind: "reducer-mutation",
        level: "warning",
        message: tasks.length > 0 ? `The reducer of ${code(channel)} changed its argument in place. LangGraph also calls it to show a router the new state, and then an update is applied twice. Return a new value.` : `${code(channel)} holds an object that a reducer changed in place. Let each reducer return a new value.`,
        channel,
        source: reducerSource(step, channel),
      };
      continue;
    }
    const nodes = tasks.flatMap((id) => taskOf(step, id)?.node ?? []);
    const subject = nodes.length > 0 ? listed(nodes, "or") : "Something";
    yield {
      kind: "state-mutation",
      level: "warning",
      message: lost
        ? `${subject} changed ${code(channel)} on its own copy of the state, so the change is lost. Return it as an update.`
        : `${subject} changed ${code(channel)} in place, where no reducer or stream sees it. Leave the state as it is, and return the change as an update.`,
      channel,
      task: tasks.length === 1 ? tasks[0] : undefined,
      source: nodeSource(step, nodes[0]),
    };
  }
}
