import { ts } from "ts-morph";
import { memo } from "../../model/weak-memo";
import type { ModuleSyntax, TypeWord } from "../../syntax/syntax";

/** The strings and property names in a file's types, which lowering leaves out. */
export const wordsInTypes = memo(({ file, text }: ModuleSyntax): TypeWord[] => {
  const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const words: TypeWord[] = [];
  const pending: { node: ts.Node; typeName?: string; depth: number }[] = [{ node: tree, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node } = next;
    const isNamedType = ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node);
    const typeName = isNamedType ? node.name.text : next.typeName;
    const isField = ts.isPropertySignature(node);
    // A field inside another field's type is no key of the named type.
    const word = ts.isLiteralTypeNode(node) ? node.literal : isField && next.depth === 0 ? node.name : undefined;
    if (word && (ts.isStringLiteral(word) || ts.isIdentifier(word))) {
      const span = { file, start: word.getStart(tree), end: word.end };
      words.push({ text: word.text, span, isString: ts.isStringLiteral(word), typeName });
    }
    const depth = next.depth + Number(isField);
    node.forEachChild((child) => void pending.push({ node: child, typeName, depth }));
  }
  return words;
});
