import type { Node } from "jsonc-parser";
import picomatch from "picomatch";
import { parseJsonTree } from "../../common/json";
import type { Severity } from "../model/finding";
import type { Host } from "../model/host";
import type { Span } from "../model/graph";
import { RULE_IDS } from "../rules/catalogue";
import { join, parentOf, relativeTo } from "../model/paths";

export const SETTINGS_FILE = "superstep.json";
export const LEVELS = ["error", "warning", "info", "hint", "off"] as const;
type Level = Severity | "off";

export interface SettingsFault {
  span: Span;
  message: string;
}

interface SettingsFile {
  folder: string;
  rules: Record<string, Level>;
  exclude: picomatch.Matcher[];
  faults: SettingsFault[];
}

/** The `superstep.json` files of a workspace. The nearest one above a file governs it. */
export class Settings {
  private readonly byFolder = new Map<string, SettingsFile | undefined>();

  constructor(private readonly host: Host) {}

  level(rule: string, file: string): Level | undefined {
    return this.above(file)?.rules[rule];
  }

  excludes(path: string): boolean {
    const settings = this.above(path);
    return settings?.exclude.some((matches) => matches(relativeTo(settings.folder, path))) ?? false;
  }

  /** The faults in the settings files read so far. A faulty entry is ignored, and the others still apply. */
  faults(): SettingsFault[] {
    return [...new Set(this.byFolder.values())].flatMap((settings) => settings?.faults ?? []);
  }

  private above(path: string): SettingsFile | undefined {
    const folder = parentOf(path);
    if (folder === undefined) return undefined;
    if (!this.byFolder.has(folder)) {
      const file = join(folder, SETTINGS_FILE);
      const text = this.host.isFile(file) ? this.host.readFile(file) : undefined;
      this.byFolder.set(folder, text === undefined ? this.above(folder) : parseSettings(folder, text));
    }
    return this.byFolder.get(folder);
  }
}

function parseSettings(folder: string, text: string): SettingsFile {
  const settings: SettingsFile = { folder, rules: {}, exclude: [], faults: [] };
  const fault = ({ offset, length }: Pick<Node, "offset" | "length">, message: string): void => {
    settings.faults.push({ span: { file: join(folder, SETTINGS_FILE), start: offset, end: offset + length }, message });
  };
  const properties = (node: Node, what: string): [Node, Node][] => {
    if (node.type === "object") return (node.children ?? []).map((property) => property.children as [Node, Node]);
    fault(node, `${what} must be an object.`);
    return [];
  };

  const readRules = (rules: Node): void => {
    for (const [key, value] of properties(rules, '"rules"')) {
      const rule = RULE_IDS.find((id) => id === key.value);
      const level = LEVELS.find((name) => name === value.value);
      if (!rule) fault(key, `There is no rule "${key.value}". The rules are ${RULE_IDS.join(", ")}.`);
      else if (!level) fault(value, `The severity of "${rule}" must be one of ${LEVELS.join(", ")}.`);
      else settings.rules[rule] = level;
    }
  };
  const readExclude = (list: Node): void => {
    if (list.type !== "array") return fault(list, '"exclude" must be a list of patterns, such as ["legacy/**"].');
    for (const item of list.children ?? []) {
      if (typeof item.value === "string" && /^[^!]/.test(item.value)) settings.exclude.push(matcher(item.value));
      else fault(item, 'Each entry of "exclude" must be a pattern, such as "legacy/**", with no "!" before it.');
    }
  };

  const { root, fault: invalid } = parseJsonTree(text);
  if (invalid) {
    fault(invalid, `This is not valid JSON: ${invalid.cause}.`);
  } else if (root) {
    for (const [key, value] of properties(root, SETTINGS_FILE)) {
      if (key.value === "rules") readRules(value);
      else if (key.value === "exclude") readExclude(value);
      else if (key.value !== "$schema") fault(key, `There is no setting "${key.value}". Use "rules" or "exclude".`);
    }
  }
  return settings;
}

/** As in .gitignore, a pattern with no `/` inside matches at any depth, and matching a folder matches its contents. */
function matcher(pattern: string): picomatch.Matcher {
  const trimmed = pattern.replaceAll("\\", "/").replace(/\/+$/, "");
  const glob = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  return picomatch([glob, `${glob}/**`], { dot: true });
}
