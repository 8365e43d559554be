// A task's calls: one row for each, which opens into what it was given and what came back.
import {
  answersTo,
  type Call,
  type CallScope,
  callsIn,
  failureOf,
  invalidToolCalls,
  millisecondsOf,
  preview,
  previousModelCall,
  readMessage,
  type Recording,
  retriesOf,
  toolsOf,
  usageOf,
  type Values,
} from "../../recording";
import type { Ref } from "../../runtime/protocol";
import { duration } from "../format";
import type { CallDetails, CallRow, Line, Outcome, Page, ToolUse, Totals } from "../view";
import { canChange } from "./answers";
import { clip, count, lineOf, PAGE_SIZE, pageOf, unfoldedLineOf } from "./lines";
import { hasConversation, promptLines } from "./prompts";

/** The characters that fit the row of a call in a wide panel. */
const BRIEF_WIDTH = 100;
/** About a paragraph. An HTTP error's message may hold a whole response. */
const FAILURE_WIDTH = 600;

export function totalsOf(scope: CallScope): Totals {
  return { milliseconds: millisecondsOf(scope) || undefined, usage: usageOf(callsIn(scope)) };
}

/** Whether `call` failed, or is a model's whose tool call could not be parsed. */
export function wentWrong(values: Values, call: Call): boolean {
  return call.status === "failed" || (call.kind === "model" && invalidToolCalls(values, call.output).length > 0);
}

export function depthOf({ parent }: Call): number {
  return parent ? depthOf(parent) + 1 : 0;
}

/** `calls` in the order started, with those made within a call right after it. */
export function nested(calls: Call[]): Call[] {
  const within = new Map<Call | undefined, Call[]>([undefined, ...calls].map((call) => [call, []]));
  for (const call of calls) (within.get(call.parent) ?? within.get(undefined)!).push(call);
  const below = (parent?: Call): Call[] => within.get(parent)!.flatMap((call) => [call, ...below(call)]);
  return below();
}

export function callRow(values: Values, call: Call): Omit<CallRow, "startsOpen"> {
  const { id, kind, name, milliseconds, usage } = call;
  const shown = kind === "model" ? call.output : call.input;
  return {
    id,
    kind,
    name: clip(name, BRIEF_WIDTH),
    depth: depthOf(call),
    status: wentWrong(values, call) ? "failed" : call.status,
    brief: shown === undefined || shown === null ? "" : preview(values, shown, BRIEF_WIDTH).replace(/^ai: /, ""),
    totals: { milliseconds, usage },
    replay: call.replay?.outcome,
  };
}

export function callDetails(recording: Recording, call: Call): CallDetails {
  const { values } = recording;
  const isChat = hasConversation(values, call);
  const earlier = isChat ? earlierPrompt(recording, call) : undefined;
  const outcome = outcomeOf(values, call);
  const toolUses = toolUsesOf(recording, call);
  // The tool calls are listed with their results, and not again in the message.
  if (toolUses.length > 0 && outcome.value?.shown.kind === "message") outcome.value.shown.calls = [];
  return {
    ...outcome,
    source: call.source,
    prompt: isChat
      ? {
          lines: promptPage(recording, call, 0),
          size: values.size(call.input),
          since: earlier && nameOf(earlier, call),
        }
      : undefined,
    input: isChat || call.input === null ? undefined : unfoldedLineOf(values, call.input),
    toolUses,
    others: othersOf(values, call),
    facts: factsOf(call),
    canChange: canChange(recording, call),
  };
}

export function promptPage(recording: Recording, call: Call, offset: number): Page<Line> {
  return pageOf(promptLines(recording.values, call, earlierPrompt(recording, call)), offset, PAGE_SIZE, (line) => line);
}

function earlierPrompt(recording: Recording, call: Call): Call | undefined {
  const earlier = previousModelCall(recording, call);
  return earlier && hasConversation(recording.values, earlier) ? earlier : undefined;
}

/** Where `earlier` was made, as seen from `call`. */
function nameOf(earlier: Call, call: Call): string {
  const { step } = earlier.task!;
  if (step === call.task?.step) return "the call before";
  return `${step.run === call.task?.step.run ? "" : `${step.run.id} `}superstep ${step.number}`;
}

function outcomeOf(values: Values, call: Call): Outcome {
  const failure = failureOf(values, call);
  if (failure !== undefined) return { failure: clip(failure, FAILURE_WIDTH) };
  if (call.output === undefined) return {};
  const line = unfoldedLineOf(values, resultOf(values, call));
  // A tool's text is often JSON, whose own quotes would be confused with those around it.
  const text = line.shown.kind === "string" && line.shown.spans[0]?.text;
  return { value: text ? { ...line, shown: { kind: "passage", spans: [{ text: text }] } } : line };
}

/** A tool's message only wraps its result, unless it has an artifact too. */
function resultOf(values: Values, { kind, output = null }: Call): Ref {
  const fields = values.entries(output);
  const isWrapper = kind === "tool" && readMessage(values, output, 0) && (fields.get("artifact") ?? null) === null;
  return isWrapper ? (fields.get("content") ?? output) : output;
}

function toolUsesOf(recording: Recording, call: Call): ToolUse[] {
  const { values } = recording;
  if (call.kind !== "model" || call.output === undefined) return [];
  const valid = (readMessage(values, call.output, 0)?.toolCalls ?? []).map(({ name, id, args }) => {
    const attempts = id === undefined ? [] : answersTo(recording, call, id);
    return { name, args, results: attempts.slice(-PAGE_SIZE).map((attempt) => outcomeOf(values, attempt)) };
  });
  const invalid = invalidToolCalls(values, call.output).map(({ name, args }) => ({
    name,
    args,
    results: [{ failure: "The arguments could not be parsed, so the tool did not run." }],
  }));
  const uses = [...invalid, ...valid];
  // Past a page of them, the message lists the first few and counts the rest.
  return uses.length > PAGE_SIZE
    ? []
    : uses.map(({ name, args, results }) => ({ name: clip(name, BRIEF_WIDTH), args: lineOf(values, args), results }));
}

function othersOf(values: Values, call: Call): Line[] {
  const lines = (call.interrupts ?? []).map((value) => lineOf(values, value, "interrupt"));
  const names = toolsOf(values, call).map(({ name }) => name);
  if (names.length > 0) {
    const tools = lineOf(values, values.entries(call.settings!).get("tools"), "tools");
    lines.push({ ...tools, shown: { kind: "summary", text: clip(names.join(", "), FAILURE_WIDTH) } });
  }
  if (call.settings !== undefined && values.size(call.settings) > 0) {
    const shown = { kind: "summary", text: count(values.size(call.settings), "key") } as const;
    lines.push({ ...lineOf(values, call.settings, "settings"), shown });
  }
  return lines;
}

function factsOf(call: Call): string[] {
  const { usage, firstToken, replay, status } = call;
  const retries = retriesOf(call);
  const answered = call.kind === "http" && call.exchanges.at(-1)?.response?.status;
  const replays = {
    replayed: replay?.stale ? "Has the recorded answer to an earlier request" : "Answered from the recording",
    overridden: "Answered with your text",
    live: `Ran for real${replay?.reason ? `: ${replay.reason}` : ""}`,
  };
  return [
    replay && clip(replays[replay.outcome], FAILURE_WIDTH),
    status === "pending" && "No answer yet",
    status === "cancelled" && "Cancelled",
    status === "lost" && "Cut off",
    answered && `Status ${answered}`,
    usage && `${count(usage.input, "token")} in, ${usage.output.toLocaleString("en")} out`,
    firstToken !== undefined && `first token after ${duration(firstToken)}`,
    retries > 0 && `sent ${retries + 1} times`,
  ].filter((fact) => typeof fact === "string");
}
