import fs from "node:fs";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { Failure } from "../../runtime/protocol";
import type { Location } from "../client";
import { refusals } from "../errors";
import { callStack, type Frame } from "../stepping/positions";
import { STAND_IN } from "../stepping/threads";
import { Outlines } from "../views/outlines";
import { sourceOfFrame } from "../views/sources";
import { frameName, userFrames, runName } from "../views/wording";
import type { Context, Handlers } from "./handlers";

export function stackRequests({ client, controller }: Context): Handlers {
  const outlines = new Outlines(client.sources);

  function locate(frame: Frame, failure?: Failure): Location {
    const source = sourceOfFrame(frame, failure);
    if (source && fs.existsSync(source.file)) return client.locate(source);
    const outline = outlines.place(frame);
    return { source: outline.source, ...client.coordinates(outline.line, 1) };
  }

  return {
    threads() {
      const { execution } = controller;
      if (execution?.awaitsRun) return { threads: [STAND_IN] };
      return { threads: (execution?.threads.all ?? []).map(({ id, root }) => ({ id, name: runName(root) })) };
    },

    stackTrace({ threadId, startFrame = 0, levels }) {
      const { threads, references, recording } = controller.launched;
      if (threadId === STAND_IN.id) return { stackFrames: [], totalFrames: 0 };
      const thread = threads.get(threadId);
      const frames = callStack(thread.position).map((frame, level): DebugProtocol.StackFrame => ({
        id: references.frames.add({ thread, position: frame.position, stopId: thread.stopId }),
        name: frameName(recording.values, frame),
        canRestart: controller.canRestartAt(frame.position),
        ...locate(frame, level === 0 ? thread.stop?.failure : undefined),
      }));
      return {
        stackFrames: frames.slice(startFrame, levels ? startFrame + levels : undefined),
        totalFrames: frames.length,
      };
    },

    exceptionInfo({ threadId }) {
      const { threads, reporter } = controller.launched;
      const { stop } = threads.get(threadId);
      if (!stop?.failure) throw refusals.noFailure();
      const { name, message, stack } = stop.failure;
      return {
        exceptionId: name,
        description: reporter.failure(stop),
        breakMode: "always",
        details: { typeName: name, message, stackTrace: userFrames(stack) },
      };
    },

    locations: ({ locationReference }) =>
      client.locate(controller.launched.references.locations.get(locationReference)),

    source: ({ source, sourceReference }) => ({
      content: client.sources.text(source?.sourceReference ?? sourceReference),
    }),
  };
}
