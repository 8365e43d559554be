import type { Ref } from "../../runtime/protocol";
import type { Values } from "../values/store";

const NAME = /^[A-Za-z_$][\w$]*$/;
const KEYWORD = /^(and|or|not|in|is|this|true|false|null|undefined|True|False|None)$/;

/** The expression for a channel. */
export function channelPath(name: string): string {
  return NAME.test(name) && !KEYWORD.test(name) ? name : `state[${JSON.stringify(name)}]`;
}

/** The expression for the child of `parent` that `children` calls `name`, given the expression for `parent`. */
export function childPath(values: Values, parentPath: string, parent: Ref, name: string): string {
  if (values.node(parent)?.kind !== "object") return `${parentPath}[${name}]`;
  return NAME.test(name) ? `${parentPath}.${name}` : `${parentPath}[${JSON.stringify(name)}]`;
}
