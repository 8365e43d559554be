import type { Recording } from "../recording";

/** Why running the program again cannot give this recording, as a clause. Undefined if it can serve as a test. */
export function whyNoTest({ launch, runs, cutOff }: Recording): string | undefined {
  if (launch === undefined) return "it does not say how its program was started";
  if (runs.length === 0) return "its program invoked no graph";
  if (cutOff || runs.some(({ status }) => status === "running" || status === "lost")) return "a run in it did not end";
  if (runs.some(({ forkOf, edits }) => forkOf || edits.length > 0))
    return "a run in it was rewound or edited in the debugger";
  return undefined;
}
