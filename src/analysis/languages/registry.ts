import type { FrontEnd } from "../interpreter/core/front-end";
import type { Fixer } from "../model/editing";
import type { Language } from "../model/graph";

export interface LoadedLanguage {
  frontEnd: FrontEnd;
  fixer: Fixer;
}

interface LanguageSupport {
  extensions: string[];
  /** Parsers are slow to load, so nothing else may import a language's folder. */
  load(): Promise<{ frontEnd: Omit<FrontEnd, "files">; fixer: Fixer }>;
}

const LANGUAGES: Record<Language, LanguageSupport> = {
  javascript: {
    extensions: ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    load: async () => ({
      frontEnd: (await import("./javascript/front-end")).javascript,
      fixer: (await import("./javascript/fixes")).fixer,
    }),
  },
  python: {
    extensions: ["py", "ipynb"],
    load: async () => ({
      frontEnd: await (await import("./python/front-end")).loadPython(),
      fixer: (await import("./python/fixes")).fixer,
    }),
  },
};

export const SOURCE_EXTENSIONS = Object.values(LANGUAGES).flatMap(({ extensions }) => extensions);

export function languageOf(file: string): Language | undefined {
  const extension = /\.(\w+)$/.exec(file)?.[1] ?? "";
  return (Object.keys(LANGUAGES) as Language[]).find((name) => LANGUAGES[name].extensions.includes(extension));
}

const loaded: Partial<Record<Language, Promise<LoadedLanguage>>> = {};

export function loadLanguage(language: Language): Promise<LoadedLanguage> {
  const support = LANGUAGES[language];
  return (loaded[language] ??= support.load().then(({ frontEnd, fixer }) => {
    const files = new RegExp(`\\.(${support.extensions.join("|")})$`);
    return { frontEnd: { ...frontEnd, files }, fixer };
  }));
}
