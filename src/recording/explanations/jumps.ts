import type { ChannelMerge } from "../../runtime/protocol";
import { isJumpChannel, isMiddlewareHook } from "../middleware";
import { END, taskOf, type Step } from "../model";
import { nodeName } from "../nodes";
import type { Recording } from "../recording";
import { code, listed, nodeSource, type Explanation } from "./explanation";
import { targetsOf } from "./routing";

/** For each target of a jump, the nodes at which it can arrive. */
const ARRIVALS = new Map([
  ["model", /^model(_request)?$|\.before_model$/],
  ["tools", /^tools$/],
  ["end", new RegExp(`^${END}$|\\.after_agent$`)],
]);

export function* ignoredJump({ values }: Recording, step: Step, channel: ChannelMerge): Generator<Explanation> {
  if (!isJumpChannel(channel.name)) return;
  for (const update of channel.updates) {
    const [task, jump] = [taskOf(step, update.task), values.text(update.value)];
    if (!task || !jump || !isMiddlewareHook(task.node)) continue;
    const targets = targetsOf(task);
    const arrival = ARRIVALS.get(jump);
    if (targets.length === 0 || targets.some((target) => arrival?.test(target))) continue;
    const hasRouter = step.run.graph.routers.some(({ from }) => from === task.node);
    const advice = !arrival
      ? ` A jump goes to ${listed(ARRIVALS.keys(), "or")}.`
      : hasRouter
        ? ""
        : ` Declare the jump in the hook's ${code(channel.name === "jumpTo" ? "canJumpTo" : "can_jump_to")}.`;
    yield {
      kind: "ignored-jump",
      level: "warning",
      message: `${code(task.node)} asked for a jump to ${code(jump)}, but the agent went on to ${listed(targets.map(nodeName))}.${advice}`,
      channel: channel.name,
      task: task.id,
      source: nodeSource(step, task.node),
    };
  }
}
