// Wraps the debug adapter so that a stop does not take the keyboard away from the inspector or from a prompt.
import { ThreadEvent } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import type { GraphDebugSession } from "../../debugger/session";
import { STAND_IN } from "../../debugger/stepping/threads";

interface Message {
  event?: string;
  command?: string;
  body?: unknown;
}

/** The workbench lists the threads again only when one starts, and would miss the one that stands in for a run. */
function mayLeaveNoThread({ event, body }: Message): boolean {
  const hasExited = event === "thread" && (body as DebugProtocol.ThreadEvent["body"]).reason === "exited";
  return hasExited || event === "process";
}

export class WorkbenchAdapter implements vscode.DebugAdapter {
  private readonly sent = new vscode.EventEmitter<Message>();
  readonly onDidSendMessage = this.sent.event;
  /** The workbench may still be handling a `continued` event. */
  private continuing = false;
  private heldEvents?: Message[];
  /** The latest stop, if its source is not to take the keyboard. */
  private quietStop?: { threadId?: number; shown: boolean };

  /** `isFirstStopped`: whether no session that started before this one is stopped too. */
  constructor(
    private readonly adapter: GraphDebugSession,
    private readonly session: vscode.DebugSession,
    private readonly isFirstStopped: () => boolean,
  ) {
    adapter.onDidSendMessage((message) => this.pace(message));
  }

  handleMessage(message: DebugProtocol.ProtocolMessage): void {
    this.adapter.handleMessage(message);
  }

  dispose(): void {
    this.adapter.dispose();
  }

  /**
   * The workbench applies `continued` late, so it would wipe out or outlive the description of a stop right behind it.
   * A `thread` event right behind it would cancel it, and the old description would stay for good.
   */
  private pace(message: Message): void {
    if (message.event && this.heldEvents) return void this.heldEvents.push(message);
    if ((message.event === "stopped" || message.event === "thread") && this.continuing) return void this.hold(message);
    this.continuing = !!message.event && (this.continuing || message.event === "continued");
    this.send(message);
  }

  private async hold(first: Message): Promise<void> {
    const held = (this.heldEvents = [first]);
    await this.workbenchHasCaughtUp();
    this.heldEvents = undefined;
    this.continuing = false;
    for (const event of held) this.pace(event);
  }

  private send(message: Message): void {
    if (message.event === "stopped") this.noteStop(message.body as DebugProtocol.StoppedEvent["body"]);
    if (message.command === "threads") {
      const { threads = [] } = (message.body ?? {}) as Partial<DebugProtocol.ThreadsResponse["body"]>;
      const rank = ({ id }: DebugProtocol.Thread) => (id === this.quietStop?.threadId ? 0 : 1);
      threads.sort((a, b) => rank(a) - rank(b));
    }
    this.sent.fire(message);
    if (message.command === "stackTrace") void this.showQuietStop();
    if (mayLeaveNoThread(message)) this.sent.fire(new ThreadEvent("started", STAND_IN.id));
  }

  /** Only the inspector asks for a `goto`, and an interrupt opens a prompt. */
  private noteStop(stop: DebugProtocol.StoppedEvent["body"]): void {
    if (stop.preserveFocusHint) return;
    stop.preserveFocusHint = stop.reason === "goto" || !!this.adapter.control.stop?.answerable;
    this.quietStop = stop.preserveFocusHint ? { threadId: stop.threadId, shown: false } : undefined;
  }

  /**
   * The workbench either gives the keyboard to a stop's source or, with `preserveFocusHint`, does not show the stop.
   * No API shows one and leaves the keyboard alone. `focusProcess` does, for the first stopped thread there is.
   */
  private async showQuietStop(): Promise<void> {
    const stop = this.quietStop;
    if (!stop || stop.shown) return;
    await this.workbenchHasCaughtUp();
    if (stop !== this.quietStop) return;
    const command = this.isFirstStopped() ? "focusProcess" : "callStackTop";
    await vscode.commands.executeCommand(`workbench.action.debug.${command}`, null);
    // The call stack may have been that of the stop before. Then this one's is still to come.
    const item = vscode.debug.activeStackItem;
    stop.shown = item instanceof vscode.DebugStackFrame && item.threadId === stop.threadId;
  }

  /** The workbench handles messages in order, so a round trip waits for them. It fails only after the session. */
  private async workbenchHasCaughtUp(): Promise<void> {
    await this.session.customRequest("threads").then(undefined, () => {});
  }
}
