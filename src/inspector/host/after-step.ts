// What follows a superstep, other than the tasks of the next.
import { END, hasRun, nodeName, type Recording, routerName, type Step } from "../../recording";
import type { Note } from "../view";
import { RUN_STATUS } from "./names";

/** What joins still wait for, or how the run ended. */
export function factsAfter(step: Step): string[] {
  if (!hasRun(step)) return [];
  const { run } = step;
  const next = run.steps[step.index + 1];
  const joins = (next ?? run).joins
    .filter(({ seen }) => seen.length > 0)
    .map(
      ({ node, seen, waiting }) =>
        `The join before ${node} has ${seen.join(", ")} and waits for ${waiting.join(", ")}.`,
    );
  const endings = step.tasks.flatMap(({ node, goto = [] }) =>
    goto
      .filter((target) => target.node === END)
      .map(({ by }) => `${by === "route" ? routerName(node) : nodeName(node)} chose END.`),
  );
  const facts = [...new Set(endings), ...joins];
  if (next) return facts;
  if (run.status !== "running") return [...facts, RUN_STATUS[run.status].sentence];
  return step.status === "merged" ? [...facts, "No more tasks are planned."] : facts;
}

/** At the end of a finished run: the nodes that nothing is declared to lead to, and that no run has reached. */
export function unreachedNodes({ runs }: Recording, { run, index }: Step): Note[] {
  if (run.status !== "done" || index < run.steps.length - 1) return [];
  const { nodes, edges, routers } = run.graph;
  const reached = new Set([
    ...edges.map(({ to }) => to),
    ...routers.flatMap(({ to = [] }) => to),
    ...nodes.flatMap(({ ends = [] }) => ends),
  ]);
  if (nodes.every(({ name }) => reached.has(name))) return [];
  for (const { graph, steps } of runs) {
    if (graph === run.graph) for (const { tasks } of steps) for (const { node } of tasks) reached.add(node);
  }
  return nodes
    .filter(({ name }) => !reached.has(name))
    .map(({ name, source }) => ({
      severity: "info",
      text: `\`${name}\` never ran: no edge leads to it, and no router or goto chose it in any recorded run.`,
      source,
    }));
}
