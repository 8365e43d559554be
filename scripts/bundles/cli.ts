import { bundle } from "../bundle";

export async function build(): Promise<void> {
  await bundle("src/cli/main.ts", "cli.js");
}
