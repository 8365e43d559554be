import type { Recording } from "../recording";

/** For a graph that `trace` invoked: how to go on from its interrupt, or that answers of `--resume` were left over. */
export function resumeAdvice({ runs }: Recording, answers: number): string | undefined {
  const last = runs.findLast((run) => !run.parent);
  if (!last) return undefined;
  const unused = answers - last.conversation.filter((run) => run.resume).length;
  if (unused > 0) return `The run ended with ${unused} of ${answers} --resume left over.`;
  if (last.status !== "interrupted") return undefined;
  const asks = last.steps.at(-1)?.tasks.some((task) => task.interrupts?.length && task.status === "interrupted");
  const flag = answers > 0 ? "another --resume" : "--resume";
  return asks
    ? `The run waits at an interrupt. To answer it, run this again with ${flag} <json>.`
    : `The run waits at a static interrupt. To pass it, run this again with ${flag} null.`;
}
