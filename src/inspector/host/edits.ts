import type { Edit, Step } from "../../recording";

/** The edits to show with `step`. Those before a run's first superstep, as after Run Again, count towards that one. */
export function editsOf({ run, index, edits }: Step): (Edit & { when: "before" | "after" })[] {
  const isEarly = (edit: Edit) => !run.steps.some((step) => step.edits.includes(edit));
  return [
    ...(index === 0 ? run.edits.filter(isEarly) : []).map((edit) => ({ ...edit, when: "before" as const })),
    ...edits.map((edit) => ({ ...edit, when: "after" as const })),
  ];
}
