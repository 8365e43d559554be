import type { DebugProtocol } from "@vscode/debugprotocol";
import { SECRETS_REMINDER } from "../control";
import { refusals } from "../errors";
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
  supportsSetVariable: true,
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
    terminate: () => controller.end(),
    disconnect: () => controller.end(),
    "superstep/attached": ({ pid, error }) => controller.launched.lineDebuggers.acknowledge(pid, error),
    "superstep/answer": ({ threadId, value }) => controller.answer(value, threadId),
    "superstep/turn": ({ input }) => controller.launched.turn(input),
    "superstep/save"({ file }) {
      controller.save(file);
      return { reminder: SECRETS_REMINDER };
    },
  };
}
