// Finds the source file behind an import, with nothing installed or built.
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import type { Resolution } from "../../interpreter/core/front-end";
import type { Host } from "../../model/host";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const SCRIPT = /(\.d)?\.[cm]?[jt]sx?$/;
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)(\/(esm|cjs|types|src))?\//;
const CONFIGS = ["tsconfig.json", "jsconfig.json", "tsconfig.app.json"];
const DEEPEST_EXTENDS = 8;

type Json = Record<string, unknown>;

interface Aliases {
  baseUrl?: string;
  paths?: unknown;
  folder: string;
}

function asObject(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

/** The strings in a value, however deep: a list of paths, or the targets under `exports` conditions. */
function strings(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(asObject(value)).flatMap(strings);
}

function ancestors(file: string): string[] {
  const parts = file.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, parts.length - 1 - index).join("/"));
}

/** Keeps the two slashes at the start of a network path, which `posix.join` would merge. */
function join(folder: string, path: string): string {
  return (folder.startsWith("//") ? "/" : "") + posix.join(`${folder}/`, path).replace(/\/$/, "");
}

/** The targets of the pattern in `map` that fits `name` best, with its `*` filled in. */
function mapped(map: unknown, name: string): string[] {
  const patterns = asObject(map);
  if (Object.hasOwn(patterns, name)) return strings(patterns[name]);
  const [best] = Object.keys(patterns)
    .map((pattern) => pattern.split("*"))
    .filter(([prefix = "", suffix]) => suffix !== undefined && name.startsWith(prefix) && name.endsWith(suffix))
    .sort(([a = ""], [b = ""]) => b.length - a.length);
  if (!best) return [];
  const [prefix = "", suffix = ""] = best;
  const middle = name.slice(prefix.length, name.length - suffix.length);
  return strings(patterns[best.join("*")]).map((target) => target.replaceAll("*", () => middle));
}

/** What is learnt about a project's layout holds for as long as its host does. */
export class Resolver {
  private readonly json = new Map<string, Json | undefined>();
  private readonly workspaces = new Map<string, Map<unknown, string>>();
  private readonly aliases = new Map<string, Aliases[]>();
  private readonly resolved = new Map<string, Resolution>();

  constructor(private readonly host: Host) {}

  resolve(specifier: string, from: string): Resolution {
    const folder = from.slice(0, from.lastIndexOf("/"));
    const key = `${folder}\0${specifier}`;
    let resolution = this.resolved.get(key);
    if (!resolution) {
      const relative = /^\.\.?(\/|$)/.test(specifier);
      const file = relative
        ? this.source(join(folder, specifier))
        : (this.aliased(specifier, folder) ?? this.inPackage(specifier, from));
      const isPackageName = /^(node:|npm:|jsr:|@[\w.-]+\/|\w)/.test(specifier) && !/^(src|app|lib)\//.test(specifier);
      resolution = file ? { file } : isPackageName ? "package" : "missing";
      this.resolved.set(key, resolution);
    }
    return resolution;
  }

  private read(file: string): Json | undefined {
    if (!this.json.has(file)) {
      const text = this.host.isFile(file) ? this.host.readFile(file) : undefined;
      this.json.set(file, text === undefined ? undefined : asObject(parse(text)));
    }
    return this.json.get(file);
  }

  /** TypeScript is imported by the name of its output, and any script without its extension or as a folder. */
  private source(path: string): string | undefined {
    if (path.endsWith(".json") && this.host.isFile(path)) return path;
    const stem = path.replace(SCRIPT, "");
    const candidates = [
      ...(stem === path || path.endsWith(".d.ts") ? [] : [path.replace(/j(sx?)$/, "t$1"), path]),
      ...EXTENSIONS.map((extension) => stem + extension),
      ...EXTENSIONS.map((extension) => `${path}/index${extension}`),
    ];
    return candidates.find((file) => this.host.isFile(file));
  }

  private firstSource(folder: string, paths: string[]): string | undefined {
    for (const path of paths) {
      const file = this.source(join(folder, path));
      if (file) return file;
    }
    return undefined;
  }

  /** `paths` and `baseUrl`, each with the folder that it is relative to, through `extends`. */
  private compilerPaths(file: string, depth = 0): Partial<Aliases> {
    const config = depth < DEEPEST_EXTENDS ? this.read(file) : undefined;
    if (!config) return {};
    const folder = posix.dirname(file);
    const inherited = strings(config.extends).map((parent) => {
      const path = parent.startsWith(".") ? join(folder, parent) : this.packageFile(parent, file);
      return path ? this.compilerPaths(path.endsWith(".json") ? path : `${path}.json`, depth + 1) : {};
    });
    const { baseUrl, paths } = asObject(config.compilerOptions);
    const own = {
      ...(typeof baseUrl === "string" && { baseUrl: join(folder, baseUrl) }),
      ...(paths !== undefined && { paths, folder }),
    };
    return [...inherited, own].reduce((merged, part) => ({ ...merged, ...part }));
  }

  /** The configurations that give aliases to the files in `directory`, the nearest first. */
  private aliasesIn(directory: string): Aliases[] {
    let aliases = this.aliases.get(directory);
    if (!aliases) {
      aliases = ancestors(`${directory}/`)
        .flatMap((folder) => CONFIGS.map((name) => ({ folder, ...this.compilerPaths(`${folder}/${name}`) })))
        .filter(({ baseUrl, paths }) => baseUrl !== undefined || paths !== undefined);
      this.aliases.set(directory, aliases);
    }
    return aliases;
  }

  private aliased(specifier: string, directory: string): string | undefined {
    for (const { baseUrl, paths, folder } of this.aliasesIn(directory)) {
      const file = this.firstSource(baseUrl ?? folder, [...mapped(paths, specifier), ...(baseUrl ? [specifier] : [])]);
      if (file) return file;
    }
    return undefined;
  }

  /** The folder of each package in the workspace at `root`, by its name. */
  private packagesOf(root: string): Map<unknown, string> {
    const known = this.workspaces.get(root);
    if (known) return known;
    const manifest = this.read(`${root}/package.json`);
    const pnpm = this.host.isFile(`${root}/pnpm-workspace.yaml`)
      ? this.host.readFile(`${root}/pnpm-workspace.yaml`)
      : undefined;
    const patterns = [
      ...strings(manifest?.workspaces),
      ...[...(pnpm ?? "").matchAll(/^\s*-\s*["']?([^"'\s]+)/gm)].map((match) => match[1] ?? ""),
    ];
    const children = (folder: string) =>
      this.host
        .list(folder)
        .filter((name) => name !== "node_modules" && !name.includes("."))
        .map((name) => `${folder}/${name}`);
    const step = (folders: string[], part: string) =>
      folders.flatMap((folder) => {
        if (part === "**") return children(folder).flatMap((child) => [child, ...children(child)]);
        return part.includes("*") ? children(folder) : join(folder, part);
      });
    const folders = [root, ...patterns.flatMap((pattern) => pattern.split("/").reduce(step, [root]))];
    const packages = new Map(folders.map((folder) => [this.read(`${folder}/package.json`)?.name, folder]));
    this.workspaces.set(root, packages);
    return packages;
  }

  private locate(specifier: string, from: string): { folder: string; subpath: string } | undefined {
    const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [""];
    for (const root of ancestors(from)) {
      const manifest = this.read(`${root}/package.json`);
      const linked = asObject(manifest?.dependencies)[name];
      const local =
        typeof linked === "string" && /^(file|link):/.test(linked) ? join(root, linked.slice(5)) : undefined;
      const folder = local ?? this.packagesOf(root).get(name);
      if (folder) return { folder, subpath: `.${specifier.slice(name.length)}` };
    }
    return undefined;
  }

  private packageFile(specifier: string, from: string): string | undefined {
    const found = this.locate(specifier, from);
    return found && join(found.folder, found.subpath);
  }

  /** A package's manifest names its build output; the source lies at the same place under `src`. */
  private unbuilt(folder: string, targets: string[]): string | undefined {
    const sources = targets.flatMap((target) => [
      target.replace(BUILD_FOLDER, "src/"),
      target.replace(BUILD_FOLDER, ""),
    ]);
    return this.firstSource(folder, [...sources, ...targets]);
  }

  private inPackage(specifier: string, from: string): string | undefined {
    if (specifier.startsWith("#")) {
      const folder = ancestors(from).find((each) => this.read(`${each}/package.json`));
      return folder === undefined
        ? undefined
        : this.unbuilt(folder, mapped(this.read(`${folder}/package.json`)?.imports, specifier));
    }
    const found = this.locate(specifier, from);
    if (!found) return undefined;
    const { folder, subpath } = found;
    const { exports, source, module, main } = this.read(`${folder}/package.json`) ?? {};
    const hasSubpaths = Object.keys(asObject(exports)).some((key) => key.startsWith("."));
    const entries = subpath === "." ? strings([hasSubpaths ? undefined : exports, source, module, main]) : [];
    return this.unbuilt(folder, [...mapped(exports, subpath), ...entries, `src/${subpath}`, subpath]);
  }
}
