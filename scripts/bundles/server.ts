import { bundle } from "../bundle";

export async function build(): Promise<void> {
  await bundle("src/server/main.ts", "server.js");
}
