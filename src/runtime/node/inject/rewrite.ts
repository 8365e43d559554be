// Makes LangGraph's `Pregel#_runLoop` call the probe, wherever that source turns up: in a package or in a bundle.
import type { LoadFnOutput } from "node:module";
import { leaveNote } from "../../handover";

/** The global that the rewritten method calls. */
export const HOOK = "__superstepRunLoop";

/** The global that a graph's `stream` and `streamEvents` call. */
export const CALL_HOOK = "__superstepCall";

/** The global that the engine's own file calls once it has run: with its name, if the method was not found. */
export const LOADED_HOOK = "__superstepLoaded";

/** LangGraph's engine sets this field. Other files only read it, or imitate it as `RemoteGraph` does. */
export const MARK = "lg_is_pregel";

/** The method's head, as written or minified, and without `async`, which an older target drops. */
const METHOD = /(?<![.\w$])_runLoop\s*\(\s*([\w$]+)\s*\)\s*\{/g;
/** Other classes in a bundle may have such methods too, so the hook checks for `MARK`. */
const CALL_METHODS = /(?<![.\w$]|extends\s+)(?:stream\(|streamEvents\([\w$]+,\s*)[\w$]+,\s*[\w$]+\)\s*\{/g;
export const ENGINE_FILE = /[\\/]langgraph[\\/]dist[\\/]pregel[\\/]index\.c?js$/;

/** `source` with the call in it. Lines keep their numbers, and the call has no quotes: webpack puts modules in strings. */
export function rewrite(source: string, file: string): string {
  if (!source.includes(MARK) || source.includes(HOOK) || source.includes(LOADED_HOOK)) return source;
  let rewritten = source.replace(METHOD, `$&globalThis.${HOOK}?.(this,$1);`);
  const isFound = rewritten.length > source.length;
  if (isFound) {
    rewritten = rewritten.replace(CALL_METHODS, `$&globalThis.${CALL_HOOK}?.(this);`);
    leaveNote({ type: "loaded", file });
  }
  if (!ENGINE_FILE.test(file)) return rewritten;
  return `${rewritten}\n;globalThis.${LOADED_HOOK}?.(${isFound ? "" : JSON.stringify(file)});`;
}

/** The same, for what a module hook has loaded. */
export function rewriteLoaded(loaded: LoadFnOutput, url: string): LoadFnOutput {
  const { format, source } = loaded;
  if (!source || format === "json" || format === "wasm") return loaded;
  if ((typeof source === "string" || Buffer.isBuffer(source)) && !source.includes(MARK)) return loaded;
  return { ...loaded, source: rewrite(typeof source === "string" ? source : new TextDecoder().decode(source), url) };
}
