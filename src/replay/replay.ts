// Answers the probes' questions from a recording, for both languages.
import {
  printable,
  RecordingError,
  toJson,
  type Call,
  type Connection,
  type Recording,
  type ReplayMark,
  type Task,
} from "../recording";
import type { CallCommand, Json, ProbeEvent, Verdict } from "../runtime/protocol";
import { callAnswer, httpAnswer, redactedAnswer, withNewIds, type Answer } from "./answers";
import { Matcher } from "./matcher";
import { liveNotice, missOf, NOT_REPLAYED, stopNotice, subjectOf, totalsOf, type Miss } from "./notices";
import { overriddenOutput, overriddenResponse, whyNoOverride, type Override } from "./overrides";
import { tasksAround } from "./places";
import type { Question } from "./requests";

export interface ReplayOptions {
  /** Tools that run for real, and nodes whose calls do, even when offline. */
  live?: string[];
  /** Stop the program at a call that has no answer. */
  offline?: boolean;
  overrides?: Override[];
  /** Give an answer though a secret was redacted from it. A test has no other, and compares without secrets. */
  acceptsRedacted?: boolean;
}

export interface ReplayHost {
  /** `message` may have several lines, and must be redacted as any text about the program is. */
  tell(message: string): void;
  /** The replay is offline and has told why it cannot go on. End the program, which waits. */
  stop(): void;
}

/** `send` gets the verdict of each question. */
type Probe = { send(command: CallCommand): void };

/** How long a call that was cancelled in the recording waits for the same again, before an offline replay stops. */
const CANCELLATION_MILLISECONDS = 5000;

const LIVE: Verdict = { action: "live" };

export class Replay {
  /** The notice with which an offline replay stopped the program. */
  stoppedBy?: string;
  private readonly matcher: Matcher;
  private readonly overrides = new Map<Call, Json>();
  /** The recorded calls that were made directly within each. */
  private readonly children = new Map<Call, Call[]>();
  /** The names of the models that answered over HTTP. */
  private readonly overHttp: Set<string>;
  /** For each call that was answered, the recorded one. */
  private readonly originals = new Map<Call, Call>();
  /** The models whose HTTP requests are to be answered in their place. */
  private readonly deferred = new Set<Call>();
  private readonly told = new Set<string>();
  private readonly usedNames = new Set<string>();

  /** `current` is the new recording. Throws RecordingError if an override cannot be given. */
  constructor(
    readonly source: Recording,
    private readonly current: Recording,
    private readonly options: ReplayOptions,
    private readonly host: ReplayHost,
  ) {
    for (const { call: id, answer } of options.overrides ?? []) {
      const call = source.call(id);
      const refusal = call ? whyNoOverride(source, call) : `The recording has no call ${id}.`;
      if (refusal) throw new RecordingError(refusal);
      this.overrides.set(call!, answer);
    }
    for (const call of source.calls) {
      this.children.set(call, []);
      if (call.parent) this.children.get(call.parent)!.push(call);
    }
    this.overHttp = new Set(source.calls.filter(({ exchanges }) => exchanges.length > 0).map(({ name }) => name));
    this.matcher = new Matcher(source, current);
  }

  /** What to tell the user before the program starts. */
  get introduction(): string {
    if (this.source.calls.some(({ kind }) => kind !== "task")) return NOT_REPLAYED;
    return `The recording holds no model, tool or HTTP call, so any such call ${this.options.offline ? "stops the program" : "runs for real"}.`;
  }

  /** What to tell the user at the end. */
  get summary(): string {
    const unknown = (this.options.live ?? []).filter((name) => !this.usedNames.has(name) && !this.stoppedBy);
    const slips = unknown.map(
      (name) => `No call was made by a tool or node named ${printable(name)}, which was to run live.`,
    );
    const unused = [...this.overrides.keys()].filter((call) => ![...this.originals.values()].includes(call));
    const lost = unused.map(
      ({ id }) => `Your answer for ${id} was not used: the program did not make that call again.`,
    );
    return [...slips, ...lost, totalsOf(this.current, this.stoppedBy ? 0 : this.matcher.unused)].join("\n");
  }

  /** Call it with each event of a probe, once `connection` has accepted it. */
  take(event: ProbeEvent, connection: Connection, probe: Probe): void {
    if (event.type === "result" || event.type === "httpEnd") this.finish(connection.call(event.call), connection);
    const call = event.type === "ask" ? connection.call(event.call) : undefined;
    if (event.type !== "ask" || !call) return;
    const question = { call, exchange: connection.exchange(event.call) };
    const reply = (verdict: Verdict, mark?: ReplayMark): void => {
      // One request that was sent makes its whole call a live one.
      if (mark && call.replay?.outcome !== "live") connection.mark(event.call, mark);
      probe.send({ type: "verdict", call: event.call, ...verdict });
    };
    if (this.stoppedBy) return reply({ action: "stop" });
    const decision =
      event.unusable === undefined
        ? this.decide(question, connection)
        : { reason: `its answer cannot be replayed, as ${event.unusable.replace(/\.$/, "")}` };
    if ("verdict" in decision) return reply(decision.verdict, decision.mark);
    this.originals.delete(call);
    if (!this.options.offline) {
      this.host.tell(liveNotice(call, decision));
      return reply(LIVE, { outcome: "live", reason: decision.reason });
    }
    const stop = (): void => {
      if (call.status !== "pending" && !question.exchange) return;
      if (question.exchange?.response) return;
      reply({ action: "stop" });
      this.halt(stopNotice(call, decision));
    };
    if ("wasCancelled" in decision && decision.wasCancelled) setTimeout(stop, CANCELLATION_MILLISECONDS).unref();
    else stop();
  }

  /** Tells `notice`, and has the host end the program. */
  halt(notice: string): void {
    if (this.stoppedBy) return;
    this.stoppedBy = notice;
    this.host.tell(notice);
    this.host.stop();
  }

  /** The debugger answers the interrupt of `task` at a stop. A tool's recorded result holds only for the same answer. */
  noteAnswer(task: Task, answer: Json): void {
    this.matcher.current.interrupts.noteAnswer(task, answer);
  }

  private decide(
    question: Question,
    connection: Connection,
  ): { verdict: Verdict; mark?: ReplayMark } | (Miss & { wasCancelled?: boolean }) {
    const { call, exchange } = question;
    // The request of a model that was sent live has been told of already.
    if (exchange && call.replay?.outcome === "live" && !this.deferred.has(call)) return { verdict: LIVE };
    const match = this.matcher.take(question);
    const name = this.liveName(call);
    if (name !== undefined) {
      this.usedNames.add(name);
      this.tellOnce(`${printable(name)} runs for real, as you asked.`);
      if (call.kind === "model" && !exchange) this.deferred.add(call);
      return { verdict: LIVE, mark: { outcome: "live", reason: `you asked for ${name} to run live` } };
    }
    if (!match && !exchange && call.kind === "model" && this.overHttp.has(call.name)) {
      this.deferred.add(call);
      return { verdict: LIVE };
    }
    if (!match) return missOf(this.matcher.changeOf(question));

    const original = match.call;
    const override = this.overrides.get(original);
    if (override !== undefined) {
      this.originals.set(call, original);
      return { verdict: this.overridden(match, call, override), mark: { outcome: "overridden" } };
    }
    const code = original.replay?.code ?? original.code;
    const isEdited = code !== undefined && call.code !== undefined && code !== call.code;
    if (isEdited && !this.options.offline) return { reason: "the tool's code was edited" };
    const entered = exchange ? undefined : this.whyEntered(original);
    if (entered) {
      this.tellOnce(
        `The ${call.kind} ${printable(call.name)} runs for real, because ${entered}. The calls within it are replayed.`,
      );
      return { verdict: LIVE, mark: { outcome: "live", reason: entered } };
    }
    const answer = this.answerOf(match, call);
    if ("missing" in answer) return { reason: answer.missing, wasCancelled: answer.wasCancelled };
    if (isEdited)
      this.tellOnce(
        `The tool ${printable(call.name)} was edited, but the replay is offline, so it gives its recorded results.`,
      );
    // The new recording then says that its marks stand for secrets.
    if (answer.isRedacted && this.source.redacted.count > 0 && this.current.redacted.count === 0)
      connection.record({ type: "redacted", count: 1, variables: [] });
    this.originals.set(call, original);
    const outcome = original.replay?.outcome === "overridden" ? "overridden" : "replayed";
    return { verdict: answer.verdict, mark: { outcome, code: isEdited ? code : undefined } };
  }

  private answerOf({ call: original, exchange }: Question, call: Call): Answer {
    const { recorded, current } = this.matcher;
    const answer = exchange ? httpAnswer(recorded, original, exchange) : callAnswer(recorded, original, current, call);
    const isRedacted = "verdict" in answer && answer.isRedacted && this.source.redacted.count > 0;
    return isRedacted && !this.options.acceptsRedacted ? redactedAnswer() : answer;
  }

  private overridden({ call: original, exchange }: Question, call: Call, answer: Json): Verdict {
    if (exchange) return overriddenResponse(this.source, original, exchange, answer);
    const { recorded, current } = this.matcher;
    const output = overriddenOutput(this.source, original, call, answer);
    // The user's answer stands in for a last interrupt or an error too.
    const questions = recorded.interrupts.questionsOf(original).slice(0, original.interrupts ? -1 : undefined);
    const given = { interrupts: questions.map((ref) => toJson(this.source.values, ref)), output };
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

  /** The name in the `live` option that covers `call`. */
  private liveName(call: Call): string | undefined {
    const names = tasksAround(call.task).map(({ node }) => node);
    for (let outer: Call | undefined = call; outer; outer = outer.parent ?? outer.task?.step.run.parent?.call)
      names.push(outer.name);
    return this.options.live?.find((name) => names.includes(name));
  }

  private within(original: Call): Call[] {
    return (this.children.get(original) ?? []).flatMap((child) => [child, ...this.within(child)]);
  }

  private finish(call: Call | undefined, connection: Connection): void {
    const original = call && this.originals.get(call);
    if (!original || call.status === "pending" || call.replay?.outcome !== "replayed") return;
    if (original.status === "cancelled" && call.status !== "cancelled") {
      this.tellOnce(`The ${subjectOf(call)} got only a part of its answer: the recorded program read no further.`);
    }
    if (call.exchanges.length > 0) return;
    const within = this.within(original).filter(({ kind }) => kind !== "task");
    this.matcher.takeWithin(within, call);
    connection.addReplayed(call, within, this.source.values);
  }

  private tellOnce(message: string): void {
    if (!this.told.has(message)) this.host.tell(message);
    this.told.add(message);
  }
}
