import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import path from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { StreamMessageReader, StreamMessageWriter } from "vscode-languageserver-protocol/node";

type StoppedBody = DebugProtocol.StoppedEvent["body"];

export interface Setup {
  /** Node names, or whole function breakpoints. */
  nodes?: (string | DebugProtocol.FunctionBreakpoint)[];
  /** Channel names, or whole data breakpoints. */
  channels?: (string | DebugProtocol.DataBreakpoint)[];
  /** The ids of exception filters. */
  filters?: string[];
  lines?: { file: string; line: number };
  abilities?: Partial<DebugProtocol.InitializeRequestArguments>;
}

/** Drives a real `superstep dap` process as an editor would. Call `close` in the end. */
export class DebugClient {
  readonly adapter = spawn(process.execPath, [path.resolve(__dirname, "../../dist/cli.js"), "dap"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  /** Everything that the adapter has sent, in order. */
  readonly messages: DebugProtocol.ProtocolMessage[] = [];
  /** The thread of the last stop that was awaited, which the helpers act on. */
  threadId = 0;
  /** Serves the adapter's `runInTerminal`. */
  terminal?: (request: DebugProtocol.RunInTerminalRequestArguments) => void;

  private readonly writer = new StreamMessageWriter(this.adapter.stdin);
  private readonly exited = once(this.adapter, "close");
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly unread: DebugProtocol.Event[] = [];
  private readonly responses = new Map<number, DebugProtocol.Response>();
  private sequence = 0;

  constructor() {
    new StreamMessageReader(this.adapter.stdout).listen((message) => this.receive(message as never));
  }

  /** The whole handshake. Rejects if the launch fails. */
  async launch(
    configuration: object,
    { nodes = [], channels = [], filters, lines, abilities }: Setup = {},
  ): Promise<void> {
    await this.request("initialize", { adapterID: "superstep", supportsInvalidatedEvent: true, ...abilities });
    await this.event("initialized");
    await this.request("launch", configuration);
    await this.breakAtNodes(...nodes);
    await this.breakAtChannels(...channels);
    if (filters) await this.request("setExceptionBreakpoints", { filters });
    if (lines) await this.request("setBreakpoints", { source: { path: lines.file }, breakpoints: [lines] });
    await this.request("configurationDone");
  }

  /** Resolves to the response's body, or rejects with its message. */
  async request<Response extends DebugProtocol.Response>(command: string, args?: object): Promise<Response["body"]> {
    const seq = this.send({ type: "request", command, arguments: args });
    const response = await this.until(() => this.responses.get(seq));
    if (!response.success) throw new Error(response.message);
    return response.body;
  }

  /** Takes the oldest unread event that has one of these names. Rejects if the session ends without one. */
  async event(...names: string[]): Promise<DebugProtocol.Event> {
    return this.until(() => {
      const index = this.unread.findIndex(({ event }) => names.includes(event));
      if (index >= 0) return this.unread.splice(index, 1)[0];
      if (!this.unread.some(({ event }) => event === "terminated")) return undefined;
      throw new Error(`The session ended with no ${names.join(" or ")} event. Its output:\n${this.output()}`);
    });
  }

  /** The bodies of all events of this name so far, read or not. */
  events<Event extends DebugProtocol.Event>(name: string): Event["body"][] {
    return (this.messages as DebugProtocol.Event[]).filter(({ event }) => event === name).map(({ body }) => body);
  }

  /** The Debug Console's text in these categories, or in all. */
  output(...categories: string[]): string {
    return this.events<DebugProtocol.OutputEvent>("output")
      .filter(({ category = "console" }) => categories.length === 0 || categories.includes(category))
      .map(({ output }) => output)
      .join("");
  }

  async printed(text: string): Promise<void> {
    await this.until(() => this.output().includes(text) || undefined);
  }

  async stopped(): Promise<StoppedBody> {
    const body = (await this.event("stopped")).body as StoppedBody;
    this.threadId = body.threadId!;
    return body;
  }

  /** Waits for the session's end, and gives the program's exit code. */
  async ended(): Promise<number | undefined> {
    await this.until(() => this.events("terminated").length > 0 || undefined);
    return this.events<DebugProtocol.ExitedEvent>("exited").at(-1)?.exitCode;
  }

  /** Waits for the next stop and describes it in a line: its reason and its frames. `terminated` if there is none. */
  async where(): Promise<string> {
    const { event, body } = await this.event("stopped", "terminated");
    if (event === "terminated") return event;
    const { reason, threadId } = body as StoppedBody;
    this.threadId = threadId!;
    return `${reason}: ${(await this.frames()).map(({ name }) => name).join(" < ")}`;
  }

  /** Sends a stepping request for the current thread, and says `where` it led. */
  async step(command: string, args?: object): Promise<string> {
    await this.request(command, { threadId: this.threadId, ...args });
    return this.where();
  }

  /** A transcript of several stepping requests. */
  async walk(...commands: string[]): Promise<string> {
    const lines = [];
    for (const command of commands) lines.push(`${command.padEnd(15)} ${await this.step(command)}`);
    return `\n${lines.join("\n")}\n`;
  }

  async frames(): Promise<DebugProtocol.StackFrame[]> {
    const { threadId } = this;
    return (await this.request<DebugProtocol.StackTraceResponse>("stackTrace", { threadId })).stackFrames;
  }

  async scopes(level = 0): Promise<DebugProtocol.Scope[]> {
    const frameId = (await this.frames())[level]!.id;
    return (await this.request<DebugProtocol.ScopesResponse>("scopes", { frameId })).scopes;
  }

  async variables(variablesReference: number, page?: object): Promise<DebugProtocol.Variable[]> {
    const args = { variablesReference, ...page };
    return (await this.request<DebugProtocol.VariablesResponse>("variables", args)).variables;
  }

  /** The scope or variable of the top frame that these names lead to. */
  async find(...names: string[]): Promise<Partial<DebugProtocol.Variable> & DebugProtocol.Scope> {
    let found: DebugProtocol.Scope | DebugProtocol.Variable | undefined;
    for (const name of names) {
      const level = found ? await this.variables(found.variablesReference) : await this.scopes();
      found = level.find((variable) => variable.name === name);
      if (!found) throw new Error(`No ${name} among ${level.map((variable) => variable.name).join(", ")}`);
    }
    return { expensive: false, ...found } as Partial<DebugProtocol.Variable> & DebugProtocol.Scope;
  }

  /** A scope as Variables shows it, opened `depth` levels deep. */
  async view(scope: string, depth = 1): Promise<string> {
    const lines = async (reference: number, level: number): Promise<string[]> => {
      const shown = [];
      for (const { name, value, variablesReference } of await this.variables(reference)) {
        shown.push(`${"  ".repeat(level)}${name}: ${value}`);
        if (variablesReference && level + 1 < depth) shown.push(...(await lines(variablesReference, level + 1)));
      }
      return shown;
    };
    return `\n${(await lines((await this.find(scope)).variablesReference, 0)).join("\n")}\n`;
  }

  async evaluate(expression: string, context = "repl"): Promise<string> {
    const frameId = (await this.frames())[0]!.id;
    return (await this.request<DebugProtocol.EvaluateResponse>("evaluate", { expression, frameId, context })).result;
  }

  /** Sets the variable that these names lead to, from its scope on. */
  async set(names: string[], value: string): Promise<string> {
    const { variablesReference } = await this.find(...names.slice(0, -1));
    const args = { variablesReference, name: names.at(-1), value };
    return (await this.request<DebugProtocol.SetVariableResponse>("setVariable", args)).value;
  }

  async restartFrame(level = 0): Promise<string> {
    return this.step("restartFrame", { frameId: (await this.frames())[level]!.id });
  }

  async breakAtNodes(...nodes: NonNullable<Setup["nodes"]>): Promise<DebugProtocol.Breakpoint[]> {
    const breakpoints = nodes.map((name) => (typeof name === "string" ? { name } : name));
    const command = "setFunctionBreakpoints";
    return (await this.request<DebugProtocol.SetFunctionBreakpointsResponse>(command, { breakpoints })).breakpoints;
  }

  async breakAtChannels(...channels: NonNullable<Setup["channels"]>): Promise<void> {
    const breakpoints = channels.map((dataId) => (typeof dataId === "string" ? { dataId } : dataId));
    await this.request("setDataBreakpoints", { breakpoints });
  }

  /** Goes away without a word, as an editor that crashes does. Resolves when the adapter has exited. */
  async close(): Promise<void> {
    this.adapter.stdin.end();
    await this.exited;
  }

  private send(message: object): number {
    // An adapter that has gone is noticed by whoever waits for its answer.
    this.writer.write({ seq: ++this.sequence, ...message } as never).catch(() => {});
    return this.sequence;
  }

  private receive(message: DebugProtocol.ProtocolMessage): void {
    this.messages.push(message);
    if (message.type === "request") {
      const { seq, command, arguments: request } = message as DebugProtocol.RunInTerminalRequest;
      this.terminal?.(request);
      this.send({ type: "response", request_seq: seq, command, success: !!this.terminal, body: {} });
    } else if (message.type === "response") {
      this.responses.set((message as DebugProtocol.Response).request_seq, message as DebugProtocol.Response);
    } else if ((message as DebugProtocol.Event).event !== "output") this.unread.push(message as DebugProtocol.Event);
    this.arrivals.emit("message");
  }

  private async until<Result>(find: () => Result | undefined): Promise<Result> {
    for (;;) {
      const found = find();
      if (found !== undefined) return found;
      await once(this.arrivals, "message");
    }
  }
}
