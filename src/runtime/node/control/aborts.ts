// Node warns on standard error about a signal with more than ten listeners, so the probe must not add to them.
import { setMaxListeners } from "node:events";

/** Listens on a private signal that follows `signal`. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  // A test environment such as jsdom may have an older AbortSignal.
  const follower = signal && "any" in AbortSignal ? AbortSignal.any([signal]) : signal;
  follower?.addEventListener("abort", listener);
  return () => follower?.removeEventListener("abort", listener);
}

/** Lifts the listener limit of a signal on which abandoned tasks leave their listeners. */
export function allowListeners(signal: AbortSignal | undefined): void {
  if (signal instanceof EventTarget) setMaxListeners(0, signal);
}
