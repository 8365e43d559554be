// The hooks of modules.ts for a Node that runs them on its loader thread.
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import { Modules } from "./modules";

let modules: Modules;

export const initialize: InitializeHook<boolean> = (promotes) => {
  modules = new Modules(promotes);
};

export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  try {
    return modules.accept(await nextResolve(modules.redirect(specifier, context), context), context);
  } catch (error) {
    return nextResolve(modules.recover(error), context);
  }
};

export const load: LoadHook = (url, context, nextLoad) => modules.load(url, context) ?? nextLoad(url, context);
