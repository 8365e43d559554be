// Puts the probe between LangGraph's loop, runner and channels. The hooks only listen to LangGraph's own promises:
// one more `await` would change the order in which the program's concurrent work takes turns.
import type { Stops } from "../control/stops";
import type { Run } from "../record/run";
import { hookChannel } from "./channels";
import { hookLoop } from "./loop";
import { hookCommit } from "./tasks";

/** `stops` is absent when the run is only recorded. */
export function installHooks(run: Run, stops: Stops | undefined): void {
  hookLoop(run, stops);
  hookCommit(run, stops);
  for (const [name, channel] of Object.entries(run.seam.loop.channels)) hookChannel(run, name, channel);
}
