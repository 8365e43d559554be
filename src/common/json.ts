import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export interface JsonFault {
  offset: number;
  length: number;
  /** Such as "comma expected". */
  cause: string;
}

/** JSON as people write it in settings, with comments and trailing commas. An empty text has neither tree nor fault. */
export function parseJsonTree(text: string): { root?: Node; fault?: JsonFault } {
  const errors: ParseError[] = [];
  try {
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors[0]) return { root };
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    return { fault: { ...errors[0], cause: cause.toLowerCase() } };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { fault: { offset: 0, length: 1, cause: "it is nested too deeply" } };
  }
}
