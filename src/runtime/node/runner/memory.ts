import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { FOLDER_VARIABLE, readNotes } from "../../handover";
import { ENGINE_FILE } from "../inject/rewrite";
import { loadProbe } from "../inject/load-probe";
import type { Engine } from "./exported";

export interface LangGraph {
  MemorySaver: new () => object;
  InMemoryStore: new () => object;
  Command: new (fields: { resume: unknown }) => object;
}

/** Gives `engine` an in-memory checkpointer and store where it has none, as LangGraph's own server does. */
export async function supplyMemory(engine: Engine, program: string): Promise<void> {
  // `checkpointer: true` is for a subgraph, and means its parent's.
  const hasCheckpointer = engine.checkpointer instanceof Object;
  if (hasCheckpointer && engine.store) return;
  const langgraph = await findLangGraph(engine, program);
  if (!langgraph) {
    loadProbe().problem(
      "The graph runs without an in-memory checkpointer and store, because @langchain/langgraph is not installed beside it. Compile it with its own to use interrupts and further turns.",
    );
    return;
  }
  if (!hasCheckpointer) engine.checkpointer = new langgraph.MemorySaver();
  engine.store ??= new langgraph.InMemoryStore();
}

/** The very copy that made `engine`: the ES module and CommonJS builds revive messages as different classes. */
export async function findLangGraph(engine: Engine, program: string): Promise<LangGraph | undefined> {
  for (const note of readNotes(process.env[FOLDER_VARIABLE]!)) {
    if (note.type !== "loaded" || !ENGINE_FILE.test(note.file)) continue;
    const file = note.file.startsWith("file:") ? fileURLToPath(note.file) : note.file;
    const { Pregel } = await load<{ Pregel: new () => object }>(file);
    if (engine instanceof Pregel) return load(file.replace(/pregel[\\/]index(?=\.c?js$)/, "web"));
  }
  try {
    return createRequire(program)("@langchain/langgraph") as LangGraph;
  } catch {
    return undefined;
  }
}

async function load<Exports>(file: string): Promise<Exports> {
  return (file.endsWith(".cjs") ? createRequire(file)(file) : await import(pathToFileURL(file).href)) as Exports;
}
