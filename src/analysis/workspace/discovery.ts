import ignore, { type Ignore } from "ignore";
import { languageOf } from "../languages/registry";
import { ancestorsOf, isWithin, join, nameOf, parentOf, relativeTo } from "../model/paths";
import type { Settings } from "./settings";
import type { Entries, Storage } from "./texts";

const GENERATED = /\.(d\.[cm]?ts|min\.[cm]?js)$/;
const INSTALLED = new Set(["node_modules", "site-packages", ".venv", "venv", ".yarn", ".tox", ".nox"]);
const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta/history"];
const TOOL_OUTPUT =
  /^(\.(git|hg|next|nuxt|output|svelte-kit|turbo|vercel|wrangler|langgraph_api|ipynb_checkpoints|virtual_documents)|__pycache__)$/;
/** Skipped only outside source folders, since source folders can have these names too. */
const BUILD_OUTPUT = new Set(["dist", "build", "out", "coverage"]);
const MANIFESTS = ["package.json", "tsconfig.json", "pyproject.toml", "setup.py", "setup.cfg"];

/** Whether the file belongs to an installed package, and so is not the user's to change. */
export function isInstalled(file: string): boolean {
  return /\/(node_modules|site-packages)\//.test(file);
}

/** Ignore files with the folders that they govern, nearest first. */
type GitRules = { folder: string; patterns: Ignore }[];

/** Finds the source files below a root. The root itself is never skipped, since the user asked for it. */
export class Discovery {
  private readonly outerRules: GitRules;
  private readonly tracked = new Map<string, boolean>();

  constructor(
    readonly root: string,
    private readonly storage: Storage,
    private readonly settings: Settings,
  ) {
    const rules = ancestorsOf(root).reduceRight<GitRules>((outer, folder) => this.rulesIn(folder, outer), []);
    this.outerRules = isIgnored(rules, root, "/") ? [] : rules;
  }

  /** The sources at or below `path`, in order. */
  sourcesAt(path: string): string[] {
    if (!isWithin(this.root, path)) return [];
    const folders = ancestorsOf(path).filter((folder) => isWithin(this.root, folder));
    let rules = this.outerRules;
    for (const folder of folders.reverse()) {
      if (this.skipsFolder(folder, rules) || !this.isListed(folder, "folders")) return [];
      rules = this.rulesIn(folder, rules);
    }
    if (!this.storage.isFile(path)) return this.isListed(path, "folders") ? this.walk(path, rules) : [];
    if (!this.includesFile(path, rules)) return [];
    return this.isListed(path, "files") || (this.isListed(path, "links") && this.includesLink(path)) ? [path] : [];
  }

  /** A link to a file that is checked under its own name is left out, or each finding would come twice. */
  private includesLink(link: string): boolean {
    const target = this.storage.linkedFile(link, this.root);
    return target !== undefined && target !== link && this.sourcesAt(target).length === 0;
  }

  /** Whether the parent folder lists this exact name. False for a name in the wrong case. */
  private isListed(path: string, kind: keyof Entries): boolean {
    return path === this.root || this.storage.entries(parentOf(path)!)[kind].includes(nameOf(path));
  }

  private walk(folder: string, outer: GitRules): string[] {
    if (this.skipsFolder(folder, outer)) return [];
    const { files, folders, links } = this.storage.entries(folder);
    const rules = this.rulesIn(folder, outer, [...files, ...folders, ...links]);
    const paths = (names: string[]): string[] => names.sort().map((name) => join(folder, name));
    return [
      ...paths(files).filter((file) => this.includesFile(file, rules)),
      ...paths(links).filter((link) => this.includesFile(link, rules) && this.includesLink(link)),
      ...paths(folders).flatMap((child) => this.walk(child, rules)),
    ];
  }

  private includesFile(file: string, rules: GitRules): boolean {
    if (!languageOf(file) || GENERATED.test(file)) return false;
    return !isIgnored(rules, file, "") && !this.settings.excludes(file);
  }

  private skipsFolder(folder: string, rules: GitRules): boolean {
    if (folder === this.root) return false;
    const name = nameOf(folder);
    if (INSTALLED.has(name) || TOOL_OUTPUT.test(name)) return true;
    if (ENVIRONMENT_MARKS.some((mark) => this.storage.isFile(join(folder, mark)))) return true;
    if (isIgnored(rules, folder, "/") || this.settings.excludes(folder)) return true;
    return BUILD_OUTPUT.has(name) && !this.isSourceFolder(folder);
  }

  private isSourceFolder(folder: string): boolean {
    const names = [nameOf(this.root), ...relativeTo(this.root, folder).split("/")];
    const besideManifest = this.storage.isFile(folder.replace(/[^/]*$/, "package.json"));
    if ((names.includes("src") && !besideManifest) || this.storage.isFile(join(folder, "__init__.py"))) return true;
    // A bundle that is committed in `dist` or `out` is still generated, while people do keep code in `build`.
    if (nameOf(folder) !== "build") return false;
    const parent = parentOf(folder)!;
    const isAtTop = parent === this.root || MANIFESTS.some((name) => this.storage.isFile(join(parent, name)));
    return !isAtTop || this.isTracked(folder);
  }

  private isTracked(folder: string): boolean {
    if (!this.tracked.has(folder)) this.tracked.set(folder, this.storage.isTracked(folder));
    return this.tracked.get(folder)!;
  }

  private rulesIn(folder: string, outer: GitRules, names = this.storage.list(folder)): GitRules {
    const isRepository = names.includes(".git");
    if (!isRepository && !names.includes(".gitignore")) return outer;
    const patterns = ignore({ ignorecase: false, allowRelativePaths: true });
    for (const name of [".git/info/exclude", ".gitignore"]) {
      const file = join(folder, name);
      if (this.storage.isFile(file)) patterns.add(this.storage.readFile(file) ?? "");
    }
    return [{ folder, patterns }, ...(isRepository ? [] : outer)];
  }
}

function isIgnored(rules: GitRules, path: string, suffix: "" | "/"): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(relativeTo(folder, path) + suffix);
    if (ignored || unignored) return ignored;
  }
  return false;
}
