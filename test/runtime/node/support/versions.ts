import path from "node:path";
import { nodeEnvironment } from "../../../../scripts/environments";

const older = (langgraph: string, core: string, more = {}) =>
  nodeEnvironment(`langgraph-${langgraph}`, {
    "@langchain/langgraph": langgraph,
    "@langchain/core": core,
    zod: "3.25.76",
    ...more,
  });

/** For each supported line of LangGraph, the folder whose `node_modules` holds it. */
export const versions = {
  "0.2": () => older("0.2.74", "^0.3.58"),
  "0.4": () => older("0.4.10", "^0.3.58"),
  "1.0": () => older("1.0.15", "1.1.13", { langchain: "1.2.8", "@langchain/langgraph-checkpoint": "1.0.0" }),
  newest: () => Promise.resolve(path.resolve(__dirname, "../../../..")),
};

export function savers(): Promise<string> {
  // Where better-sqlite3 cannot download its binary it compiles SQLite, and optimising that takes over a minute.
  process.env.CFLAGS ??= process.env.CXXFLAGS ??= "-O0";
  return nodeEnvironment("langgraph-savers", {
    "@langchain/langgraph": "1.7.5",
    "@langchain/core": "1.5.1",
    "@langchain/langgraph-checkpoint-postgres": "1.1.0",
    "@langchain/langgraph-checkpoint-sqlite": "1.0.4",
    "better-sqlite3": "12.11.1",
    zod: "4.6.7",
  });
}

export type Version = keyof typeof versions;

export function since(first: Version, version: Version): boolean {
  return Object.keys(versions).indexOf(version) >= Object.keys(versions).indexOf(first);
}
