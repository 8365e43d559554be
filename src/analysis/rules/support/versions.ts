// Keeps a fix from importing what the project's LangGraph does not have yet.
import type { Language } from "../../model/graph";
import type { Host } from "../../model/host";

/** Files that may show the version. Each test says whether the file shows one with no `Overwrite`. */
const SIGNS: Record<Language, Record<string, (text: string) => boolean>> = {
  javascript: {
    "node_modules/@langchain/langgraph/dist/constants.js": (text) => !text.includes("Overwrite"),
    "package.json": (text) => /"@langchain\/langgraph"\s*:\s*"[~^]?0\./.test(text),
  },
  python: {
    "uv.lock": locksOldVersion,
    "poetry.lock": locksOldVersion,
    "pyproject.toml": pinsOldVersion,
    "requirements.txt": pinsOldVersion,
  },
};

function locksOldVersion(text: string): boolean {
  return /^name = "langgraph"\s+version = "0\./m.test(text);
}

/** A lower bound says nothing, since projects with one usually install the newest version. */
function pinsOldVersion(text: string): boolean {
  return /\blanggraph\s*((==|~=|=\s*"[~^]?)\s*0\.|[>=\d.,\s]*<\s*(0\.|1(\.0)*(?![.\d])))/.test(text);
}

/** Whether the folders around `file` show a LangGraph from before `Overwrite`. */
export function lacksOverwrite(file: string, language: Language, host: Host): boolean {
  const parts = file.split("/");
  const folders = parts.slice(1).map((_part, i) => parts.slice(0, -1 - i).join("/"));
  return folders.some((folder) =>
    Object.entries(SIGNS[language]).some(([name, isOld]) => {
      const path = `${folder}/${name}`;
      return host.isFile(path) && isOld(host.readFile(path) ?? "");
    }),
  );
}
