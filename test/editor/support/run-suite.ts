// Stands in for the desktop executable, so that @vscode/test-electron runs its suite in code-server.
import { openEditor } from "./code-server";

const NOISE =
  /^(Ignoring fetching|Updating additional|Creati\w+ |Resolv\w+ connection|\[reconnection|\[Service Worker|potential listener|Extension host)/;

async function runSuite(args: string[]): Promise<number> {
  const folder = args.find((arg) => !arg.startsWith("-"))!;
  const paths = args.map((arg) => /^--(extension(?:Development|Tests)Path)=(.+)$/.exec(arg)?.slice(1));
  let finish: (status: number) => void;
  const finished = new Promise<number>((resolve) => (finish = resolve));
  const editor = await openEditor(folder, {
    payload: Object.fromEntries(paths.filter((entry) => entry !== undefined)),
    async beforeLoad(page) {
      await page.exposeFunction("codeAutomationLog", (_level: string, parts: unknown[]) => {
        if (!NOISE.test(String(parts[0]))) console.log(...parts);
      });
      await page.exposeFunction("codeAutomationExit", (status: number) => finish(status));
      page.on("crash", () => finish(2));
    },
  });
  const status = await finished;
  await editor.close();
  return status;
}

// Exiting, unlike dying of the signal, ends code-server too.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
void runSuite(process.argv.slice(2)).then((status) => process.exit(status));
