import type { Graph } from "../model/graph";
import type { Compilation, GraphCall } from "../model/running";
import { defineRule, type Report } from "./support/rule";
import { taskName, tasksOfRun } from "./support/running";
import { named } from "./support/wording";

export const asyncMismatch = defineRule({
  id: "async-mismatch",
  severity: "error",
  summary: "A Python graph is called in a form that a node or its saver lacks.",
  check: (graph) =>
    graph.language === "python"
      ? graph.compilations.flatMap((compilation) =>
          compilation.calls.flatMap((call) => (call.isAsync ? syncSaver(compilation, call) : asyncTask(graph, call))),
        )
      : [],
});

function asyncTask(graph: Graph, { action, method, span }: GraphCall): Report[] {
  const task = action === "run" && tasksOfRun(graph).find(({ isAsync }) => isAsync);
  if (!task) return [];
  return [
    {
      message: `${taskName(task)} is async, so ${named(method)} throws TypeError when the run reaches it. Call ${named(`a${method}`)}, or make the function synchronous.`,
      span,
      related: [{ span: task.span, message: "The async function is here." }],
      fixes: method === "invoke" ? [{ title: "Await `ainvoke`", intents: [{ kind: "await-call", call: span }] }] : [],
    },
  ];
}

function syncSaver({ saver }: Compilation, { method, span }: GraphCall): Report[] {
  if (!saver?.isSyncOnly) return [];
  const { className } = saver;
  return [
    {
      message: `The graph's ${named(className)} has no async methods, so ${named(method)} throws NotImplementedError. Use ${named(`Async${className}`)}, or the graph's synchronous methods.`,
      span,
      related: [{ span: saver.span, message: "The saver is made here." }],
    },
  ];
}
