// What a launch does only on Windows, driven on any system.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { findAlias } from "../../src/launch/plan/executables";
import { chooseKeeper, startInTerminal, type TerminalRequest } from "../../src/launch/process/terminal";
import { makeProject, root } from "../support/project";
import { pythons } from "../support/python";

const dist = path.join(root, "dist");
const editor = (PATH: string) => ({
  platform: "win32" as const,
  versions: { ...process.versions, electron: "34" },
  execPath: "Code.exe",
  env: { PATH },
});

test("an execution alias is found, although it cannot be followed", () => {
  const apps = makeProject({}, null);
  const alias = path.join(apps, "python.exe");
  fs.symlinkSync(path.join(apps, "nowhere"), alias);
  const environment = { Path: `${path.join(apps, "gone")};"${apps}"` };
  expect(findAlias("python", environment, "win32")).toBe(alias);
  expect(findAlias(alias, {}, "win32")).toBe(alias);
  expect(findAlias("py", environment, "win32")).toBeUndefined();
  expect(findAlias("python", environment, "darwin")).toBeUndefined();
});

test("the terminal's keeper is Node, else Python, else the editor", () => {
  const empty = makeProject({}, null);
  expect(chooseKeeper(dist, () => "python", editor(path.dirname(process.execPath))).args[0]).toBe("node");
  expect(chooseKeeper(dist, () => "python", editor(empty)).args[0]).toBe("python");
  expect(chooseKeeper(dist, () => undefined, editor(empty)).args[0]).toBe("Code.exe");
});

test("the keeper in Python passes on the keyboard, the terminal's variables and the exit status", async () => {
  const python = await pythons.newest();
  const cwd = makeProject({}, null);
  let screen: Promise<string> | undefined;
  const run = ({ args }: TerminalRequest) => {
    const shell = spawn(args[0]!, args.slice(1), { env: { ...process.env, FROM_SHELL: "shell", GONE: "1" } });
    shell.stdin.end("typed\n");
    screen = text(shell.stdout);
    return Promise.resolve();
  };
  const start = (executable: string) => {
    const source = "from os import environ as e; print(input(), e['FROM_SHELL'], e['KEY'], 'GONE' in e); exit(4)";
    const command = {
      executable,
      setting: "python",
      args: ["-c", source],
      cwd,
      env: { KEY: "hush", GONE: null },
      prefixes: [],
    };
    return startInTerminal(
      command,
      { kind: "integrated", run },
      chooseKeeper(dist, () => python, editor(cwd)),
      cwd,
    );
  };
  expect(await (await start(python)).ended).toEqual({ code: 4, signal: null });
  expect((await screen!).trim()).toBe("typed shell hush False");
  await expect(start("no-such-python")).rejects.toThrow("Cannot start no-such-python");
});
