/** A request that cannot be served. Its message is for the user. */
export class Refusal extends Error {
  override name = "Refusal";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const refusal = (message: string): Refusal => new Refusal(message);

export const refusals = {
  unsupported: (command: string) => refusal(`Superstep does not support the request "${command}".`),
  notLaunched: () => refusal("No program has been launched."),
  launchedTwice: () => refusal("This session already has a program. Restart it, or start another session."),
  uriPaths: () => refusal('Superstep takes plain paths only. Set pathFormat to "path".'),
  emptyRecording: (file: string) => refusal(`${file} holds no superstep, so there is nothing to step through.`),
  unknownThread: (id: number) => refusal(`No run has the thread id ${id}. It may have ended.`),
  staleReference: () => refusal("That frame or value is no longer in view."),
  noSource: () => refusal("That source file is not on this machine."),
  running: () => refusal("The run is not stopped. Pause it first."),
  noState: () => refusal("No graph has run yet, so there is no state to read."),
  noFailure: () => refusal("The run is not stopped at a failure."),
  busy: () => refusal("The program is still applying the last change. Try again in a moment."),
  unanswered: (seconds: number) =>
    refusal(
      `The program did not answer within ${seconds} seconds. If it is stopped on a line, continue there first; ` +
        "the request may then still take effect.",
    ),
  unknownName: (name: string, channels: string[]) =>
    refusal(`The state has no channel \`${name}\`. It has: ${channels.join(", ") || "none"}.`),
  noValue: () => refusal("That has no value in the state in view."),
  notInState: () => refusal("Only values under State can be set."),
  notLive: () =>
    refusal(
      "Values can be set only at the stop where the program is waiting. Step forward to it, or use Restart Frame " +
        "to bring the run back to this one.",
    ),
  incomplete: (name: string) =>
    refusal(`\`${name}\` is circular or too large to be recorded whole. Set the whole channel to a new value.`),
  notAValue: (reason: string) =>
    refusal(`Give the value as JSON, with text in quotes, or as an expression over the state. ${reason}`),
  finished: () => refusal("That run is over, so it cannot be restored. Restart the program to run it again."),
  midStep: () =>
    refusal("That run is in the middle of a superstep, since a subgraph is stopped. Step Out to it, then restart it."),
  asking: () => refusal("A node is waiting for an answer. Answer its interrupt first, then restart."),
  noInterrupt: () => refusal("No interrupt is waiting for an answer here."),
  notIdle: () => refusal("The program is not waiting for another turn."),
  needsFile: () => refusal("Name the file to write, as in `/save run.superstep`."),
  unknownCommand: (name: string) =>
    refusal(`There is no command /${name}. There are /answer <value> and /save <file>.`),
};
