// LangGraph's timeouts, moved to a clock that stands still at a stop. LangGraph still raises the errors itself.
import { onAbort } from "../control/aborts";
import { Clock } from "../record/clock";
import type { Config, Runnable, Task } from "./internals";

/** `startStep` asks for its timeout signal before it runs anything else, so the swap is over before the program runs. */
export function withStepTimeout<Result>(clock: Clock, startStep: () => Result): Result {
  const original = Object.getOwnPropertyDescriptor(AbortSignal, "timeout") as PropertyDescriptor;
  const putBack = () => Object.defineProperty(AbortSignal, "timeout", original);
  AbortSignal.timeout = (milliseconds) => {
    putBack();
    const controller = new AbortController();
    const abort = () => controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    clock.after(milliseconds, abort, { keepAlive: false });
    return controller.signal;
  };
  try {
    return startStep();
  } finally {
    putBack();
  }
}

/**
 * LangGraph reads `runTimeout` to set a timer, and again once the attempt has settled. Hiding it until it has run
 * out on `clock`, and settling the attempt then, leaves only the second check.
 */
export function withNodeTimeout(task: Task, clock: Clock, invoke: Runnable["invoke"]): Runnable["invoke"] {
  if (!task.timeout) return invoke;
  const { runTimeout, idleTimeout } = task.timeout;
  const policy: NonNullable<Task["timeout"]> = { ...task.timeout, runTimeout: undefined };
  task.timeout = policy;

  return async (input: unknown, config: Config) => {
    policy.runTimeout = undefined;
    const start = clock.now();
    // Four heartbeats within each timeout leave room for a timer that fires late.
    const heartbeat = idleTimeout && setInterval(() => clock.isHeld && config.heartbeat?.(), idleTimeout / 4).unref();
    const stopBeating = Clock.afterHoldAll(() => idleTimeout && config.heartbeat?.());
    let cancel: (() => void) | undefined;
    const expired = new Promise<void>((resolve) => {
      if (runTimeout !== undefined) cancel = clock.after(runTimeout + 1, resolve, { keepAlive: true });
    });
    const clearTimers = () => {
      cancel?.();
      clearInterval(heartbeat);
      stopBeating();
    };
    const stopListening = onAbort(config.signal, clearTimers);
    try {
      return await Promise.race([invoke(input, config), expired]);
    } finally {
      clearTimers();
      stopListening();
      if (runTimeout !== undefined && clock.now() - start >= runTimeout && !config.signal?.aborted) {
        policy.runTimeout = runTimeout;
      }
    }
  };
}
