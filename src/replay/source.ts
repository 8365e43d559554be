// One recording that a replay takes answers from.
import {
  printable,
  RecordingError,
  toJson,
  type Call,
  type Connection,
  type Recording,
  type ReplayMark,
} from "../recording";
import type { Json, Verdict } from "../runtime/protocol";
import { callAnswer, httpAnswer, WAS_REDACTED, withNewIds } from "./answers";
import { Matcher } from "./matcher";
import type { Miss } from "./notices";
import { overriddenOutput, overriddenResponse, whyNoOverride, type Override } from "./overrides";
import type { Question } from "./requests";

export interface SourceOptions {
  /** Tools that run for real, and nodes whose calls do, even when offline. */
  live?: string[];
  /** Stop the program at a call that has no answer. */
  offline?: boolean;
  overrides?: Override[];
  /** Give an answer though a secret was redacted from it. A test has no other, and compares without secrets. */
  acceptsRedacted?: boolean;
  /** Give a call whose request changed the answer that was recorded in its place, as a test's update does. */
  acceptsChanged?: boolean;
}

/** `notice` is told once, however many calls have it. `isRedacted`: the verdict lacks a secret. */
export type Decision = { verdict: Verdict; mark?: ReplayMark; notice?: string; isRedacted?: boolean } | Miss;

export const LIVE: Verdict = { action: "live" };

export class Source {
  readonly matcher: Matcher;
  /** The names of the models that answered over HTTP. */
  readonly overHttp: Set<string>;
  /** The calls whose answers the user changed, until the program has made them again. */
  readonly unusedOverrides = new Set<Call>();
  private readonly overrides = new Map<Call, Json>();
  /** The recorded calls that were made directly within each. */
  private readonly children = new Map<Call, Call[]>();

  /** Throws RecordingError if an override cannot be given. */
  constructor(
    private readonly recording: Recording,
    current: Recording,
    private readonly options: SourceOptions,
  ) {
    for (const { call: id, answer } of options.overrides ?? []) {
      const call = recording.call(id);
      if (!call) throw new RecordingError(`The recording has no call ${id}.`);
      const refusal = whyNoOverride(recording, call);
      if (refusal) throw new RecordingError(refusal);
      this.overrides.set(call, answer);
      this.unusedOverrides.add(call);
    }
    for (const call of recording.calls) {
      this.children.set(call, []);
      if (call.parent) this.children.get(call.parent)!.push(call);
    }
    this.overHttp = new Set(recording.calls.filter(({ exchanges }) => exchanges.length > 0).map(({ name }) => name));
    this.matcher = new Matcher(recording, current);
  }

  /** What becomes of `call`, which asks for the same as `match` did. */
  decide(match: Question, call: Call): Decision {
    const { call: original, exchange } = match;
    const name = printable(call.name);
    if (this.overrides.has(original)) return { verdict: this.overridden(match, call), mark: { outcome: "overridden" } };
    const stale = original.replay?.stale;
    if (stale && !this.options.offline) return { reason: "its recorded answer was given to an earlier request" };
    const code = original.replay?.code ?? original.code;
    const isEdited = code !== undefined && call.code !== undefined && code !== call.code;
    if (isEdited && !this.options.offline) return { reason: "the tool's code was edited" };
    const reason = exchange ? undefined : this.whyEntered(original);
    if (reason) {
      const notice = `The ${call.kind} ${name} runs again, because ${reason}. The calls within it are replayed, and whatever else it does happens again.`;
      return { verdict: LIVE, mark: { outcome: "live", reason }, notice };
    }
    const { recorded, current } = this.matcher;
    const answer = exchange ? httpAnswer(recorded, original, exchange) : callAnswer(recorded, original, current, call);
    if ("reason" in answer) return answer;
    const isRedacted = answer.isRedacted && this.recording.redacted.count > 0;
    if (isRedacted && !this.options.acceptsRedacted) return { reason: WAS_REDACTED };
    const outcome = original.replay?.outcome === "overridden" ? "overridden" : "replayed";
    const notice = isEdited
      ? `The tool ${name} was edited, but the replay is offline, so it gives its recorded results.`
      : undefined;
    return { verdict: answer.verdict, mark: { outcome, code: isEdited ? code : undefined, stale }, notice, isRedacted };
  }

  /** `call` has given the answer of `original`, so the calls within that one were not made. */
  copyCallsWithin(original: Call, call: Call, connection: Connection): void {
    // A write to a store that is made again asks for its embeddings again.
    const wasMadeAgain = (inner: Call): boolean => this.matcher.takerOf(inner)?.parent === call;
    const within = this.within(original).filter((inner) => inner.kind !== "task" && !wasMadeAgain(inner));
    this.matcher.takeWithin(within, call);
    connection.addReplayed(call, within, this.recording.values);
  }

  private overridden({ call: original, exchange }: Question, call: Call): Verdict {
    const answer = this.overrides.get(original)!;
    this.unusedOverrides.delete(original);
    if (exchange) return overriddenResponse(this.recording, original, exchange, answer);
    const { recorded, current } = this.matcher;
    const output = overriddenOutput(this.recording, original, call, answer);
    // The user's answer stands in for a last interrupt or an error too.
    const questions = recorded.interrupts.questionsOf(original).slice(0, original.interrupts ? -1 : undefined);
    const given = { interrupts: questions.map((ref) => toJson(this.recording.values, ref)), output };
    return withNewIds(recorded, original, current, call, given) ?? { action: "answer", ...given };
  }

  /** Why a recorded call cannot be answered as a whole, though the calls within it can. */
  private whyEntered(original: Call): string | undefined {
    const within = this.within(original);
    const runsGraph = original.task?.runs.some(({ parent }) => [original, ...within].includes(parent!.call!));
    if (runsGraph) return "it runs a graph, whose code may have changed";
    if (within.some((inner) => this.overrides.has(inner))) return "you changed an answer within it";
    const name = within.find((inner) => this.options.live?.includes(inner.name))?.name;
    return name && `it calls ${printable(name)}`;
  }

  private within(original: Call): Call[] {
    return this.children.get(original)!.flatMap((child) => [child, ...this.within(child)]);
  }
}
