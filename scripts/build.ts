// Builds every part in scripts/bundles, or only the parts named as arguments.
import { readdirSync } from "node:fs";
import path from "node:path";

async function buildPart(name: string): Promise<void> {
  const part = (await import(`./bundles/${name}.ts`)) as { build(): Promise<void> };
  await part.build();
}

const named = process.argv.slice(2);
const parts = named.length ? named : readdirSync(path.join(__dirname, "bundles")).map((file) => path.parse(file).name);
void Promise.all(parts.map(buildPart));
