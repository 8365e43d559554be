import * as vscode from "vscode";
import { Host, type Subject } from "../../inspector/host/host";
import { pageHtml } from "../../inspector/host/html";
import type { PageMessage } from "../../inspector/messages";
import { breakpoints, goToSource, toggleBreakpoint } from "./actions";

/** Loads the page into `panel` and serves it until the panel is closed. */
export function serve(panel: vscode.WebviewPanel, extensionUri: vscode.Uri, subject: Subject): Host {
  const { webview } = panel;
  const folder = vscode.Uri.joinPath(extensionUri, "dist", "inspector");
  let open = true;
  const host = new Host(
    (message) => open && void webview.postMessage(message),
    { breakpoints, toggleBreakpoint, goToSource: (position) => goToSource(position, panel.viewColumn) },
    subject,
  );
  const listeners = vscode.Disposable.from(
    host,
    webview.onDidReceiveMessage((message: PageMessage) => host.receive(message)),
    vscode.debug.onDidChangeBreakpoints(() => host.refresh()),
  );
  panel.onDidDispose(() => {
    open = false;
    listeners.dispose();
  });
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = pageHtml(webview.asWebviewUri(folder).toString(), webview.cspSource);
  return host;
}

/** One panel beside the code, made when it is first shown and again after the user has closed it. */
export class SidePanel implements vscode.Disposable {
  private open?: { panel: vscode.WebviewPanel; host: Host };

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly viewType: string,
    private readonly onClose?: () => void,
  ) {}

  show(title: string, subject: Subject, preserveFocus: boolean): void {
    if (this.open) {
      this.open.panel.title = title;
      this.open.host.show(subject);
      return this.open.panel.reveal(undefined, preserveFocus);
    }
    const place = { viewColumn: sideColumn(), preserveFocus };
    const panel = vscode.window.createWebviewPanel(this.viewType, title, place, { retainContextWhenHidden: true });
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, "media", "icon.svg");
    this.open = { panel, host: serve(panel, this.extensionUri, subject) };
    panel.onDidDispose(() => {
      this.open = undefined;
      this.onClose?.();
    });
  }

  /** Changes what the panel shows, if it is open, without bringing it forward. */
  update(subject: Subject): void {
    this.open?.host.show(subject);
  }

  dispose(): void {
    this.open?.panel.dispose();
  }
}

function isOurs({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputWebview && input.viewType.includes("superstep.");
}

/** Our panels share a column, so that the code is not squeezed into a third of the window. */
function sideColumn(): vscode.ViewColumn {
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isOurs))?.viewColumn ?? vscode.ViewColumn.Beside;
}

/**
 * With no editor open, a panel takes the only group whichever column it asks for, and the source of each stop would
 * open on top of it. Call this as the panel is shown.
 */
export function makeRoomForCode(): void {
  const [only, ...others] = vscode.window.tabGroups.all;
  if (others.length === 0 && only?.tabs.every(isOurs))
    void vscode.commands.executeCommand("workbench.action.newGroupLeft");
}
