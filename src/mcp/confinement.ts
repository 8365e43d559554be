// Keeps every read under the folder where the server was started, wherever symbolic links lead.
import fs from "node:fs";
import path from "node:path";
import { isWithin } from "../analysis/model/paths";
import type { Storage } from "../analysis/workspace/texts";
import { printable } from "../common/printable";
import { disk, hostPath } from "../disk/storage";

/** Where `file` is, or would be, once all links are followed. */
function realPath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPath(parent), path.basename(file));
  }
}

function isInside(file: string): boolean {
  return isWithin(hostPath(realPath(process.cwd())), hostPath(realPath(path.resolve(file))));
}

/** A path that an agent gave, from the working directory. Throws if it leads outside, whether or not it exists there. */
export function confined(given: string): string {
  const file = path.resolve(given);
  if (!isInside(file)) {
    throw new Error(`${printable(given)} is outside ${process.cwd()}, and this server reads only under that folder.`);
  }
  const isSpeltInside = isWithin(hostPath("."), hostPath(file));
  const relative = isSpeltInside ? path.relative(".", file) : path.relative(realPath(process.cwd()), realPath(file));
  return relative || ".";
}

/** The disk as the checker sees it here. An import or a settings file outside the folder seems not to exist. */
export const confinedDisk: Storage = {
  readFile: (file) => (isInside(file) ? disk.readFile(file) : undefined),
  isFile: (file) => disk.isFile(file) && isInside(file),
  list: (folder) => (isInside(folder) ? disk.list(folder) : []),
  entries: (folder) => (isInside(folder) ? disk.entries(folder) : { files: [], folders: [], links: [] }),
  linkedFile: (link, folder) => (isInside(link) ? disk.linkedFile(link, folder) : undefined),
  // Only git knows, and no tool starts a program.
  isTracked: () => false,
};
