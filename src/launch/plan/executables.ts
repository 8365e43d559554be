// Where a command is, before it is started.
import fs from "node:fs";
import path from "node:path";
import which from "which";
import { ancestors } from "../files";
import type { Target } from "./language";
import { findInEnvironment } from "./virtual-environment";

/** As in VS Code's Node debugger and in an activated environment, a project's own tools come before those on PATH. */
export function findExecutable(name: string, target: Target): string {
  if (name !== path.basename(name)) return path.resolve(target.cwd, name);
  const folders = ancestors(target.cwd).map((folder) => path.join(folder, "node_modules", ".bin"));
  const inPackage = which.sync(name, { path: folders.join(path.delimiter), nothrow: true });
  return inPackage ?? findInEnvironment(name, target) ?? name;
}

function searchPath(environment: NodeJS.ProcessEnv): string | undefined {
  return Object.entries(environment).findLast(([name]) => /^path$/i.test(name))?.[1];
}

/** Whether `executable` is an ordinary program's path, or is on the PATH of `environment`. */
export function isProgram(executable: string, environment: NodeJS.ProcessEnv): boolean {
  return which.sync(executable, { path: searchPath(environment), nothrow: true }) !== null;
}

/**
 * The execution alias that Windows would run for `executable`, as for Python from the Store or the install manager.
 * An alias is a kind of link that `stat` cannot follow, so only its folder's listing shows it.
 */
export function findAlias(
  executable: string,
  environment: NodeJS.ProcessEnv,
  platform: NodeJS.Platform = process.platform,
): string | undefined {
  if (platform !== "win32" || isProgram(executable, environment)) return undefined;
  const name = `${path.basename(executable).replace(/\.exe$/i, "")}.exe`;
  const folders = path.isAbsolute(executable) ? [path.dirname(executable)] : searchPath(environment)?.split(";");
  const hasAlias = (folder: string): boolean => {
    try {
      return fs.readdirSync(folder).some((entry) => entry.toLowerCase() === name.toLowerCase());
    } catch {
      // PATH often names folders that are gone.
      return false;
    }
  };
  const folder = folders?.map((folder) => folder.replace(/^"(.*)"$/, "$1")).find(hasAlias);
  return folder && path.join(folder, name);
}

export function canStart(executable: string, environment: NodeJS.ProcessEnv): boolean {
  return isProgram(executable, environment) || findAlias(executable, environment) !== undefined;
}
