// Finds the source file behind an import, with nothing installed or built.
import { createPathsMatcher } from "get-tsconfig";
import picomatch from "picomatch";
import { type PathConditionsMap, resolveExports, resolveImports } from "resolve-pkg-maps";
import type * as Yaml from "yaml";
import { parse } from "jsonc-parser";
import type { Resolution } from "../../interpreter/core/front-end";
import type { Host } from "../../model/host";
import { ancestorsOf, folderOf, join, relativeTo, resolvePath } from "../../model/paths";

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const SCRIPT = /(\.d)?\.[cm]?[jt]sx?$/;
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)(\/(esm|cjs|types|src))?\//;
const CONFIGS = ["tsconfig.json", "jsconfig.json", "tsconfig.app.json"];
/** Real chains of `extends` are two or three long. The limit ends a circular one. */
const MAX_EXTENDS_DEPTH = 8;
/** `**` is searched two levels deep, as in `packages/group/name`. Going deeper would list every source folder. */
const EXTRA_GLOBSTAR_DEPTH = 1;

type Json = Record<string, unknown>;

interface CompilerPaths {
  baseUrl?: string;
  paths?: unknown;
  /** The folder of the configuration that gives `paths`. */
  folder: string;
}

/** Gives the paths that a specifier may stand for under one `tsconfig.json`. */
type Aliases = (specifier: string) => string[];

function asObject(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

/** The strings in a value, however deep: a list of paths, or the targets under `exports` conditions. */
function strings(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(asObject(value)).flatMap(strings);
}

/** The libraries throw on a malformed configuration and on a name that it does not map. Neither is ours to report. */
function unlessInvalid<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}

function parseYaml(text: string): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only pnpm workspaces should pay for loading it.
  const { parseDocument } = require("yaml") as typeof Yaml;
  return unlessInvalid((): unknown => parseDocument(text).toJS());
}

function aliasesOf({ baseUrl, paths, folder }: CompilerPaths): Aliases {
  // Bundlers accept a target without its `./`, which the matcher refuses.
  const targets = Object.entries(asObject(paths)).map(([name, list]) => [
    name,
    strings(list).map((path) => `./${path}`),
  ]);
  const config = { compilerOptions: { paths: Object.fromEntries(targets) as Record<string, string[]> } };
  const match = unlessInvalid(() => createPathsMatcher({ path: join(baseUrl ?? folder, "tsconfig.json"), config }));
  return (specifier) => [...(match?.(specifier) ?? []), ...(baseUrl ? [resolvePath(baseUrl, specifier)] : [])];
}

function nestedKeys(value: unknown): string[] {
  return Object.entries(asObject(value)).flatMap(([key, inner]) => [key, ...nestedKeys(inner)]);
}

/** Looks `name` up in a manifest's `exports` or `imports` under every condition, since any of them may lead to source. */
function targetsIn(map: unknown, name: string, lookUp: typeof resolveImports): string[] {
  return [...new Set([...nestedKeys(map).filter((key) => !/^[.#]/.test(key)), "default"])].flatMap(
    (condition) => unlessInvalid(() => lookUp(map as PathConditionsMap, name, [condition, "node", "import"])) ?? [],
  );
}

/** Caches what it learns about a project's layout, so it must be replaced when the layout changes. */
export class ImportResolver {
  private readonly json = new Map<string, Json | undefined>();
  private readonly workspaces = new Map<string, Map<unknown, string>>();
  private readonly aliases = new Map<string, Aliases[]>();
  private readonly resolved = new Map<string, Resolution>();

  constructor(private readonly host: Host) {}

  resolve(specifier: string, from: string): Resolution {
    const folder = folderOf(from);
    const key = `${folder}\0${specifier}`;
    let resolution = this.resolved.get(key);
    if (!resolution) {
      const relative = /^\.\.?(\/|$)/.test(specifier);
      const file = relative
        ? this.source(resolvePath(folder, specifier))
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

  private firstSource(paths: string[]): string | undefined {
    for (const path of paths) {
      const file = this.source(path);
      if (file) return file;
    }
    return undefined;
  }

  /** `paths` and `baseUrl`, each with the folder that it is relative to, through `extends`. */
  private compilerPaths(file: string, depth = 0): Partial<CompilerPaths> {
    const config = depth < MAX_EXTENDS_DEPTH ? this.read(file) : undefined;
    if (!config) return {};
    const folder = folderOf(file);
    const inherited = strings(config.extends).map((parent) => {
      const path = parent.startsWith(".") ? resolvePath(folder, parent) : this.packageFile(parent, file);
      return path ? this.compilerPaths(path.endsWith(".json") ? path : `${path}.json`, depth + 1) : {};
    });
    const { baseUrl, paths } = asObject(config.compilerOptions);
    const own = {
      ...(typeof baseUrl === "string" && { baseUrl: resolvePath(folder, baseUrl) }),
      ...(paths !== undefined && { paths, folder }),
    };
    return [...inherited, own].reduce((merged, part) => ({ ...merged, ...part }));
  }

  /** The configurations that give aliases to the files in `directory`, the nearest first. */
  private aliasesIn(directory: string): Aliases[] {
    let aliases = this.aliases.get(directory);
    if (!aliases) {
      aliases = [directory, ...ancestorsOf(directory)]
        .flatMap((folder) => CONFIGS.map((name) => ({ folder, ...this.compilerPaths(join(folder, name)) })))
        .filter(({ baseUrl, paths }) => baseUrl !== undefined || paths !== undefined)
        .map(aliasesOf);
      this.aliases.set(directory, aliases);
    }
    return aliases;
  }

  private aliased(specifier: string, directory: string): string | undefined {
    return this.firstSource(this.aliasesIn(directory).flatMap((aliases) => aliases(specifier)));
  }

  /** The folders that a workspace's glob patterns match. A pattern that starts with `!` leaves folders out. */
  private foldersMatching(root: string, patterns: string[]): string[] {
    const scanned = patterns.map((pattern) => picomatch.scan(pattern.replace(/\/$/, "")));
    const excluded = picomatch(
      scanned.flatMap(({ negated, base, glob }) => (negated && [base, glob].filter(Boolean).join("/")) || []),
    );
    return scanned.flatMap(({ negated, base, glob }) => {
      if (negated) return [];
      const start = resolvePath(root, base);
      if (!glob) return [start];
      const depth = glob.split("/").length + (glob.includes("**") ? EXTRA_GLOBSTAR_DEPTH : 0);
      const matches = picomatch(glob);
      return this.pathsBelow(start, depth).filter(
        (path) => matches(relativeTo(start, path)) && !excluded(relativeTo(root, path)),
      );
    });
  }

  private pathsBelow(folder: string, depth: number): string[] {
    const names = depth > 0 ? this.host.list(folder).filter((name) => !/^(\.|node_modules$)/.test(name)) : [];
    return names.map((name) => join(folder, name)).flatMap((path) => [path, ...this.pathsBelow(path, depth - 1)]);
  }

  /** The folder of each package in the workspace at `root`, by its name. */
  private packagesOf(root: string): Map<unknown, string> {
    const known = this.workspaces.get(root);
    if (known) return known;
    const { workspaces } = this.read(join(root, "package.json")) ?? {};
    const pnpm = join(root, "pnpm-workspace.yaml");
    const yaml = this.host.isFile(pnpm) && parseYaml(this.host.readFile(pnpm) ?? "");
    const patterns = strings([asObject(workspaces).packages ?? workspaces, asObject(yaml).packages]);
    const folders = [root, ...this.foldersMatching(root, patterns)];
    const packages = new Map(folders.map((folder) => [this.read(join(folder, "package.json"))?.name, folder]));
    this.workspaces.set(root, packages);
    return packages;
  }

  private locate(specifier: string, from: string): { folder: string; subpath: string } | undefined {
    const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [""];
    for (const root of ancestorsOf(from)) {
      const manifest = this.read(join(root, "package.json"));
      const linked = asObject(manifest?.dependencies)[name];
      const local =
        typeof linked === "string" && /^(file|link):/.test(linked) ? resolvePath(root, linked.slice(5)) : undefined;
      const folder = local ?? this.packagesOf(root).get(name);
      if (folder) return { folder, subpath: `.${specifier.slice(name.length)}` };
    }
    return undefined;
  }

  private packageFile(specifier: string, from: string): string | undefined {
    const found = this.locate(specifier, from);
    return found && resolvePath(found.folder, found.subpath);
  }

  /** A package's manifest names its build output; the source lies at the same place under `src`. */
  private sourceOfOutput(folder: string, targets: string[]): string | undefined {
    const sources = targets.flatMap((target) => [
      target.replace(BUILD_FOLDER, "src/"),
      target.replace(BUILD_FOLDER, ""),
    ]);
    return this.firstSource([...sources, ...targets].map((path) => resolvePath(folder, path)));
  }

  private inPackage(specifier: string, from: string): string | undefined {
    if (specifier.startsWith("#")) {
      const folder = ancestorsOf(from).find((each) => this.read(join(each, "package.json")));
      return folder === undefined
        ? undefined
        : this.sourceOfOutput(
            folder,
            targetsIn(this.read(join(folder, "package.json"))?.imports, specifier, resolveImports),
          );
    }
    const found = this.locate(specifier, from);
    if (!found) return undefined;
    const { folder, subpath } = found;
    const { exports, source, module, main } = this.read(join(folder, "package.json")) ?? {};
    const entries = subpath === "." ? strings([source, module, main]) : [];
    return this.sourceOfOutput(folder, [
      ...targetsIn(exports, subpath.slice("./".length), resolveExports),
      ...entries,
      `src/${subpath}`,
      subpath,
    ]);
  }
}
