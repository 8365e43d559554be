import type { Run, Task } from "../../recording";
import type { Json } from "../../runtime/protocol";
import type { Client } from "../client";
import type { Position } from "../control";
import { refusals } from "../errors";
import type { LineDebuggers } from "../line-debuggers";
import type { ProbeLink } from "../probe-link";
import type { Stop, StopPolicy } from "./policy";
import { rootOf } from "./positions";
import { Thread, type ThreadHost } from "./thread";

/** A thread and one of the frames of its stop. */
export interface Focus {
  thread: Thread;
  position: Position;
}

export interface ThreadsHost {
  client: Client;
  policy: StopPolicy;
  lineDebuggers: LineDebuggers;
  /** Tells the client about a stop. `inBackground`: the user is busy with another thread. */
  announce(thread: Thread, stop: Stop, inBackground: boolean): void;
  answering(task: Task, value: Json): void;
  /** The focus has moved, or a thread has stopped or gone on. */
  changed(): void;
}

/** Listed while no graph runs, since an editor sends Pause only to a thread. No run's id gets this high. */
export const STAND_IN = { id: 2 ** 31 - 1, name: "No graph is running" };

/** The threads of one launch, and which of them the user is looking at. */
export class Threads {
  /** Whether a new run stops at its entry. */
  stopOnEntry = false;
  /** A Pause that came while no graph was running. */
  pauseNext = false;

  private readonly byRoot = new Map<Run, Thread>();
  private readonly threadHost: ThreadHost;
  private focused?: Focus;

  constructor(private readonly host: ThreadsHost) {
    this.threadHost = {
      policy: host.policy,
      lineDebuggers: host.lineDebuggers,
      answering: (task, value) => host.answering(task, value),
      stopped: (thread) => this.stopped(thread),
      continued: ({ id }) => host.client.send("continued", { threadId: id, allThreadsContinued: false }),
    };
  }

  get all(): Thread[] {
    return [...this.byRoot.values()];
  }

  /** The frame that the user looked at last, if its thread is still stopped; else any stop. */
  get focus(): Focus | undefined {
    if (this.focused?.thread.stop) return this.focused;
    const thread = this.all.find(({ stop }) => stop);
    return thread && { thread, position: thread.position };
  }

  set focus(focus: Focus) {
    this.focused = focus;
    this.host.changed();
  }

  find(id: number): Thread | undefined {
    return this.all.find((thread) => thread.id === id);
  }

  get(id: number): Thread {
    const thread = this.find(id);
    if (!thread) throw refusals.unknownThread(id);
    return thread;
  }

  of(run: Run): Thread | undefined {
    return this.byRoot.get(rootOf(run));
  }

  /** The thread of `run`, which is created if there is none. */
  open(run: Run, link?: ProbeLink): Thread {
    const known = this.of(run);
    if (known && (known.link ?? !link)) return known;
    if (known) this.close(known);
    const kind = this.pauseNext ? "pause" : this.stopOnEntry ? "entry" : "continue";
    const thread = new Thread(this.host.client.nextThreadId(), rootOf(run), { kind }, this.threadHost, link);
    if (link) this.pauseNext = false;
    this.byRoot.set(thread.root, thread);
    this.host.client.send("thread", { reason: "started", threadId: thread.id });
    return thread;
  }

  close(thread: Thread): void {
    // An editor keeps a stop's description until the thread has gone on, even after a Restart.
    if (thread.stop) this.threadHost.continued(thread);
    thread.stop = thread.live = thread.stopId = undefined;
    this.byRoot.delete(thread.root);
    this.host.client.send("thread", { reason: "exited", threadId: thread.id });
    this.host.changed();
  }

  private stopped(thread: Thread): void {
    const stop = thread.stop!;
    const other = this.focused?.thread;
    const inBackground = stop.reason === "entry" && !!thread.link && other !== thread && !!other?.stop;
    if (!inBackground) this.focused = { thread, position: stop.position };
    this.host.announce(thread, stop, inBackground);
    this.host.changed();
  }
}
