import type { DebugProtocol } from "@vscode/debugprotocol";
import { refusals } from "../errors";
import { MODEL_CALLS, TOOL_ERRORS } from "../stepping/breakpoints";
import type { Context, Handlers } from "./handlers";

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsRestartRequest: true,
  supportsTerminateRequest: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsStepBack: true,
  supportsStepInTargetsRequest: true,
  supportsRestartFrame: true,
  supportsExceptionInfoRequest: true,
  exceptionBreakpointFilters: [
    { filter: TOOL_ERRORS, label: "Tool Errors", description: "Stop when a tool fails, even if the error is handled." },
    { filter: MODEL_CALLS, label: "Model Calls", description: "Stop before each call to a model." },
  ],
  supportsSetVariable: true,
  supportsSetExpression: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsCompletionsRequest: true,
  completionTriggerCharacters: [".", "/"],
  supportsANSIStyling: true,
};

export function lifecycleRequests({ client, controller }: Context): Handlers {
  return {
    initialize(abilities) {
      if (abilities.pathFormat === "uri") throw refusals.uriPaths();
      client.abilities = abilities;
      client.send("initialized", undefined);
      return CAPABILITIES;
    },
    launch: (configuration) => controller.launch(configuration),
    configurationDone: () => controller.finishConfiguration(),
    restart: (request) => controller.restart(request.arguments),
    terminate: () => controller.terminate(),
    disconnect: () => controller.end(),
    "superstep/attached": ({ pid, error }) => controller.launched.lineDebuggers.acknowledge(pid, error),
    "superstep/answer": ({ threadId, stopId, value }) =>
      controller.answer(stopId ?? controller.launched.threads.get(threadId).stopId, value),
    "superstep/turn": ({ input }) => controller.launched.turn(input),
    "superstep/save": ({ file }) => ({ reminder: controller.save(file).reminder }),
  };
}
