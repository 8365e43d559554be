// PowerShell drops `--` on its way through npm's shims, so a program's arguments must be recognised without it.
import type { Option } from "commander";

const HELP = ["-h", "--help"];

/**
 * Puts `--` where the program's arguments begin: at the command of `--exec`, or else at the first option after the
 * program that is none of `options`.
 */
export function withSeparator(words: string[], options: readonly Option[]): string[] {
  const given = new Set<string>();
  const separatedAt = (index: number): string[] => [...words.slice(0, index), "--", ...words.slice(index)];
  for (let index = 0; index < words.length && words[index] !== "--"; index++) {
    const word = words[index]!;
    const option = options.find(({ long }) => long === word.split("=")[0]);
    if (option) {
      given.add(option.name());
      if (option.required && !word.includes("=")) index++;
    } else if (!word.startsWith("-")) {
      if (given.has("exec")) return separatedAt(index);
      given.add("program");
    } else {
      // An exported graph reads no arguments, so there an unknown option is a slip, and gets its error.
      const takesArguments = (given.has("program") || given.has("module")) && !given.has("graph");
      return takesArguments && !HELP.includes(word) ? separatedAt(index) : words;
    }
  }
  return words;
}
