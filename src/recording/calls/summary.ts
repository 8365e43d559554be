// A call in one line, for every view.
import { printable } from "../../common/printable";
import { counted } from "../../common/wording";
import type { Call, Usage } from "../model";
import { isConversation, readMessage } from "../values/messages";
import { preview } from "../values/preview";
import type { Values } from "../values/store";
import { failureOf, invalidToolCalls, retriesOf } from "./queries";

/** With less, a preview shows next to nothing, so the line runs over instead. */
const MIN_ROOM = 30;

const REPLAY_WORDS = { replayed: "replayed", overridden: "replayed with your answer", live: "live" };
const ENDINGS = { pending: "is running", cancelled: "was cancelled", lost: "did not finish" };

export function durationText(milliseconds: number): string {
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function usageText({ input, output }: Usage): string {
  return `${input} tokens in, ${output} out`;
}

/** Reads `412 tokens in, 9 out, 840 ms, 1 retry, replayed`. */
export function callFacts(call: Call): string {
  const retries = retriesOf(call);
  const facts = [
    call.kind === "http" && call.exchanges.at(-1)?.response?.status,
    call.usage && usageText(call.usage),
    call.milliseconds !== undefined && durationText(call.milliseconds),
    retries > 0 && `${retries} ${retries === 1 ? "retry" : "retries"}`,
    call.replay && REPLAY_WORDS[call.replay.outcome],
    call.replay?.stale && "answer to an earlier request",
  ];
  return facts.filter(Boolean).join(", ");
}

/** Reads `tool refund({order: "1"}) → "done"`, in about `width` characters that are safe to print. */
export function callLine(values: Values, call: Call, width = 120): string {
  const title = `${call.kind} ${printable(call.name)}`;
  const room = Math.max(MIN_ROOM, width - title.length - 5);
  const given = isConversation(values, call.input)
    ? counted(values.size(call.input), "message")
    : preview(values, call.input, room >> 1);
  const head = call.input === null ? title : `${title}(${given})`;
  return `${head} ${outcomeText(values, call, Math.max(MIN_ROOM, room - given.length))}`;
}

function outcomeText(values: Values, call: Call, room: number): string {
  const { status, output, interrupts } = call;
  if (status === "failed") {
    const cause = printable((failureOf(values, call) ?? "").trim().replace(/\s+/g, " "));
    return `failed: ${cause.length > 2 * room ? `${cause.slice(0, 2 * room)}…` : cause}`;
  }
  if (status === "interrupted") return `interrupted: ${preview(values, interrupts?.[0], room)}`;
  if (status !== "done") return ENDINGS[status];
  const [invalid] = invalidToolCalls(values, output);
  if (invalid) return `→ invalid call of ${printable(invalid.name)}: ${preview(values, invalid.args, room)}`;
  const isWrapped = readMessage(values, output ?? null, 0)?.role === "tool";
  return `→ ${preview(values, isWrapped ? values.entries(output!).get("content") : output, room)}`;
}
