// Finds a module's file. What is on `sys.path` is not written down in most projects, so the likely roots are tried in turn.
import type { Host } from "../../model/host";
import { ancestorsOf, folderOf, join, nameOf, resolvePath } from "../../model/paths";
import { isWellKnown } from "./builtins/well-known";

const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "langgraph.json", "requirements.txt", ".git"];
const NOT_SOURCE =
  /^\.|\.(py|egg-info|dist-info)$|^(node_modules|venv|env|site-packages|__pycache__|build|dist|tests?|docs?)$/;
/**
 * Folders above a file that may be roots. Deeper than real packages nest; ends the search where there is no repository.
 */
const MAX_LEVELS = 10;
/** Folders tried at each level below a project's top. Each is listed, so a folder of data must not stall the search. */
const MAX_OTHER_ROOTS = 200;

/** A `folder` is a package with no `__init__.py`. */
export type Found = { file: string } | { folder: string };

export class ImportResolver {
  constructor(private readonly host: Host) {}

  private isPackage(folder: string): boolean {
    return this.host.list(folder).includes("__init__.py");
  }

  /** The module that the dotted `parts` name below `root`. */
  private at(root: string, parts: string[]): Found | undefined {
    const path = parts.reduce(join, root);
    if (this.host.isFile(`${path}/__init__.py`)) return { file: `${path}/__init__.py` };
    if (parts.length > 0 && this.host.isFile(`${path}.py`)) return { file: `${path}.py` };
    const holdsCode = (folder: string) => this.host.list(folder).some((name) => name.endsWith(".py"));
    return holdsCode(path) || this.subfolders(path).some((folder) => !nameOf(folder).includes(".") && holdsCode(folder))
      ? { folder: path }
      : undefined;
  }

  private subfolders(folder: string): string[] {
    return this.host.list(folder).flatMap((name) => (NOT_SOURCE.test(name) ? [] : join(folder, name)));
  }

  /** The folders above a file, nearest first, as far as the top of its repository. */
  private ancestors(file: string): string[] {
    const folders = ancestorsOf(file)
      .filter((folder) => folder !== "/")
      .slice(0, MAX_LEVELS);
    const top = folders.findIndex((folder) => this.host.list(folder).includes(".git"));
    return top < 0 ? folders : folders.slice(0, top + 1);
  }

  /** Folders near the top of the project that are not packages: `backend`, `libs/core`, `packages/core/src`. */
  private otherRoots(ancestors: string[]): string[] {
    const tops = ancestors.filter((folder) => PROJECT_FILES.some((name) => this.host.list(folder).includes(name)));
    const below = (folders: string[]) =>
      folders
        .flatMap((folder) => this.subfolders(folder))
        .filter((path) => !nameOf(path).includes(".") || !this.host.isFile(path))
        .slice(0, MAX_OTHER_ROOTS)
        .filter((folder) => !this.isPackage(folder));
    const near = below(tops.slice(0, 2));
    const far = below(near);
    return [...new Set([...near, ...far, ...far.map((folder) => join(folder, "src"))])];
  }

  /** A specifier is a dotted name, or else a submodule's path without its extension. */
  resolve(specifier: string, from: string): Found | undefined {
    if (specifier.includes("/")) return this.at(folderOf(specifier), [nameOf(specifier)]);
    const name = specifier.replace(/^\.+/, "");
    const parts = name ? name.split(".") : [];
    if (name !== specifier) {
      const levels = specifier.length - name.length;
      return this.at(resolvePath(from, "../".repeat(levels)), parts);
    }
    const matches = (roots: string[]) =>
      roots.flatMap((root) => {
        const found =
          this.host.list(root).some((entry) => entry === parts[0] || entry === `${parts[0]}.py`) &&
          this.at(root, parts);
        return found && !("file" in found && found.file === from) ? found : [];
      });
    const ancestors = this.ancestors(from);
    const roots = ancestors.flatMap((folder) => (this.isPackage(folder) ? [] : [folder, join(folder, "src")]));
    if (isWellKnown(name)) return matches(roots.slice(0, 1)).find((found) => "file" in found);
    // A script inside a package has its own folder on the path too.
    const near = matches([...roots, ...ancestors.filter((folder) => this.isPackage(folder))]);
    if (near.length > 0) return near.find((found) => "file" in found) ?? near[0];
    const far = matches(this.otherRoots(ancestors)).filter((found) => "file" in found);
    return far.length === 1 ? far[0] : undefined;
  }
}
