import fs from "node:fs";
import path from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

interface Manifest {
  name: string;
  version: string;
  license?: string;
}

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8")) as Manifest;
  const texts = fs
    .readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|third.?party)/i.test(file))
    .map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** The licences of the packages that `files`, absolute paths with `/`, belong to. */
export function notices(files: Iterable<string>): string {
  const folders = new Set([...files].flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  const sections = ["Superstep includes the following packages.", ...[...folders].sort().map(notice)];
  return `${sections.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
