/** A request that cannot be served. Its message is for the user. */
export class Refusal extends Error {
  override name = "Refusal";
}

const refusal = (message: string): Refusal => new Refusal(message);

export const refusals = {
  unsupported: (command: string): Refusal => refusal(`Superstep does not support the request "${command}".`),
  notLaunched: (): Refusal => refusal("No program has been launched."),
  launchedTwice: (): Refusal => refusal("This session already has a program. Restart it, or start another session."),
  uriPaths: (): Refusal => refusal('Superstep takes plain paths only. Set pathFormat to "path".'),
  emptyRecording: (file: string): Refusal =>
    refusal(`${file} holds no superstep, so there is nothing to step through.`),
  unknownThread: (id: number): Refusal => refusal(`No run has the thread id ${id}. It may have ended.`),
  staleReference: (): Refusal => refusal("That frame or value is no longer in view."),
  noSource: (): Refusal => refusal("That source file is not on this machine."),
  running: (): Refusal => refusal("The run is not stopped. Pause it first."),
  noState: (): Refusal => refusal("No graph has run yet, so there is no state to read."),
  noFailure: (): Refusal => refusal("The run is not stopped at a failure."),
  busy: (): Refusal => refusal("The program is still applying the last change. Try again in a moment."),
  unanswered: (seconds: number): Refusal =>
    refusal(
      `The program did not answer within ${seconds} seconds. If it is stopped on a line, continue there first; ` +
        "the request may then still take effect.",
    ),
  unknownName: (name: string, channels: string[]): Refusal =>
    refusal(`The state has no channel \`${name}\`. It has: ${channels.join(", ") || "none"}.`),
  noValue: (): Refusal => refusal("That has no value in the state in view."),
  notInState: (): Refusal => refusal("Only values under State can be set."),
  notLive: (): Refusal =>
    refusal(
      "Values can be set only at the stop where the program is waiting. Step forward to it, or use Restart Frame " +
        "to bring the run back to this one.",
    ),
  incomplete: (): Refusal =>
    refusal("That would write back a part that is circular or too large to be recorded. Leave that part as it is."),
  shortened: (): Refusal =>
    refusal(
      "That would write back a value that is shortened here (…), so nothing was changed. Expand it and set one part, " +
        "or edit it in the state inspector. To type a new text that has an ellipsis, write it as \\u2026.",
    ),
  unreadable: (text: string): Refusal =>
    refusal(`\`${text}\` is not a value, so nothing was changed. Put text in quotes, or expand this and set one part.`),
  ambiguousKey: (name: string): Refusal => refusal(`Several keys read ${name}. Edit this in the state inspector.`),
  staleEdit: (): Refusal =>
    refusal("The run has moved on, or this value has changed, since you began the edit. Cancel it and edit again."),
  staleAnswer: (): Refusal => refusal("The interrupt that this answer was for is over, so the answer was not sent."),
  notAValue: (reason: string): Refusal =>
    refusal(`Give the value as JSON, with text in quotes, or as an expression over the state. ${reason}`),
  finished: (): Refusal => refusal("That run is over, so it cannot be restored. Restart the program to run it again."),
  noInterrupt: (): Refusal => refusal("No interrupt is waiting for an answer here."),
  notIdle: (): Refusal => refusal("The program is not waiting for another turn."),
  emptyTurn: (): Refusal => refusal("Type the input of the next turn."),
  nothingToResume: (): Refusal => refusal("The last run has finished, so there is nothing to resume."),
  insideCall: (): Refusal =>
    refusal("The run is stopped at a call, in the middle of a node. Step Over to the end of the superstep first."),
  nothingToReplay: (): Refusal => refusal("There is nothing to replay. Debug a program first, and let it run a graph."),
  needsFile: (): Refusal => refusal("Name the file to write, as in `/save run.superstep`."),
  unknownCommand: (name: string): Refusal =>
    refusal(
      `There is no command /${name}. There are /answer <value>, /turn <input>, /resume, /replay and /save <file>.`,
    ),
};
