// The module hook that rewrites LangGraph when it is imported. Node runs it on its loader thread.
import type { LoadHook } from "node:module";
import { MARK, rewrite } from "./rewrite";

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const { format, source } = loaded;
  if (!source || (format !== "module" && format !== "commonjs")) return loaded;
  if (Buffer.isBuffer(source) && !source.includes(MARK)) return loaded;
  return { ...loaded, source: rewrite(typeof source === "string" ? source : new TextDecoder().decode(source), url) };
};
