// Runs every benchmark, or those named as arguments, one at a time so that none slows another.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const named = process.argv.slice(2).map((name) => `${name}.ts`);
const all = fs.readdirSync(__dirname).filter((file) => file.endsWith(".ts") && file !== path.basename(__filename));

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`);
for (const file of named.length > 0 ? named : all) {
  console.log(`\n# ${path.parse(file).name}\n`);
  const { status } = spawnSync(process.execPath, ["--import", "tsx", path.join(__dirname, file)], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
