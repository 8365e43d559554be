// The findings that a team has accepted for now, in `superstep-baseline.json`.
import { findNodeAtLocation, getNodeValue, type Node } from "jsonc-parser";
import { parseJsonTree } from "../../common/json";
import type { Finding } from "../model/finding";
import { folderOf, join, parentOf, relativePath, resolvePath } from "../model/paths";
import { groupBy } from "../model/weak-memo";
import { type FindingKey, type FindingKeys, keyText } from "./finding-keys";
import type { SettingsFault } from "./settings";
import type { Texts } from "./texts";

export const BASELINE_FILE = "superstep-baseline.json";
const VERSION = 1;

interface Baseline {
  /** By `keyText`. A key is listed once for each finding that has it. */
  entries: Map<string, FindingKey[]>;
  fault?: SettingsFault;
}

/** The baselines that one check meets. As with settings, the nearest one above a file governs it. */
export class Baselines {
  private readonly byFolder = new Map<string, string | undefined>();
  private readonly parsed = new Map<string, Baseline>();

  constructor(private readonly texts: Texts) {}

  /** The path of the baseline that governs `file`. */
  above(file: string): string | undefined {
    const folder = parentOf(file);
    if (folder === undefined) return undefined;
    if (!this.byFolder.has(folder)) {
      const path = join(folder, BASELINE_FILE);
      this.byFolder.set(folder, this.texts.isFile(path) ? path : this.above(folder));
    }
    return this.byFolder.get(folder);
  }

  /** The baselines that can hold a finding, the best first. A graph may import a file from outside its project. */
  candidatesFor({ span, subject }: Finding): string[] {
    const spans = [span, ...(subject?.graphs ?? []).map((graph) => graph.span)];
    return [...new Set(spans.flatMap(({ file }) => this.above(file) ?? []))];
  }

  accepts(finding: Finding, keys: FindingKeys): boolean {
    return this.candidatesFor(finding).some((path) => {
      const { key, same } = keys.of(finding);
      const entries = this.read(path).entries.get(keyText(key)) ?? [];
      // A notebook often has one mistake in several cells. The new one is then in a cell that is not listed.
      const isListed = ({ cell }: FindingKey) => Number(entries.some((entry) => entry.cell === cell));
      return same.toSorted((a, b) => isListed(b) - isListed(a)).indexOf(key) < entries.length;
    });
  }

  read(path: string): Baseline {
    if (!this.parsed.has(path)) this.parsed.set(path, parseBaseline(path, this.texts));
    return this.parsed.get(path)!;
  }

  /** Of the baselines read so far. A faulty baseline accepts nothing. */
  faults(): SettingsFault[] {
    return [...this.parsed.values()].flatMap(({ fault }) => fault ?? []);
  }
}

function parseBaseline(path: string, texts: Texts): Baseline {
  const faulty = (at: Pick<Node, "offset" | "length"> | undefined, problem: string): Baseline => {
    const { offset = 0, length = 0 } = at ?? {};
    const message = `${problem} Repair the file, or delete it and run \`superstep check --update-baseline\`.`;
    return { entries: new Map(), fault: { span: { file: path, start: offset, end: offset + length }, message } };
  };
  const text = texts.readFile(path);
  if (text === undefined) return faulty(undefined, texts.unreadable.get(path) ?? "It cannot be read.");
  const { root, fault } = parseJsonTree(text);
  if (fault) return faulty(fault, `This is not valid JSON: ${fault.cause}.`);
  if (!root) return { entries: new Map() };

  const [version, files] = ["version", "findings"].map((name) => findNodeAtLocation(root, [name]));
  if (version?.value !== VERSION)
    return faulty(version, `This Superstep reads only baselines of "version" ${VERSION}.`);
  if (files?.type !== "object") return faulty(files, '"findings" must be an object, with a list for each file.');
  const keys: FindingKey[] = [];
  for (const [name, list] of (files.children ?? []).map(({ children }) => children as [Node, Node])) {
    if (list.type !== "array") return faulty(list, "A file's findings must be a list.");
    const file = resolvePath(folderOf(path), String(name.value));
    for (const item of list.children ?? []) {
      const { rule, in: scope = "", about = "", cell } = (getNodeValue(item) ?? {}) as Partial<FindingKey>;
      if (typeof rule !== "string" || typeof scope !== "string" || typeof about !== "string")
        return faulty(item, 'A finding must have a "rule", and may have "in" and "about". Each is a string.');
      keys.push({ rule, file, in: scope, about, cell });
    }
  }
  return { entries: groupBy(keys, keyText) };
}

/** Sorted, with one finding on each line and no line numbers, so that a diff shows only what came and went. */
export function baselineText(path: string, keys: FindingKey[]): string {
  const byFile = groupBy(keys, ({ file }) => relativePath(folderOf(path), file));
  const files = [...byFile.keys()].sort().map((file) => {
    const lines = byFile.get(file)!.map(({ rule, in: scope, about, cell = "" }) => {
      const fields = Object.entries({ rule, in: scope, about, cell }).filter(([, value]) => value !== "");
      return `      { ${fields.map(([name, value]) => `"${name}": ${JSON.stringify(value)}`).join(", ")} }`;
    });
    return `\n    ${JSON.stringify(file)}: [\n${lines.sort().join(",\n")}\n    ]`;
  });
  return `{\n  "version": ${VERSION},\n  "findings": {${files.join(",")}${files.length > 0 ? "\n  " : ""}}\n}\n`;
}
