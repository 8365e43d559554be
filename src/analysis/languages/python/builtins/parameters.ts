import { type Call, isNullish } from "../../../interpreter/core/values";
import { option } from "../../../interpreter/operations/members";
import { argument, type Given } from "../../../langgraph/api/values";

/** A keyword argument, unless it is absent or `None`. */
export function keyword({ m, named, site }: Call, name: string): Given | undefined {
  return option(m, named, name, site);
}

/** An argument that may be given by position or by name, unless it is absent or `None`. */
export function parameter(call: Call, index: number, name: string): Given | undefined {
  const given = argument(call, index) ?? keyword(call, name);
  return given && !isNullish(given.value) ? given : undefined;
}
