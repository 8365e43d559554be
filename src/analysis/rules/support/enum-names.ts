import type { Graph, Name } from "../../model/graph";
import { waysOf, wiringOf } from "../../schedule/wiring";
import type { Report } from "./rule";
import { named } from "./wording";

const FORMS = { enum: "a member of a `(str, Enum)`", string: "a plain string" };

/**
 * LangGraph builds a node's trigger from its formatted name, and a `(str, Enum)` member does not format as its value.
 */
export function mismatchedForms(graph: Graph): Report[] {
  const routes = graph.routers.flatMap(({ pathMap, unknownPathMap, outcomes }): Name[] => {
    const targets = outcomes.flatMap(({ targets }) => targets).filter(({ send }) => !send);
    return pathMap?.map(({ node }) => node) ?? (unknownPathMap ? [] : targets.map(({ node }) => node));
  });
  const gotos = graph.nodes
    .flatMap(waysOf)
    .flatMap(({ targets }) => targets.flatMap(({ node, send }) => (send ? [] : node)));
  const edges = graph.edges.flatMap(({ to, join }) => (join ? [] : to));
  return [...edges, ...routes, ...gotos].flatMap(({ text, span, form }): Report | [] => {
    const added = form && wiringOf(graph).stations.get(text)?.nodes[0]?.name;
    if (!form || !added?.form || added.form === form) return [];
    return {
      message: `${named(text)} is ${FORMS[form]} here, but the node was added under ${FORMS[added.form]}. From Python 3.11 on they do not match, so that branch ends with only a line in the log. Use a \`StrEnum\`, or the same form in both places.`,
      span,
      about: text,
      related: [{ span: added.span, message: `${named(text)} is added here.` }],
    };
  });
}
