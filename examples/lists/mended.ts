// `stops` has an appending reducer, so each node's stop is added to those before it.
import { Annotation, START, StateGraph } from "@langchain/langgraph";

const Trip = Annotation.Root({
  city: Annotation<string>,
  stops: Annotation<string[]>({ reducer: (current, update) => current.concat(update), default: () => [] }),
});

const graph = new StateGraph(Trip)
  .addNode("morning", (trip) => ({ stops: [`${trip.city} market`] }))
  .addNode("afternoon", (trip) => ({ stops: [`${trip.city} museum`] }))
  .addNode("evening", (trip) => ({ stops: [`${trip.city} harbour`] }))
  .addEdge(START, "morning")
  .addEdge("morning", "afternoon")
  .addEdge("afternoon", "evening")
  .compile();

const { stops } = await graph.invoke({ city: "Lisbon" });
console.log(stops.join(", "));
