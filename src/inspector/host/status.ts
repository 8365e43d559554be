// What the program is doing, in a line.
import type { SessionControl } from "../../debugger/control";
import { hasRun, type Recording, type Step } from "../../recording";
import type { NoticeView, RunView } from "../view";
import { count } from "./lines";

const HALTS = { exception: "Stopped by an error in", interrupt: "Interrupted in" };

export function savedStatus({ runs }: Recording): RunView["status"] {
  const steps = runs.reduce((sum, run) => sum + run.steps.length, 0);
  return { state: "saved", text: `${count(runs.length, "run")}, ${count(steps, "superstep")}` };
}

/** `live` is the step at which the program waits. */
export function sessionStatus({ status, stop }: SessionControl, live: Step | undefined): RunView["status"] {
  if (status === "ended") return { state: "ended", text: "The program has ended" };
  if (status === "idle") return { state: "stopped", text: "Waiting for another turn" };
  if (!stop) return { state: "running", text: "Running" };
  if (!stop.live || !live) return { state: "stopped", text: "Looking at the past" };
  if (stop.callStop) {
    const { reason, call } = stop.callStop;
    const where = reason === "error" ? HALTS.exception : "Stopped before";
    return { state: "stopped", text: `${where} ${call.name}, in superstep ${live.number}` };
  }
  const where = stop.halt ? HALTS[stop.halt] : hasRun(live) ? "Stopped after" : "Stopped before";
  return { state: "stopped", text: `${where} superstep ${live.number}` };
}

/** For a recording with no superstep in it. */
export function emptyView(problems: string[], session: SessionControl | undefined): NoticeView {
  if (problems.length > 0) return { kind: "notice", severity: "error", title: "No graph has run", advice: problems };
  const [title, advice] =
    !session || session.status === "ended"
      ? ["No graph ran", "Debug a program that invokes a graph, or choose Debug Graph above a graph in its source."]
      : [
          "Waiting for a graph to run",
          "Its supersteps will appear here. If the program is a server, send it a request.",
        ];
  return { kind: "notice", severity: "info", title, advice: [advice] };
}
