// Runs the adapter in this process, so that the inspector reads its recording without a copy and after the end.
import * as vscode from "vscode";
import type { SessionControl } from "../../debugger/control";
import { GraphDebugSession } from "../../debugger/session";
import type { Inspector } from "../inspector";
import { DEBUG_TYPE } from "./configuration";
import { WorkbenchAdapter } from "./workbench-adapter";

export class Sessions implements vscode.DebugAdapterDescriptorFactory, vscode.Disposable {
  private readonly adapters = new Map<string, GraphDebugSession>();
  private readonly subscriptions: vscode.Disposable;
  private followed?: SessionControl;

  constructor(
    private readonly dist: string,
    private readonly inspector: Inspector,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, this),
      vscode.debug.onDidChangeActiveDebugSession((session) => this.follow(session)),
      vscode.debug.onDidTerminateDebugSession((session) => this.adapters.delete(session.id)),
    );
  }

  createDebugAdapterDescriptor(session: vscode.DebugSession): vscode.DebugAdapterDescriptor {
    const adapter = new GraphDebugSession(this.dist);
    this.adapters.set(session.id, adapter);
    this.follow(session);
    const isFirstStopped = () => [...this.adapters.values()].find(({ control }) => control.stop) === adapter;
    return new vscode.DebugAdapterInlineImplementation(new WorkbenchAdapter(adapter, session, isFirstStopped));
  }

  /** The control of a graph's session, or of the one that a line debugger's session belongs to. */
  controlOf(session: vscode.DebugSession | undefined): SessionControl | undefined {
    return session && (this.adapters.get(session.id)?.control ?? this.controlOf(session.parentSession));
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const adapter of this.adapters.values()) adapter.dispose();
  }

  private follow(session: vscode.DebugSession | undefined): void {
    const control = session && this.adapters.get(session.id)?.control;
    if (!control || control === this.followed) return;
    this.followed = control;
    this.inspector.follow(control);
  }
}
