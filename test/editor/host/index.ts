import Mocha from "mocha";

export async function run(): Promise<void> {
  const mocha = new Mocha({ timeout: 120_000, grep: process.env.SUITE_GREP });
  mocha.suite.emit("pre-require", globalThis, "", mocha);
  await import("./checker");
  await import("./debugging");
  await import("./servers");
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} tests failed in the extension host.`);
}
