import { distinct } from "../../common/distinct";
import { ENGINES } from "../model/engines";
import { spanId } from "../model/span";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const swallowedInterrupt = defineRule({
  id: "swallowed-interrupt",
  severity: "error",
  summary: "An error handler catches an interrupt, so the run does not pause.",
  check: (graph) =>
    graph.nodes.flatMap(({ name, swallowedInterrupts = [] }) =>
      distinct(swallowedInterrupts, ({ handler }) => spanId(handler)).map(({ handler, interrupt }): Report => ({
        message: `${named(name.text)} calls interrupt, which pauses by throwing, and this handler catches that. The run goes on without an answer. ${ENGINES[graph.language].reraiseAdvice}, or move the interrupt out of the handler's reach.`,
        span: handler,
        related: [{ span: interrupt, message: "The interrupt is here." }],
        fixes: [
          { title: "Let the interrupt through", preferred: true, intents: [{ kind: "reraise-interrupt", handler }] },
        ],
      })),
    ),
});
