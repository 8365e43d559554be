import type { TestContext } from "vitest";

/** A program that this machine lacks and cannot get. */
export class Unavailable extends Error {}

/** What `get` gives. Where that is unavailable the test is skipped with the reason, or fails under CI=true. */
export async function need<T>(context: Pick<TestContext, "skip">, get: () => T | Promise<T>): Promise<T> {
  try {
    return await get();
  } catch (error) {
    if (!(error instanceof Unavailable) || process.env.SUPERSTEP_TESTS_IN_CI) throw error;
    console.warn(`Skipped: ${error.message}`);
    return context.skip(error.message);
  }
}
