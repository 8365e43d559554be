// A tour in the terminal: checks a faulty example, traces its mended form, then packs the extension.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { bin } from "../package.json";
import { root } from "./bundle";

function superstep(args: string[], expectedStatus: number): void {
  console.log(`\n$ superstep ${args.join(" ")}\n`);
  const { status } = spawnSync(process.execPath, [path.join(root, bin.superstep), ...args], {
    cwd: root,
    stdio: "inherit",
  });
  if (status !== expectedStatus) throw new Error(`superstep ${args[0]} ended with ${status}, not ${expectedStatus}.`);
}

superstep(["check", "--strict", "examples/customer-service/faulty.ts"], 1);
superstep(["trace", "examples/customer-service/mended.ts"], 0);
console.log();
void import("./package");
