// Watches every debug session's traffic, as the workbench sees it.
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { eventually } from "./support";

export class Stop {
  constructor(
    readonly session: vscode.DebugSession,
    readonly threadId: number,
  ) {}

  async frame(): Promise<DebugProtocol.StackFrame> {
    return (await this.session.customRequest("stackTrace", { threadId: this.threadId })).stackFrames[0];
  }

  async evaluate(expression: string): Promise<string> {
    const frameId = (await this.frame()).id;
    return (await this.session.customRequest("evaluate", { expression, frameId, context: "watch" })).result;
  }

  async step(command: "next" | "continue" | "stepIn"): Promise<void> {
    await this.session.customRequest(command, { threadId: this.threadId });
  }
}

export class Watcher {
  output = "";
  private readonly stops: Stop[] = [];
  private readonly breakpoints = new Map<string, number>();
  private readonly live = new Set<vscode.DebugSession>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.debug.onDidTerminateDebugSession((session) => this.live.delete(session)),
    vscode.debug.registerDebugAdapterTrackerFactory("*", {
      createDebugAdapterTracker: (session) => {
        if (session.type === "superstep") this.live.add(session);
        return {
          onDidSendMessage: ({ event, command, body }) => {
            if (session.type === "superstep" && /^set(Function)?Breakpoints$/.test(command))
              this.breakpoints.set(command, body.breakpoints.length);
            if (event === "stopped") this.stops.push(new Stop(session, body.threadId));
            if (event === "output" && body.category !== "telemetry") this.output += body.output;
          },
        };
      },
    }),
  );

  async nextStop(): Promise<Stop> {
    return eventually("a stop", () => this.stops.shift()).catch((error) => {
      throw new Error(`${error.message} The output was:\n${this.output}`);
    });
  }

  /** Breakpoints reach a running session a moment after they are changed. */
  async breakpointsAre(count: number): Promise<void> {
    await eventually(`${count} breakpoints`, () => [...this.breakpoints.values()].reduce((a, b) => a + b, 0) === count);
  }

  async ended(): Promise<void> {
    await eventually("the session to end", () => this.live.size === 0);
  }

  async dispose(): Promise<void> {
    for (const session of this.live) await vscode.debug.stopDebugging(session);
    await this.ended();
    this.subscriptions.dispose();
    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
  }
}
