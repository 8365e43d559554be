// Tells which task and call the running code belongs to. LangChain's own store has no config inside `model.stream()`.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Scope } from "./calls";

const storage = new AsyncLocalStorage<Scope>();

export const currentScope = (): Scope => storage.getStore() ?? {};

/** Runs `work`, and all that it starts, in `scope`. */
export const within = <Result>(scope: Scope, work: () => Result): Result => storage.run(scope, work);
