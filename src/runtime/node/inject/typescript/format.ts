import fs from "node:fs";
import path from "node:path";

export const NEEDS_COMPILING = /\.(?:[cm]?ts|[jt]sx)$/i;

const packageTypes = new Map<string, unknown>();

/** Whether Node takes `file` for an ES module, by its extension or the nearest package.json. */
export function isModule(file: string): boolean {
  const [, kind] = /\.([cm])[jt]s$/.exec(file) ?? [];
  return kind ? kind === "m" : packageType(path.dirname(file)) === "module";
}

function packageType(folder: string): unknown {
  if (!packageTypes.has(folder)) packageTypes.set(folder, readPackageType(folder));
  return packageTypes.get(folder);
}

function readPackageType(folder: string): unknown {
  const file = path.join(folder, "package.json");
  if (!fs.existsSync(file)) return path.dirname(folder) === folder ? undefined : packageType(path.dirname(folder));
  return (JSON.parse(new TextDecoder().decode(fs.readFileSync(file))) as { type?: unknown }).type;
}
