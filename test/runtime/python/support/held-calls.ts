// Runs a program under the probe, with the test in the adapter's place for its calls.
import path from "node:path";
import { listen } from "../../../../src/launch/socket/server";
import { Recording, toJson } from "../../../../src/recording";
import {
  type CallStops,
  type Json,
  PROBE_VARIABLE,
  type ProbeCommand,
  type ProbeEvent,
  type Ref,
  type Verdict,
} from "../../../../src/runtime/protocol";
import { type Finished, root, run } from "../../../support/project";

type EventOf<Type> = Extract<ProbeEvent, { type: Type }>;

export interface Seen {
  /** Among the program's calls and requests, from 0. */
  index: number;
  /** A call's name, or a request's path. */
  name: string;
  result?: EventOf<"result">;
}

export interface Script {
  env?: Record<string, string>;
  /** Makes the run a replay. */
  verdict?(call: Seen, unusable?: string): Verdict;
  /** Makes the run a stepped one, which passes every other stop. */
  stops?: CallStops;
  onStop?(call: Seen, reason: string): Promise<unknown> | void;
}

export interface Held extends Finished {
  calls: Seen[];
  json(ref: Ref): Json;
}

export async function holdCalls(python: string, args: string[], script: Script = {}): Promise<Held> {
  const recording = new Recording();
  const calls = new Map<number, Seen>();
  const server = await listen((_, lines) => {
    const intake = recording.connect();
    const send = (command: ProbeCommand): void => lines.send(command);
    lines.on("message", async (message) => {
      const event = message as ProbeEvent;
      if (event.type === "values") intake.accept(event);
      else if (event.type === "call" || event.type === "http") {
        const name = event.type === "call" ? event.name : new URL(event.url).pathname;
        calls.set(event.call, { index: calls.size, name });
      } else if (event.type === "result") calls.get(event.call)!.result = event;
      else if (event.type === "stop") send({ type: "resume", run: event.run });
      else if (event.type === "ask") {
        send({ type: "verdict", call: event.call, ...script.verdict!(calls.get(event.call)!, event.unusable) });
      } else if (event.type === "callStop") {
        await script.onStop!(calls.get(event.call)!, event.reason);
        send({ type: "proceed", call: event.call });
      }
    });
    send({
      type: "welcome",
      mode: script.stops ? "step" : "record",
      replay: !!script.verdict,
      callStops: script.stops,
    });
  });
  const env = { ...script.env, PYTHONPATH: path.join(root, "dist/python"), [PROBE_VARIABLE]: server.address };
  const finished = await run(python, ["-W", "ignore", ...args], { env });
  server.close();
  return { ...finished, calls: [...calls.values()], json: (ref) => toJson(recording.values, ref) };
}
