// A file holds the paths within the project as relative ones, so that its links work wherever the project is.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Failure } from "../../runtime/protocol";

/** The fields of an event under which a place in the source may be. */
const HOLDERS = new Set(["shape", "subgraph", "nodes", "tools", "channels", "routers", "reducer", "error"]);

const PROJECT_MARKS = [".git", "langgraph.json", "package.json", "pyproject.toml", "requirements.txt"];

/** The nearest folder at or above `folder` that looks like a project's, and then the repository around it. */
export function projectsAround(folder: string): string[] {
  const nearest = (marks: string[]): string[] =>
    selfAndAbove(folder)
      .filter((each) => marks.some((mark) => fs.existsSync(path.join(each, mark))))
      .slice(0, 1);
  return [...new Set([...nearest(PROJECT_MARKS), ...nearest([".git"])])];
}

/** `file` from `folder`, with forward slashes. Undefined if it lies outside. */
export function pathWithin(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  const isOutside = relative.split(path.sep)[0] === ".." || path.isAbsolute(relative);
  return isOutside ? undefined : relative.replaceAll(path.sep, "/") || ".";
}

/** A copy of an event, or of a part of one, with each source file and stack changed. */
function mapSources<Part>(part: Part, file: (path: string) => string, stack: (text: string) => string): Part {
  if (Array.isArray(part)) return part.map((item: unknown) => mapSources(item, file, stack)) as Part;
  if (!part || typeof part !== "object" || (part as { type?: unknown }).type === "values") return part;
  const copy = { ...part } as Record<string, unknown> & Partial<Failure>;
  for (const key in copy) if (HOLDERS.has(key)) copy[key] = mapSources(copy[key], file, stack);
  if (typeof copy.source?.file === "string") copy.source = { ...copy.source, file: file(copy.source.file) };
  if (typeof copy.stack === "string") copy.stack = stack(copy.stack);
  return copy as Part;
}

/** Gives a function that makes the paths of an event relative. A program that runs in a subfolder also has code above it. */
export function relativeTo(project: string): <Event>(event: Event) => Event {
  const root = projectsAround(project).at(-1) ?? project;
  const prefixes = [project, root].flatMap((folder) => [`${pathToFileURL(folder).href}/`, folder + path.sep]);
  const relative = (file: string): string =>
    path.isAbsolute(file) && pathWithin(root, file) ? path.relative(project, file).replaceAll(path.sep, "/") : file;
  return (event) =>
    mapSources(event, relative, (stack) => prefixes.reduce((text, prefix) => text.replaceAll(prefix, ""), stack));
}

/** Finds the project of a file that is being read, which may have been moved with the project or without it. */
export class ProjectFinder {
  /** The best guess so far. */
  project: string;
  private readonly candidates: string[];
  private isCertain = false;

  /** `hint` is the way from the file's folder to the project when it was written. The user works in `folders`. */
  constructor(file: string, hint: string, folders: string[]) {
    const folder = path.dirname(fs.existsSync(file) ? fs.realpathSync(file) : path.resolve(file));
    this.project = path.resolve(folder, hint);
    this.candidates = [this.project, ...[folder, ...folders].flatMap(selfAndAbove)];
  }

  /** The first candidate that has one of the project's files is taken for the project. */
  readonly resolve = (file: string): string => {
    // Also a path of another system, and a name such as `<stdin>`.
    if (path.win32.isAbsolute(file) || file.startsWith("<")) return file;
    const found = this.isCertain ? undefined : this.candidates.find((folder) => fs.existsSync(path.join(folder, file)));
    if (found) [this.project, this.isCertain] = [found, true];
    return path.join(this.project, file);
  };

  withAbsoluteSources<Event>(event: Event): Event {
    return mapSources(event, this.resolve, (stack) => stack);
  }
}

function selfAndAbove(folder: string): string[] {
  return path.dirname(folder) === folder ? [folder] : [folder, ...selfAndAbove(path.dirname(folder))];
}
