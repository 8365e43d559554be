// Runs many small programs on real LangGraph, which each language loads only once.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { ts } from "ts-morph";
import type { Language } from "../../../../src/analysis/model/graph";
import { pythons } from "../../../support/python";

export interface Ran {
  output: string;
  /** The name and message of what was thrown. */
  error?: string;
}

/** `prelude` is run first, as it is. */
export type Runner = (source: string, prelude?: string) => Promise<Ran>;

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
const compiled = new Map<string, string>();

function compile(source: string): string {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const { outputText, diagnostics = [] } = ts.transpileModule(source, { compilerOptions, reportDiagnostics: true });
  if (diagnostics[0])
    throw new SyntaxError(`${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n")}\n${source}`);
  return outputText;
}

const runJavaScript: Runner = async (source, prelude = "") => {
  if (!compiled.has(source)) compiled.set(source, compile(source));
  const lines: string[] = [];
  const log = (value: unknown) => lines.push(typeof value === "string" ? value : JSON.stringify(value));
  const program = AsyncFunction("require", "exports", "console", `${prelude}\n${compiled.get(source)}`);
  const error = await program(createRequire(__filename), {}, { log }).then(
    () => undefined,
    ({ name, message }: Error) => `${name}: ${message}`,
  );
  return { output: lines.join("\n"), error };
};

/** It ends with its input, when this process does. */
let python: { input: Writable; replies: AsyncIterator<string> } | undefined;

const runPython: Runner = async (source, prelude = "") => {
  if (!python) {
    const child = spawn(await pythons.newest(), ["-X", "utf8", path.join(__dirname, "run_programs.py")], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    python = { input: child.stdin, replies: createInterface(child.stdout)[Symbol.asyncIterator]() };
  }
  python.input.write(`${JSON.stringify(`${prelude}\n${source}`)}\n`);
  return JSON.parse((await python.replies.next()).value);
};

export const RUNNERS: Record<Language, Runner> = { javascript: runJavaScript, python: runPython };
