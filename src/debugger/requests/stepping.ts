import type { Navigator } from "../stepping/navigator";
import { tasksAhead } from "../stepping/positions";
import { taskName } from "../views/wording";
import type { Context, Handlers } from "./handlers";

export function steppingRequests({ controller }: Context): Handlers {
  const navigator = (): Navigator => controller.launched.navigator;
  return {
    continue: ({ threadId, singleThread }) => ({ allThreadsContinued: navigator().continue(threadId, singleThread) }),
    next: ({ threadId }) => navigator().step(threadId, "over"),
    stepOut: ({ threadId }) => navigator().step(threadId, "out"),
    // Target ids start at 1, since clients take 0 for none.
    stepIn: ({ threadId, targetId }) => navigator().stepInto(threadId, targetId ? targetId - 1 : undefined),
    stepInTargets({ frameId }) {
      const { thread, position } = controller.launched.references.frames.get(frameId);
      const tasks = position.run === thread.position.run ? tasksAhead(position) : [];
      return {
        targets: tasks.map((task, index) => ({ id: index + 1, label: taskName(controller.recording.values, task) })),
      };
    },
    stepBack: ({ threadId }) => navigator().back(threadId, "over"),
    reverseContinue: ({ threadId }) => navigator().back(threadId, "continue"),
    restartFrame: ({ frameId }) => controller.restartAt(controller.launched.references.frames.get(frameId).position),
    pause({ threadId }) {
      if (!controller.launched.options.noDebug) navigator().pause(threadId);
    },
  };
}
