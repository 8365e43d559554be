import { waysOf } from "../schedule/wiring";
import { computedGoto, uncompilableNodes } from "./support/compilation";
import { declareEnds, hasOwnCall } from "./support/proposals";
import { defineRule, type Report } from "./support/rule";
import { listed, named } from "./support/wording";

export const missingEnds = defineRule({
  id: "missing-ends",
  severity: "error",
  summary: "A node reached only by goto is not in ends.",
  check: (graph) => {
    const refused = new Set(uncompilableNodes(graph).map(({ name }) => name.text));
    const gotos = graph.nodes.flatMap(waysOf).flatMap(({ targets }) => targets.map(({ node }) => node.text));
    const unexplained = [...refused].filter((name) => !gotos.includes(name));
    return graph.nodes.flatMap((node): Report[] => {
      const written = waysOf(node).flatMap((way) => way.targets.map(({ node }) => node));
      const computed = computedGoto(node);
      const guessed = computed ? unexplained.map((text) => ({ text, span: computed.span })) : [];
      const targets = [...written, ...guessed];
      const missing = targets.filter(({ text }) => refused.has(text));
      if (missing.length === 0) return [];
      const names = missing.map(({ text }) => text);
      const name = named(node.name.text);
      const intents = declareEnds(
        graph,
        node,
        targets.map(({ text }) => text),
      );
      return [
        {
          message: `Only the goto of ${name} ${computed ? "can lead" : "leads"} to ${listed(names)}, and LangGraph cannot see it, so compile throws UnreachableNodeError. List the destinations in the \`ends\` option of ${name}.`,
          span: node.name.span,
          about: name,
          related: missing.map(({ text, span }) => ({ span, message: `${name} goes to ${named(text)} here.` })),
          fixes: [
            {
              title: `Add ${listed(names)} to \`ends\``,
              preferred: !computed && hasOwnCall(node, graph.nodes),
              removesErrorFrom: "builder",
              intents,
            },
          ],
        },
      ];
    });
  },
});
