// Two shops answer in one superstep. `quotes` and `cheapest` merge their answers, but `requests` cannot.
import { Annotation, START, StateGraph } from "@langchain/langgraph";

const Search = Annotation.Root({
  quotes: Annotation<Record<string, number>>({
    reducer: (current, update) => ({ ...current, ...update }),
    default: () => ({}),
  }),
  cheapest: Annotation<number>({ reducer: (current, update) => Math.min(current, update) }),
  requests: Annotation<number>,
});

function askShop(shop: string, price: number) {
  return () => ({ quotes: { [shop]: price }, cheapest: price, requests: 1 });
}

const graph = new StateGraph(Search)
  .addNode("corner", askShop("corner", 42))
  .addNode("outlet", askShop("outlet", 35))
  .addEdge(START, "corner")
  .addEdge(START, "outlet")
  .compile();

const { cheapest, requests } = await graph.invoke({});
console.log(`${cheapest} is the best of ${requests} quotes`);
