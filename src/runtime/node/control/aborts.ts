// Node warns on standard error about a signal with more than ten listeners, and none of ours may bring that about.
import { setMaxListeners } from "node:events";

/** Listens on a signal of its own that follows `signal`. The result stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  // A test environment such as jsdom may have an older AbortSignal.
  const follower = signal && "any" in AbortSignal ? AbortSignal.any([signal]) : signal;
  follower?.addEventListener("abort", listener);
  return () => follower?.removeEventListener("abort", listener);
}

/** For a signal on which abandoned tasks leave their listeners. */
export function allowListeners(signal: AbortSignal | undefined): void {
  if (signal instanceof EventTarget) setMaxListeners(0, signal);
}
