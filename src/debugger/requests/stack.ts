import type { DebugProtocol } from "@vscode/debugprotocol";
import { refusals } from "../errors";
import { callStack } from "../stepping/positions";
import { sourceOfFrame } from "../views/sources";
import { frameName, runName } from "../views/wording";
import type { Context, Handlers } from "./handlers";

export function stackRequests({ client, controller }: Context): Handlers {
  return {
    threads: () => ({
      threads: (controller.execution?.threads.all ?? []).map(({ id, root }) => ({ id, name: runName(root) })),
    }),

    stackTrace({ threadId, startFrame = 0, levels }) {
      const { threads, references, recording } = controller.launched;
      const thread = threads.get(threadId);
      const frames = callStack(thread.position).map((frame, level): DebugProtocol.StackFrame => {
        const source = sourceOfFrame(frame, level === 0 ? thread.stop?.failure : undefined);
        return {
          id: references.frames.add({ thread, position: frame.position }),
          name: frameName(recording.values, frame),
          canRestart: thread.restorable(frame.position) !== undefined,
          ...(source ? client.locate(source) : { line: 0, column: 0 }),
        };
      });
      return {
        stackFrames: frames.slice(startFrame, levels ? startFrame + levels : undefined),
        totalFrames: frames.length,
      };
    },

    exceptionInfo({ threadId }) {
      const { threads, narrator } = controller.launched;
      const { stop } = threads.get(threadId);
      if (!stop?.failure) throw refusals.noFailure();
      const { name, message, stack } = stop.failure;
      return {
        exceptionId: name,
        description: narrator.failure(stop),
        breakMode: "always",
        details: { typeName: name, message, stackTrace: stack },
      };
    },

    locations: ({ locationReference }) =>
      client.locate(controller.launched.references.locations.get(locationReference)),

    // Frames name files by path, so a client asks only for one that it cannot find, as with another's recording.
    source() {
      throw refusals.noSource();
    },
  };
}
