import type { Command } from "commander";

export function registerDap(program: Command): void {
  program.command("dap").description("run the debug adapter on stdio").action(serve);
}

async function serve(): Promise<void> {
  const { GraphDebugSession } = await import("../debugger/session");
  const session = new GraphDebugSession(__dirname);
  process.stdin.on("end", () => session.shutdown());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.once(signal, () => session.shutdown());
  session.start(process.stdin, process.stdout);
  await session.closed;
  // A request that the client never answered would keep the process alive until its time is up.
  process.stdout.write("", () => process.exit());
}
