import type { Run } from "../record/run";
import { hideOwnFrames } from "../stacks";

/** Listens to `promise` and returns that very promise, so that the program waits no longer than it would alone. */
export function observe<Result>(
  run: Run,
  promise: Promise<Result>,
  settled: (result?: Result, error?: unknown) => void,
): Promise<Result> {
  promise.then(
    (result) => run.guard(() => settled(result)),
    (error: unknown) =>
      run.guard(() => {
        hideOwnFrames(error);
        settled(undefined, error);
      }),
  );
  return promise;
}

/** Replaces a method on one object. The property is not enumerable, so copies of the object's fields leave it out. */
export function override<Owner, Key extends keyof Owner>(owner: Owner, key: Key, value: Owner[Key]): void {
  Object.defineProperty(owner, key, { value, configurable: true, writable: true });
}
