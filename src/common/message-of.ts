/** The message of whatever was thrown, unchanged. `describeError` rewords the system's errors instead. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
