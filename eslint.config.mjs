import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const FOLDERS = ["analysis", "runtime", "recording", "debugger", "server", "inspector", "extension", "cli"];
const NODE_GLOBALS = Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, "readonly"]));
const EDITOR = ["^vscode$", "^vscode-languageclient"];
const PROCESSES = ["^(node:)?(fs|child_process|net|process)(/|$)"];

/** The boundaries of docs/architecture.md: the folders that `folder` may import, and the modules that it may not. */
function boundary(folder, { uses = [], never = [] }) {
  const closed = FOLDERS.filter((other) => other !== folder && !uses.includes(other));
  const patterns = [`^(\\.\\./)+(${closed.join("|")})(/|$)`, "^@langchain/", ...never];
  const message = `src/${folder} must not know this: see docs/architecture.md.`;
  return {
    files: [`src/${folder}/**`],
    rules: { "no-restricted-imports": ["error", { patterns: patterns.map((regex) => ({ regex, message })) }] },
  };
}

export default defineConfig(
  { ignores: ["dist", ".cache"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["{src,scripts,bench}/**/*.{ts,tsx}"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  { files: ["**/*.{mjs,cjs}"], languageOptions: { globals: NODE_GLOBALS } },
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs" },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] } },
  boundary("common", { never: [...EDITOR, ...PROCESSES] }),
  boundary("analysis", { never: [...EDITOR, ...PROCESSES] }),
  boundary("runtime", { never: EDITOR }),
  boundary("recording", { uses: ["runtime"], never: [...EDITOR, "^@vscode/"] }),
  boundary("debugger", { uses: ["runtime", "recording"], never: EDITOR }),
  boundary("server", { uses: ["analysis"], never: EDITOR }),
  boundary("inspector", { uses: ["runtime", "recording", "analysis", "debugger"], never: [...EDITOR, "^node:"] }),
  boundary("extension", { uses: FOLDERS.filter((folder) => folder !== "cli"), never: ["^ts-morph$"] }),
  boundary("cli", { uses: ["analysis", "runtime", "recording", "debugger", "server"], never: EDITOR }),
);
