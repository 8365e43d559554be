// The module hook of imports.ts that Node runs on its loader thread.
import type { LoadHook } from "node:module";
import { rewriteLoaded } from "./rewrite";

export const load: LoadHook = async (url, context, nextLoad) => rewriteLoaded(await nextLoad(url, context), url);
