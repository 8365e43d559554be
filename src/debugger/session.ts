import { DebugSession, Response } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { Client } from "./client";
import { Controller } from "./controller";
import { messageOf } from "../common/message-of";
import { refusals } from "./errors";
import type { Relaunch } from "./replay/rerun";
import { breakpointRequests } from "./requests/breakpoints";
import { consoleRequests } from "./requests/console";
import { lifecycleRequests } from "./requests/lifecycle";
import { stackRequests } from "./requests/stack";
import { steppingRequests } from "./requests/stepping";
import { variableRequests } from "./requests/variables";

const GROUPS = [
  lifecycleRequests,
  breakpointRequests,
  steppingRequests,
  stackRequests,
  variableRequests,
  consoleRequests,
];

/** The events that these requests cause, such as the program's last output, must arrive before their response. */
const ENDING_REQUESTS = new Set(["terminate", "disconnect"]);

/** The requests whose failure needs a notification. An editor shows any other in place, as in Watch. */
const SHOWN_TO_USER = new Set(["launch", "restart", "restartFrame", "setVariable", "setExpression"]);

/** The debug adapter. Never exits the process, because that may be an editor's own. */
export class GraphDebugSession extends DebugSession {
  /** Resolves when the client has gone, and with it the program. */
  readonly closed: Promise<void>;

  readonly client = new Client(this);
  private readonly controller: Controller;
  private readonly handlers: Map<string, (args: never) => unknown>;
  private close!: () => void;

  /** `dist` is the folder of Superstep's bundles. `preset` overrules the configuration of the launch request. */
  constructor(dist: string, preset?: Relaunch) {
    super();
    this.controller = new Controller(this.client, dist, preset);
    const context = { client: this.client, controller: this.controller };
    this.handlers = new Map(GROUPS.flatMap((group) => Object.entries(group(context))));
    this.closed = new Promise<void>((resolve) => (this.close = resolve)).then(() => this.controller.end());
  }

  get control(): Controller {
    return this.controller;
  }

  override shutdown(): void {
    this.close();
  }

  override dispose(): void {
    this.close();
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    void (ENDING_REQUESTS.has(request.command)
      ? this.respond(request)
      : this.client.deferEvents(() => this.respond(request)));
  }

  private async respond(request: DebugProtocol.Request): Promise<void> {
    const { command } = request;
    const response: DebugProtocol.Response = new Response(request);
    try {
      const handler = this.handlers.get(command);
      if (!handler) throw refusals.unsupported(command);
      response.body = await handler((request.arguments ?? {}) as never);
    } catch (error) {
      const message = messageOf(error);
      // Braces in `format` name variables, so the text goes in as one.
      const details = { id: 1, format: "{message}", variables: { message }, showUser: SHOWN_TO_USER.has(command) };
      Object.assign(response, { success: false, message, body: { error: details } });
    }
    this.sendResponse(response);
    if (command === "disconnect") this.close();
  }
}
