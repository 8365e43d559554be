// Builds every part in scripts/bundles, or only the parts named as arguments.
import fs from "node:fs";
import path from "node:path";
import { dist, shipped } from "./bundle";
import { notices } from "./notices";

async function buildPart(name: string): Promise<void> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the parts must share this process's `shipped`
  const part = require(`./bundles/${name}`) as { build(): Promise<void> };
  await part.build();
}

async function buildAll(): Promise<void> {
  fs.rmSync(dist, { recursive: true, force: true });
  await Promise.all(fs.readdirSync(path.join(__dirname, "bundles")).map(buildPart));
  fs.writeFileSync(path.join(dist, "THIRD-PARTY-NOTICES.txt"), notices(shipped));
}

const named = process.argv.slice(2);
void (named.length > 0 ? Promise.all(named.map(buildPart)) : buildAll());
