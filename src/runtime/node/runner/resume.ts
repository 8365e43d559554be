// Turns an answer of `trace --resume` into the input with which LangGraph goes on.
import type { Json } from "../../protocol";
import type { Config, Engine } from "./exported";
import { findLangGraph } from "./memory";

interface Paused {
  engine: Engine;
  /** The file that exports the graph. */
  file: string;
  config: Config;
  result: unknown;
}

/** Undefined if the run waits at no interrupt. */
export async function resumeWith(answer: Json, paused: Paused): Promise<{ input: unknown } | undefined> {
  const { engine, file, config, result } = paused;
  const questions = (result as { __interrupt__?: { id?: string }[] } | undefined)?.__interrupt__ ?? [];
  if (questions.length === 0) {
    // Only the checkpoint tells of a static interrupt.
    const { next } = engine.checkpointer ? await engine.getState(config) : { next: [] };
    if (next.length === 0) return undefined;
    if (answer === null) return { input: null };
  }
  const langgraph = await findLangGraph(engine, file);
  const id = questions[0]?.id;
  // Without an id, LangGraph takes `false` for no answer, and cannot tell parallel interrupts apart.
  const resume = id && (questions.length > 1 || !answer) ? { [id]: answer } : answer;
  return langgraph && { input: new langgraph.Command({ resume }) };
}
