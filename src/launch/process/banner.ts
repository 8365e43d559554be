/** What Node prints when a line debugger comes and goes. Node has no flag for most of them. */
const INSPECTOR_LINES =
  /(?:Debugger (?:listening|ending) on ws:\/\/127\.0\.0\.1:\S+|For help, see: https:\/\/nodejs\.org\/\S+|Debugger attached\.|Waiting for the debugger to disconnect\.\.\.)\r?\n/g;

/** The program would not have printed these lines without the debugger. */
export function withoutInspectorBanner(stderr: string): string {
  return stderr.replace(INSPECTOR_LINES, "");
}
