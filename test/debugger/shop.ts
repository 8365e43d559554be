// The agent in fixtures/shop.*, in a project of its own with a scripted model.
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { nodeWithClients } from "../runtime/node/support/clients";
import { type ModelServer, startModelServer } from "../support/model-server";
import { makeProject } from "../support/project";
import { pythonWithClients } from "../support/python";
import { fixtures } from "./support";

export const SHOPS = ["shop.py", "shop.mjs"];

export interface Shop {
  server: ModelServer;
  /** A launch configuration whose first message is `script`. */
  options: { program: string; cwd: string } & Record<string, unknown>;
  edit(from: string, to: string): void;
}

export async function openShop(file: string, script: string): Promise<Shop> {
  const server = await startModelServer();
  onTestFinished(() => server.close());
  const isPython = file.endsWith(".py");
  const cwd = makeProject(
    { [file]: fs.readFileSync(path.join(fixtures, file)) },
    isPython ? null : await nodeWithClients(),
  );
  const program = path.join(cwd, file);
  const input = { messages: [{ role: "user", content: script }] };
  const python = isPython ? await pythonWithClients() : undefined;
  return {
    server,
    options: { program, cwd, graph: "graph", input, python, env: server.env, stopOnEntry: false },
    edit: (from, to) => fs.writeFileSync(program, fs.readFileSync(program, "utf8").replace(from, to)),
  };
}
