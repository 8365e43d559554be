import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/client/stdio";

/** The SDK's own client, on a real server process. */
export async function connect(server: StdioServerParameters) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport(server));
  async function call(name: string, given: Record<string, unknown> = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    const [text = "", more] = content.map((part) => (part.type === "text" ? part.text : ""));
    return { text, more, isError };
  }
  return { client, call };
}
