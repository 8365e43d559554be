import { printable } from "../../recording";
import { channelNames } from "../stepping/positions";
import type { Context, Handlers } from "./handlers";

const LINE_MESSAGE =
  "The line debugger handles this breakpoint once the program has loaded LangGraph. To stop before a node's superstep, " +
  "add a function breakpoint with the node's name.";

export function breakpointRequests({ controller }: Context): Handlers {
  const { breakpoints } = controller;
  return {
    setBreakpoints({ source: { path = "" }, breakpoints: requested = [] }) {
      if (requested.length > 0) breakpoints.files.add(path);
      else breakpoints.files.delete(path);
      controller.execution?.breakpointsChanged();
      return { breakpoints: requested.map(() => ({ verified: false, message: LINE_MESSAGE })) };
    },

    setFunctionBreakpoints(request) {
      controller.execution?.breakpointsChanged();
      return { breakpoints: breakpoints.replace("node", request.breakpoints) };
    },

    // There are no filters to choose from: a failure always stops.
    setExceptionBreakpoints() {},

    dataBreakpointInfo({ variablesReference, name, frameId }) {
      const references = controller.execution?.references;
      const container = variablesReference ? references?.containers.get(variablesReference) : undefined;
      const position = container?.position ?? (frameId ? references?.frames.get(frameId).position : undefined);
      const names = position ? channelNames(controller.recording, position) : [name];
      const channel =
        container && !container.rows.channels ? undefined : names.find((known) => printable(known) === name);
      if (channel === undefined)
        return { dataId: null, description: "Only a whole channel can have a data breakpoint." };
      return { dataId: channel, description: name, accessTypes: ["write"], canPersist: true };
    },

    setDataBreakpoints(request) {
      const requested = request.breakpoints.map(({ dataId, ...rest }) => ({ ...rest, name: dataId }));
      controller.execution?.breakpointsChanged();
      return { breakpoints: breakpoints.replace("channel", requested) };
    },
  };
}
