import type { Expression, Statement } from "../../../syntax/syntax";
import { MISSING_EXPORTS } from "../missing-exports";
import { assignment, member, named, type Source } from "./source";
import { child, childrenIn, type Node } from "./tree";

export const IMPORTS = /^import_(from_)?statement$/;

/** One name that an import statement binds. */
export interface Imported {
  /** The name with its alias. */
  node: Node;
  local: string;
  /** The module, with a dot in front for each level of a relative import. */
  specifier: string;
  /** The member that is taken from it, if any. */
  name?: string;
}

type Text = Pick<Source, "nameOf">;

function dotted(source: Text, node: Node | undefined): string {
  return source.nameOf(node).replace(/[\s\\]/g, "");
}

export function importedBy(source: Text, statement: Node): Imported[] {
  const module = child(statement, "module_name");
  return childrenIn(statement, "name").map((node) => {
    const name = dotted(source, child(node, "name") ?? node);
    const alias = dotted(source, child(node, "alias"));
    if (module) return { node, local: alias || name, specifier: dotted(source, module), name };
    const [top = name] = name.split(".");
    return { node, local: alias || top, specifier: alias ? name : top };
  });
}

/** In a package's own `__init__.py`, what is imported from the package can only be a submodule. */
function isOwnPackage({ file }: Source, specifier: string): boolean {
  return file.endsWith(specifier === "." ? "/__init__.py" : `/${specifier.replaceAll(".", "/")}/__init__.py`);
}

export function lowerImport(source: Source, statement: Node): Statement[] {
  if (statement.children.some(({ type }) => type === "wildcard_import")) {
    const specifier = dotted(source, child(statement, "module_name"));
    source.starImports.unshift({ kind: "import", ...source.span(statement), specifier });
  }
  return importedBy(source, statement).map(({ node, local, specifier, name }) => {
    const span = source.span(node);
    let value: Expression = { kind: "import", ...span, specifier };
    if (name) value = isOwnPackage(source, specifier) ? { ...value, specifier: `.${name}` } : member(value, name, span);
    if (name === "StateGraph") source.constructors.add(local);
    // Anywhere else the import may be tried, or never run.
    if (name && statement.parent?.type === "module" && MISSING_EXPORTS.get(specifier)?.includes(name))
      source.failingImports.push({ name: { text: name, span }, module: specifier });
    const target = named(local, span);
    const block = { kind: "block" as const, ...span, body: [assignment(target, value, span)] };
    source.variables.bind(target, { origin: `${specifier} ${name}`, value, block });
    return block;
  });
}
