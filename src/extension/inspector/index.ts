import * as vscode from "vscode";
import type { SessionControl } from "../../debugger/control";
import { notice } from "../../inspector/host/host";
import { type FetchPreview, PreviewSubject } from "../../inspector/host/preview";
import { RunSubject } from "../../inspector/host/run";
import type { Step } from "../../recording";
import { runEditor } from "./actions";
import { rememberLaunch } from "./counterparts";
import { registerRecordingEditor } from "./recording-editor";
import { makeRoomForCode, SidePanel } from "./webview";

const NO_RUN = notice(
  "info",
  "Nothing has been debugged yet",
  "Open a file that runs a graph and press F5, or choose Debug Graph above a graph.",
  "To see a saved run, open its .superstep file from the Explorer.",
);

/** The state inspector, the graph preview and the editor for saved recordings. */
export class Inspector implements vscode.Disposable {
  private readonly runPanel: SidePanel;
  private readonly graphPanel: SidePanel;
  private readonly recordingEditor: vscode.Disposable;
  /** Each session keeps its chosen step and filter while another is in view. */
  private readonly subjects = new WeakMap<SessionControl, RunSubject>();
  private latest?: RunSubject;
  private edits?: vscode.Disposable;

  constructor(extensionUri: vscode.Uri) {
    this.runPanel = new SidePanel(extensionUri, "superstep.inspector");
    this.graphPanel = new SidePanel(extensionUri, "superstep.graph", () => {
      this.edits?.dispose();
    });
    this.recordingEditor = registerRecordingEditor(extensionUri);
  }

  /** Of the session that is followed. */
  get stepInView(): Step | undefined {
    return this.latest?.stepInView;
  }

  /** Shows a debug session beside the code, without taking the focus. The session stays in view after its end. */
  follow(control: SessionControl): void {
    if (!this.subjects.has(control)) {
      rememberLaunch(control.recording);
      control.onChange(() => rememberLaunch(control.recording));
    }
    this.latest = this.subjects.get(control) ?? new RunSubject(control, runEditor);
    this.subjects.set(control, this.latest);
    if (!vscode.workspace.getConfiguration("superstep.inspector").get("openOnDebug", true))
      return this.runPanel.update(this.latest);
    this.reveal(true);
    makeRoomForCode();
  }

  reveal(preserveFocus = false): void {
    this.runPanel.show("State Inspector", this.latest ?? NO_RUN, preserveFocus);
  }

  async saveRecording(): Promise<void> {
    if (this.latest?.recording.runs.length) await runEditor.save(this.latest.recording);
    else void vscode.window.showInformationMessage("There is no run to save. Debug a graph first.");
  }

  /** Draws the graph that `fetch` gives, and again whenever `onDidChange` fires. */
  showGraph(name: string, fetch: FetchPreview, onDidChange: vscode.Event<unknown>): void {
    const subject = new PreviewSubject(fetch);
    this.edits?.dispose();
    this.edits = onDidChange(() => subject.update());
    this.graphPanel.show(`Graph: ${name}`, subject, true);
    void subject.update();
  }

  dispose(): void {
    this.runPanel.dispose();
    this.graphPanel.dispose();
    this.recordingEditor.dispose();
  }
}
