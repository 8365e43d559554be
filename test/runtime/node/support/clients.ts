import { nodeEnvironment } from "../../../../scripts/environments";

/** The folder whose `node_modules` holds real model and HTTP clients, and the agents that are built on LangGraph. */
export function nodeWithClients(): Promise<string> {
  return nodeEnvironment("node-clients", {
    "@langchain/anthropic": "1.6.6",
    "@langchain/core": "1.5.1",
    "@langchain/langgraph": "1.7.5",
    "@langchain/openai": "1.8.5",
    axios: "1.23.0",
    deepagents: "1.16.2",
    langchain: "1.6.7",
    "node-fetch": "2.7.0",
    zod: "4.6.7",
  });
}
