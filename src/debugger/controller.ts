import path from "node:path";
import { Recording, type Step } from "../recording";
import { CUT_OFF_NOTICE } from "../recording/file/format";
import { readRecording } from "../recording/file/reader";
import { saveRecording } from "../recording/file/writer";
import type { Json } from "../runtime/protocol";
import type { Client } from "./client";
import { type Position, RESTART_WARNING, type SessionControl, type SessionStatus, type StopInView } from "./control";
import { messageOf } from "../common/message-of";
import { refusals } from "./errors";
import type { ClientFeatures } from "./events";
import { Execution } from "./execution";
import { parseOptions } from "../launch";
import { Breakpoints } from "./stepping/breakpoints";
import { positionOf } from "./stepping/positions";
import type { Focus } from "./stepping/threads";

/** What lasts for a whole debug session, and the actions that both the protocol and the inspector offer. */
export class Controller implements SessionControl {
  readonly breakpoints = new Breakpoints((message) => this.client.say(message, "important"));
  recording = new Recording();
  problems: readonly string[] = [];
  /** Absent until a launch has begun. */
  execution?: Execution;
  /** To be called when the client has sent its breakpoints. */
  finishConfiguration!: () => void;

  private readonly configured = new Promise<void>((resolve) => (this.finishConfiguration = resolve));
  private readonly listeners = new Set<() => void>();
  private configuration?: object;
  private over = false;
  private notifying = false;

  constructor(
    private readonly client: Client,
    private readonly dist: string,
  ) {}

  get launched(): Execution {
    if (!this.execution) throw refusals.notLaunched();
    return this.execution;
  }

  get status(): SessionStatus {
    return this.over ? "ended" : (this.execution?.status ?? "starting");
  }

  get stop(): StopInView | undefined {
    const focus = this.execution?.threads.focus;
    if (!focus) return undefined;
    const { thread, position } = focus;
    const live = thread.isLive(position);
    const answerable = live && !!thread.live?.asking;
    return { ...position, live, answerable, restartable: thread.restorable(position) !== undefined };
  }

  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async launch(configuration: object): Promise<void> {
    if (this.configuration) throw refusals.launchedTwice();
    await this.begin(configuration);
  }

  async restart(configuration = this.configuration): Promise<void> {
    if (!configuration) throw refusals.notLaunched();
    const previous = this.execution;
    this.execution = undefined;
    this.over = false;
    await previous?.stop(true);
    await this.begin(configuration).catch((error: unknown) => {
      this.client.send("terminated", undefined);
      throw error;
    });
  }

  /** Ends the program, also one that is still starting. */
  async end(): Promise<void> {
    const wasOver = this.over;
    this.over = true;
    if (this.execution) await this.execution.stop();
    else if (!wasOver) this.client.send("terminated", undefined);
    this.changed();
  }

  /** Returns the file's full path. */
  save(file: string): string {
    const target = path.resolve(this.launched.options.cwd ?? "", file);
    saveRecording(this.recording, target);
    return target;
  }

  goTo(step: Step): boolean {
    return this.recording.run(step.run.id) === step.run && !!this.execution?.navigator.goTo(step);
  }

  async setValue(channel: string, value: Json, position?: Position): Promise<void> {
    const at = position ?? this.focus().position;
    const thread = this.launched.threads.of(at.run);
    if (!thread) throw refusals.notLive();
    await thread.setValue(at, channel, value);
    this.launched.threads.focus = { thread, position: thread.position };
    if (this.client.abilities.supportsInvalidatedEvent) {
      this.client.send("invalidated", { areas: ["variables"], threadId: thread.id });
    }
  }

  restartAfter(step: Step): Promise<void> {
    return this.restartAt(positionOf(step));
  }

  async restartAt(position: Position): Promise<void> {
    const thread = this.launched.threads.of(position.run);
    if (!thread) throw refusals.finished();
    await thread.restart(position);
    const { run, next } = thread.position;
    const outer =
      run.parent?.run === position.run.parent?.run ? "" : "That subgraph is over, so its parent goes back. ";
    const place = next ? `before superstep ${next.number}` : "at its end";
    this.client.say(`${outer}The run is restored to the stop ${place}. ${RESTART_WARNING}`, "important");
  }

  async answer(value: Json, threadId?: number): Promise<void> {
    await (threadId === undefined ? this.focus().thread : this.launched.threads.get(threadId)).answer(value);
    this.changed();
  }

  private focus(): Focus {
    const { focus } = this.launched.threads;
    if (!focus) throw refusals.running();
    return focus;
  }

  private async begin(configuration: ClientFeatures): Promise<void> {
    const { client, dist, breakpoints, configured } = this;
    const { lineDebugging, prompts } = (this.configuration = configuration);
    this.problems = [];
    try {
      const options = { ...parseOptions(configuration), lineDebugging, prompts };
      const file = options.recording && path.resolve(options.cwd ?? "", options.recording);
      this.recording = file ? await readRecording(file) : new Recording();
      if (this.over) return;
      if (this.recording.cutOff) this.report(CUT_OFF_NOTICE);
      const host = { client, dist, breakpoints, configured, changed: () => this.changed(), report: this.report };
      this.execution = new Execution(host, options, this.recording);
      await this.execution.start();
    } catch (error) {
      this.problems = [messageOf(error)];
      this.over = true;
      throw error;
    } finally {
      this.changed();
    }
  }

  private readonly report = (problem: string): void => {
    this.problems = [...this.problems, problem];
    this.client.say(problem, "important");
    this.changed();
  };

  /** One action changes several things, so listeners are told once it is complete. */
  private changed(): void {
    if (this.notifying) return;
    this.notifying = true;
    queueMicrotask(() => {
      this.notifying = false;
      for (const listener of this.listeners) listener();
    });
  }
}
