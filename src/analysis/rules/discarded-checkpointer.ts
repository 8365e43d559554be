import type { Graph } from "../model/graph";
import type { Compilation, GraphCall } from "../model/running";
import { sameSpan } from "../model/span";
import { defineRule, type Report } from "./support/rule";
import { named } from "./support/wording";

export const discardedCheckpointer = defineRule({
  id: "discarded-checkpointer",
  severity: "warning",
  summary: "An in-memory checkpointer is made anew for each call.",
  check: (graph) =>
    graph.compilations.flatMap((compilation): Report | [] => {
      const { saver, calls, invocations, usedAsSubgraph } = compilation;
      const [first] = calls;
      if (!saver || saver.isShared || usedAsSubgraph || !first?.shortLivedSaver || first.place !== "outside") return [];
      const resumes = first.resumes;
      if (!resumes && !forgetsThread(graph, compilation)) return [];
      const { owner, isRerun, isThreadGiven } = first.shortLivedSaver;
      const effect = resumes ? "the resume finds no paused run and is lost" : "the thread starts empty every time";
      const maker = isRerun ? "Each run of the Streamlit script" : owner ? `Each call of ${named(owner)}` : "Each turn";
      const where = isRerun
        ? "in a function with `@st.cache_resource`"
        : `outside the ${owner ? "function" : "code that repeats"}`;
      // With one saver and one thread, all users would share a conversation.
      const needsThreads = !resumes && (!isThreadGiven || (isRerun && first.shortLivedSaver.isThreadFixed));
      return {
        message: `${maker} makes a new ${named(saver.className)}, and nothing keeps it, so ${effect}. Make the saver once, ${where}${needsThreads ? ", and give each conversation its own thread id" : ""}.`,
        span: saver.span,
        related: [{ span: (invocations[0] ?? first).span, message: "The graph is run here." }],
        fixes:
          isRerun || needsThreads
            ? []
            : [{ title: "Make the saver once", intents: [{ kind: "share-saver", call: saver.span }] }],
      };
    }),
});

/** Whether the saver serves one run, of a thread that later calls are meant to continue. */
function forgetsThread({ channels, compilations }: Graph, { calls, invocations }: Compilation): boolean {
  const [run] = invocations;
  if (!run?.shortLivedSaver || run.isInLoop) return false;
  const { isThreadGiven, isThreadFixed, isAtTopLevel, isRepeated } = run.shortLivedSaver;
  // A script may make a new graph for each of its examples on purpose, but hardly for each turn of a chat.
  const isChat = channels.some(({ name, type }) => type === "messages" && run.singleMessageKeys?.includes(name.text));
  if ((isAtTopLevel || !isThreadGiven) && !(isChat && isRepeated && (isThreadGiven || isThreadFixed))) return false;
  // A function that runs the graph again, or sets its state first, has a use for a saver of its own.
  if (calls.some((call) => call !== run && call.action !== "read")) return false;
  const isRepeat = (call: GraphCall) =>
    call !== run && call.thread !== undefined && call.thread === run.thread && sameSpan(call.span, run.span);
  return isRepeated || compilations.some(({ invocations }) => invocations.some(isRepeat));
}
