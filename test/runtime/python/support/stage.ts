// One Python process plays many scenes, since importing LangGraph takes longer than any of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import readline from "node:readline";
import type { Lines } from "../../../../src/launch/socket/lines";
import { listen } from "../../../../src/launch/socket/server";
import { PROBE_VARIABLE, type ProbeEvent } from "../../../../src/runtime/protocol";
import { root } from "../../../support/project";
import { Debugged, type OnStop } from "../../node/support/debugged";

export type Manner = "sync" | "async";
export type Played = Debugged & { calls: string[] };

export interface Stage {
  /** `onStop` is for a stage in `step` mode. */
  play(scene: string, manner: Manner, onStop?: OnStop): Promise<Played>;
  close(): Promise<void>;
}

export async function openStage(python: string, mode: "alone" | "record" | "step", env = {}): Promise<Stage> {
  /** What later scenes' events may refer to. */
  const definitions: ProbeEvent[] = [];
  let take: (event: ProbeEvent) => void;
  let socket: Lines;
  const server = await listen((_, lines) => {
    socket = lines;
    lines.on("message", (event) => take(event as ProbeEvent));
    lines.send({ type: "welcome", mode });
  });
  const probe = { PYTHONPATH: path.join(root, "dist/python"), [PROBE_VARIABLE]: server.address };
  const child = spawn(python, ["-W", "ignore", path.join(__dirname, "../fixtures/scenes.py")], {
    env: { ...process.env, ...env, ...(mode !== "alone" && probe) },
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const printed = readline.createInterface(child.stdout)[Symbol.asyncIterator]();

  /** Resolves once the graph named "finished", which follows every scene, has run. */
  function follow({ connection }: Debugged): Promise<void> {
    for (const event of definitions) connection.send(event);
    connection.onCommand = (command) => socket.send(command);
    let isOver = false;
    return new Promise((resolve) => {
      take = (event) => {
        if (event.type === "values" || event.type === "graph") definitions.push(event);
        isOver ||=
          event.type === "run" &&
          definitions.some((one) => one.type === "graph" && one.graph === event.graph && one.shape.name === "finished");
        if (!isOver) connection.send(event);
        else if (event.type === "stop") socket.send({ type: "resume", run: event.run });
        else if (event.type === "reply" || (event.type === "end" && mode === "record")) resolve();
        else if (event.type === "end") {
          // The next scene is to stop everywhere again. A refused request shows when the probe has been told.
          socket.send({ type: "reportBoundaries" });
          socket.send({ type: "rewind", request: 0, run: 0, step: 0 });
        }
      };
    });
  }

  return {
    async play(scene, manner, onStop = () => {}) {
      const debugged = new Debugged(onStop);
      const finished = mode === "alone" ? undefined : follow(debugged);
      child.stdin.write(`${scene} ${manner}\n`);
      const { value, done } = await printed.next();
      if (done) throw new Error(`Python ended: ${stderr}`);
      const { result, calls } = JSON.parse(value);
      await finished;
      return Object.assign(await debugged.run(async () => result), { calls });
    },
    async close() {
      child.kill();
      if (child.exitCode === null) await once(child, "exit");
      server.close();
    },
  };
}
