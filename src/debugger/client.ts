import path from "node:path";
import { type DebugSession, Event } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { SourcePosition } from "../runtime/protocol";
import type { CustomEvents } from "./events";
import { GeneratedSources } from "./views/generated-sources";

interface Events extends CustomEvents {
  initialized: undefined;
  terminated: undefined;
  exited: DebugProtocol.ExitedEvent["body"];
  process: DebugProtocol.ProcessEvent["body"];
  thread: DebugProtocol.ThreadEvent["body"];
  stopped: DebugProtocol.StoppedEvent["body"];
  continued: DebugProtocol.ContinuedEvent["body"];
  invalidated: DebugProtocol.InvalidatedEvent["body"];
  output: DebugProtocol.OutputEvent["body"];
}

export interface Location {
  source: DebugProtocol.Source;
  line: number;
  column: number;
}

/** Two minutes, because a terminal's shell may be slow to start, and an editor may ask the user first. */
const TERMINAL_MILLISECONDS = 120_000;

/** The editor that is connected to the adapter: its capabilities, and methods that send it events. */
export class Client {
  abilities: Partial<DebugProtocol.InitializeRequestArguments> = {};
  readonly sources = new GeneratedSources();

  private deferred: Event[] = [];
  private deferrals = 0;
  private threads = 0;

  constructor(private readonly transport: Pick<DebugSession, "sendEvent" | "sendRequest">) {}

  send<Name extends keyof Events>(name: Name, body: Events[Name]): void {
    const event = new Event(name, body);
    if (this.deferrals > 0) this.deferred.push(event);
    else this.transport.sendEvent(event);
  }

  /** Holds events back until `respond` is done, since the protocol puts a response before the events that it causes. */
  async deferEvents(respond: () => Promise<void>): Promise<void> {
    this.deferrals++;
    try {
      await respond();
    } finally {
      if (--this.deferrals === 0) for (const event of this.deferred.splice(0)) this.transport.sendEvent(event);
    }
  }

  /** A line in the Debug Console. An `important` one is also shown where the user cannot miss it. */
  say(text: string, category: "console" | "important" = "console", source?: SourcePosition): void {
    this.send("output", { category, output: `${text}\n`, ...(source && this.locate(source)) });
  }

  /** Ids are not used again after a Restart. */
  nextThreadId(): number {
    return ++this.threads;
  }

  locate({ file, cell, line, column }: SourcePosition): Location {
    const source = cell ? this.sources.cell(file, cell) : { name: path.basename(file), path: file };
    return { source, ...this.coordinates(line, column) };
  }

  /** Takes a line and a column that start at 1. */
  coordinates(line: number, column: number): { line: number; column: number } {
    return {
      line: this.abilities.linesStartAt1 === false ? line - 1 : line,
      column: this.abilities.columnsStartAt1 === false ? column - 1 : column,
    };
  }

  typeName(type: string | undefined): string | undefined {
    return this.abilities.supportsVariableType ? type : undefined;
  }

  runInTerminal(request: DebugProtocol.RunInTerminalRequestArguments): Promise<void> {
    return new Promise((resolve, reject) => {
      this.transport.sendRequest("runInTerminal", request, TERMINAL_MILLISECONDS, ({ success, message }) => {
        if (success) resolve();
        else reject(new Error(message));
      });
    });
  }
}
