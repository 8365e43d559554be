import fs from "node:fs";
import path from "node:path";
import { makeProject } from "../../../support/project";

/** The source of a module with `graph`, and `chain` to build others from the nodes `plain` and `awaited`. */
export const agent = fs.readFileSync(path.join(__dirname, "../fixtures/agent.py"), "utf8");

export const pythonProject = (files: Record<string, string>): string =>
  makeProject({ "agent.py": agent, ...files }, null);
