// The host's end of the connection to a page. No editor is imported here, so that browser tests can run this code.
import { messageOf } from "../../common/message-of";
import type { EditorRequests, Handlers, HostMessage, PageMessage, Requests, RunRequests } from "../messages";
import type { NoticeView, View } from "../view";

/** What the page can ask the editor to do. */
export interface Editor extends Handlers<EditorRequests> {
  /** The nodes that have a breakpoint. */
  breakpoints(): string[];
}

/** What a page is about: a run, a preview or a notice. */
export interface Subject {
  view(breakpoints: string[]): View;
  requests?: Handlers<RunRequests>;
  /** Calls `listener` when the view may have changed, until the returned function is called. */
  watch?(listener: () => void): () => void;
}

/** A running program changes the view thousands of times a second. Twenty updates a second look continuous. */
const REFRESH_MILLISECONDS = 50;

export function notice(severity: NoticeView["severity"], title: string, ...advice: string[]): Subject {
  return { view: () => ({ kind: "notice", severity, title, advice }) };
}

export class Host {
  private unwatch?: () => void;
  private timer?: ReturnType<typeof setTimeout>;
  private sent?: string;
  private ready = false;

  constructor(
    private readonly post: (message: HostMessage) => void,
    private readonly editor: Editor,
    private subject: Subject,
  ) {
    this.show(subject);
  }

  show(subject: Subject): void {
    this.unwatch?.();
    this.subject = subject;
    this.unwatch = subject.watch?.(() => (this.timer ??= setTimeout(() => this.refresh(), REFRESH_MILLISECONDS)));
    this.refresh();
  }

  /** Sends the view, unless the page has it already. */
  refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.ready) return;
    const view = this.subject.view(this.editor.breakpoints());
    const text = JSON.stringify(view);
    if (text !== this.sent) this.post({ type: "view", view });
    this.sent = text;
  }

  async receive(message: PageMessage): Promise<void> {
    if (message.type === "ready") {
      this.ready = true;
      this.sent = undefined;
      return this.refresh();
    }
    const { id, method, args } = message;
    const handlers: Partial<Handlers<Requests>> = {
      goToSource: (position) => this.editor.goToSource(position),
      toggleBreakpoint: (node) => this.editor.toggleBreakpoint(node),
      ...this.subject.requests,
    };
    // A request for a subject that has since been replaced needs no answer: its part of the page is gone.
    const handler = handlers[method] as ((...args: unknown[]) => unknown) | undefined;
    if (!handler) return;
    try {
      const result = await handler(...args);
      if (result === undefined) this.refresh();
      this.post({ type: "reply", id, result });
    } catch (error) {
      this.post({ type: "refusal", id, message: messageOf(error) });
    }
  }

  dispose(): void {
    this.ready = false;
    this.unwatch?.();
    clearTimeout(this.timer);
  }
}
