// A replayed tool does not run, so no probe reports the calls within it. Copying them keeps the new recording whole.
import type { Ref } from "../../runtime/protocol";
import type { Call, RecordedBody } from "../model";
import type { CallLog } from "./exchanges";

const numberOf = ({ id }: { id: string }): number => Number(id.slice(1)) - 1;

/** `calls` are another recording's, in the order started. `copy` brings a value over. */
export function copyCalls(log: CallLog, parent: Call, calls: Call[], copy: (ref: Ref) => Ref): void {
  const optional = (ref: Ref | undefined): Ref | undefined => (ref === undefined ? undefined : copy(ref));
  const body = (given?: RecordedBody): RecordedBody | undefined => given && { ...given, value: optional(given.value) };
  const { task, startedAt } = parent;
  const place = { run: task && numberOf(task.step.run), task: task?.id, startedAt };
  const numbers = new Map<Call | undefined, number>();
  for (const original of calls) {
    const { kind, name, toolCallId, code, source, error, usage, replay } = original;
    const call = log.next("call");
    numbers.set(original, call);
    const given = { kind, name, input: copy(original.input), settings: optional(original.settings), toolCallId };
    const within = numbers.get(original.parent) ?? numberOf(parent);
    log.add({ type: "call", call, ...place, parent: within, ...given, code, source });
    log.add({
      type: "replay",
      call,
      outcome: replay?.outcome === "overridden" ? "overridden" : "replayed",
      code: replay?.code,
    });
    for (const [exchange, { request, response }] of original.exchanges.entries()) {
      log.add({ ...request, type: "request", call, startedAt, body: body(request.body) });
      if (!response) continue;
      log.add({ ...response, type: "response", call, exchange, milliseconds: 0, body: body(response.body) });
    }
    log.add({
      type: "result",
      call,
      milliseconds: 0,
      output: optional(original.output),
      error,
      usage,
      interrupts: original.interrupts?.map(copy),
      writes: original.writes?.map(([channel, value]) => [channel, copy(value)]),
      errorResponse: original.errorResponse && copy(original.errorResponse),
      cancelled: ["pending", "cancelled", "lost"].includes(original.status) || undefined,
    });
  }
}
