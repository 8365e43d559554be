// The built probe in a real process.
import path from "node:path";
import { launch, parseOptions, type ProbeConnection } from "../../../../src/launch";
import type { ProbeEvent } from "../../../../src/runtime/protocol";
import { root } from "../../../support/project";

export const dist = path.join(root, "dist");

export type OnEvent = (event: ProbeEvent, probe: ProbeConnection) => unknown;

/** Runs `program`: able to stop if `onEvent` is given, and otherwise only recorded. */
export async function debug(folder: string, program: string, onEvent?: OnEvent) {
  const seen = { events: [] as ProbeEvent[], stdout: "", stderr: "" };
  const started = await launch(parseOptions({ program: path.join(folder, program), cwd: folder }), {
    dist,
    mode: onEvent ? "step" : "record",
    onOutput: (stream, text) => void (seen[stream] += text),
    onProbe: (probe) => void probe.on("event", (event) => (seen.events.push(event), onEvent?.(event, probe))),
  });
  const exit = await started.exited.finally(() => started.stop());
  const all = <Type extends ProbeEvent["type"]>(type: Type) =>
    seen.events.filter((event): event is Extract<ProbeEvent, { type: Type }> => event.type === type);
  return { ...seen, ...exit, all };
}
