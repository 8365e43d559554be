// What a run can be compared with: another run of its recording, an earlier launch, or a saved file.
import path from "node:path";
import * as vscode from "vscode";
import type { Counterpart } from "../../inspector/host/comparison";
import type { Recording } from "../../recording";
import { FILE_EXTENSION } from "../../recording/file/format";
import { readRecording } from "../../recording/file/reader";
import { plainText } from "../plain-text";

/** More files than this are quicker to find in the dialog. */
const MAX_FILES = 200;

/** The latest first. Recordings can be large, so only the launch before the current one is kept. */
let launches: Recording[] = [];

export function rememberLaunch(recording: Recording): void {
  if (!launches.includes(recording)) launches = [recording, ...launches.filter(({ runs }) => runs.length).slice(0, 1)];
}

type Choice = vscode.QuickPickItem & { open(): Counterpart | Promise<Counterpart | undefined> };

export async function chooseCounterpart(recording: Recording, runs: Counterpart[]): Promise<Counterpart | undefined> {
  const files = await vscode.workspace.findFiles(`**/*${FILE_EXTENSION}`, "**/node_modules/**", MAX_FILES);
  const offer = (counterpart: Counterpart, description?: string): Choice => ({
    label: plainText(counterpart.name),
    description,
    open: () => counterpart,
  });
  const choices: Choice[] = [
    ...launches.flatMap((other, index) =>
      other === recording ? [] : offer({ name: index ? "The previous launch" : "The latest launch", recording: other }),
    ),
    ...runs.toReversed().map((run) => offer(run, "in this recording")),
    ...files
      .map((uri) => ({ label: plainText(vscode.workspace.asRelativePath(uri)), open: () => read(uri) }))
      .sort((a, b) => a.label.localeCompare(b.label)),
    { label: "Another file…", open: browse },
  ];
  return (await vscode.window.showQuickPick(choices, { title: "Compare Runs", placeHolder: "Compare with" }))?.open();
}

async function read({ fsPath }: vscode.Uri): Promise<Counterpart> {
  return { name: path.basename(fsPath), recording: await readRecording(fsPath) };
}

async function browse(): Promise<Counterpart | undefined> {
  const filters = { "Superstep recording": [FILE_EXTENSION.slice(1)] };
  const [uri] = (await vscode.window.showOpenDialog({ title: "Compare With", filters })) ?? [];
  return uri && read(uri);
}
