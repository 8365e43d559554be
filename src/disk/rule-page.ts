import fs from "node:fs";
import { RULE_IDS } from "../analysis/rules/catalogue";
import { printable } from "../common/printable";
import { rulePage } from "./storage";

/** The Markdown of a rule's page. Throws if there is no such rule. */
export function readRulePage(rule: string): string {
  if (RULE_IDS.some((id) => id === rule)) return fs.readFileSync(rulePage(rule), "utf8");
  throw new Error(`There is no rule "${printable(rule)}". The rules are ${RULE_IDS.toSorted().join(", ")}.`);
}
