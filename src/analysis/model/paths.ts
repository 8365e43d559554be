// Paths as the host has them: absolute, with `/`. A root is `/`, `c:/` or `//server/share/`.

export function join(folder: string, name: string): string {
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

const ROOT = /^(\/\/[^/]+\/[^/]+|[a-z]:|)\/?$/i;

/** Undefined for a root. */
export function parentOf(path: string): string | undefined {
  if (ROOT.test(path)) return undefined;
  const parent = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  return ROOT.test(parent) ? `${parent}/` : parent;
}

/** The folder that holds a file. */
export function folderOf(file: string): string {
  return parentOf(file) ?? file;
}

/** Follows a relative path, with its `.` and `..`, from `folder`. A root has no parent, so `..` stays there. */
export function resolvePath(folder: string, relative: string): string {
  return relative.split("/").reduce((path, part) => {
    if (part === "..") return folderOf(path);
    return part === "" || part === "." ? path : join(path, part);
  }, folder);
}

/** The folders above `path`, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent === undefined ? [] : [parent, ...ancestorsOf(parent)];
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(join(folder, ""));
}

/** `path` must lie below `folder`. */
export function relativeTo(folder: string, path: string): string {
  return path.slice(join(folder, "").length);
}

/** The way from `folder` to any `path`, with `..` where needed. A path on another drive stays absolute. */
export function relativePath(folder: string, path: string): string {
  const above = [folder, ...ancestorsOf(folder)];
  const steps = above.findIndex((each) => isWithin(each, path));
  return steps < 0 ? path : "../".repeat(steps) + relativeTo(above[steps]!, path);
}
